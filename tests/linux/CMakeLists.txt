find_library(V4L2_LIBRARY v4l2)
if(V4L2_LIBRARY AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(program camera shared_frame)
    add_executable(linux_${program} programs/${program}.c)
    target_compile_options(linux_${program} PRIVATE -g)
  endforeach()
  target_link_libraries(linux_camera PRIVATE OpenCL::OpenCL ${V4L2_LIBRARY})
  target_link_libraries(linux_shared_frame PRIVATE stand_in_mali_alone OpenCL::OpenCL)
  target_link_options(linux_shared_frame PRIVATE LINKER:--no-as-needed)
endif()

# One entry, since all of its tests share one boot.
add_executable(linux_tests linux_test.cpp)
target_link_libraries(linux_tests PRIVATE
  bufscope_test_support bufscope_test_cache GTest::gmock GTest::gtest_main)
add_test(NAME RealKernel COMMAND linux_tests)
set_tests_properties(RealKernel PROPERTIES
  LABELS kernel TIMEOUT 900 SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
