add_executable(kernel_programs programs.c)
target_link_libraries(kernel_programs PRIVATE scenario)
bufscope_test(kernel_tests
  SOURCES access_test.cpp compiler_test.cpp programs_test.cpp
  LIBRARIES bufscope_test_support bufscope_programs bufscope_session)
target_compile_definitions(kernel_tests PRIVATE BUFSCOPE_LLVM="${BUFSCOPE_LLVM}")
add_dependencies(kernel_tests kernel_programs)
