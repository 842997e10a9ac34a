set(TRACKER_TESTS growth_test.cpp order_test.cpp script.cpp tracker_test.cpp)
bufscope_test(model_tests SOURCES ${TRACKER_TESTS} observer_test.cpp unicode_test.cpp values_test.cpp
  speed_rules_test.cpp storing_test.cpp time_test.cpp timed_script.cpp
  LIBRARIES bufscope_store bufscope_query bufscope_posix)

bufscope_test(agreement_tests
  SOURCES agreement_test.cpp script.cpp
  LIBRARIES agent_under_test bufscope_rules)

# The tracker's tests again under each sanitizer, with the tracker compiled in. The rules run under
# sanitizers in the fuzzer.
function(sanitized_tracker_test name flags)
  get_target_property(folder bufscope_track SOURCE_DIR)
  get_target_property(sources bufscope_track SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/)
  add_executable(${name} ${sources} ${TRACKER_TESTS})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP tracker)
  set_source_files_properties(${TRACKER_TESTS} PROPERTIES UNITY_GROUP tests)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${group_tests} UNITY_BUILD_MODE GROUP)
  target_compile_options(${name} PRIVATE ${flags} -w)
  target_link_options(${name} PRIVATE ${flags})
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_link_libraries(${name} PRIVATE
    bufscope_rules bufscope_time bufscope_sharing bufscope_symbols bufscope_wire
    OpenCL::OpenCL GTest::gmock GTest::gtest_main)
  sanitizer_test(${name} $<TARGET_FILE:${name}>)
endfunction()

sanitized_tracker_test(tracker_under_asan "${address_sanitizer}")
sanitized_tracker_test(tracker_under_tsan ${thread_sanitizer})
