set(TRACKER_TESTS order_test.cpp script.cpp tracker_test.cpp)
bufscope_test(model_tests SOURCES ${TRACKER_TESTS} values_test.cpp
  speed_rules_test.cpp time_test.cpp timed_script.cpp
  LIBRARIES bufscope_store bufscope_query bufscope_posix)

# The tracker's tests again under each sanitizer, with the tracker and the rules compiled in.
# One translation unit for each library keeps that quick.
function(sanitized_tracker_test name flags)
  foreach(library track time rules)
    get_target_property(folder bufscope_${library} SOURCE_DIR)
    get_target_property(sources bufscope_${library} SOURCES)
    set(includes "")
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      string(APPEND includes "#include \"${source}\"\n")
    endforeach()
    file(CONFIGURE OUTPUT whole_${library}.cpp CONTENT "${includes}")
  endforeach()
  list(TRANSFORM TRACKER_TESTS REPLACE "(.+)" "#include \"tests/model/\\1\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT whole_tests.cpp CONTENT "${includes}")

  add_executable(${name} whole_track.cpp whole_time.cpp whole_rules.cpp whole_tests.cpp)
  target_compile_options(${name} PRIVATE ${flags} -w)
  target_link_options(${name} PRIVATE ${flags})
  target_compile_definitions(${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/model/rules)
  target_link_libraries(${name} PRIVATE
    bufscope_sharing bufscope_symbols bufscope_wire OpenCL::OpenCL GTest::gmock GTest::gtest_main)
  # Older ThreadSanitizers cannot cope with the address randomisation of newer kernels.
  add_test(NAME ${name} COMMAND setarch -R $<TARGET_FILE:${name}>)
endfunction()

sanitized_tracker_test(tracker_under_asan "-fsanitize=address,undefined;-fno-sanitize-recover=all")
sanitized_tracker_test(tracker_under_tsan -fsanitize=thread)
