add_executable(frames frames.c)
add_executable(frames_on_copying frames.c)
target_link_libraries(frames PRIVATE OpenCL::OpenCL)
target_link_libraries(frames_on_copying PRIVATE stand_in_copying OpenCL::OpenCL)
foreach(program frames frames_on_copying)
  target_compile_options(${program} PRIVATE -g)
endforeach()

bufscope_test(sharing_tests SOURCES driver_table_test.cpp zero_copy_test.cpp
  LIBRARIES bufscope_test_support bufscope_sharing bufscope_stream)
add_dependencies(sharing_tests frames frames_on_copying)
