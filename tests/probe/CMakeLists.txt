bufscope_test_library(stand_in_copying ../drivers/stand_in_copying.c)
target_link_libraries(stand_in_copying PRIVATE OpenCL::OpenCL)
target_link_options(stand_in_copying PRIVATE LINKER:--no-as-needed)

add_executable(linked_to_copying ../capture/programs/linked.c)
target_link_libraries(linked_to_copying PRIVATE stand_in_copying OpenCL::OpenCL)

bufscope_test(probe_tests
  SOURCES probe_command_test.cpp probe_result_test.cpp probe_test.cpp
  LIBRARIES bufscope_test_support bufscope_probe bufscope_stream)
add_dependencies(probe_tests linked_to_copying linked_to_loader linked_to_vendor stand_in_mali)
