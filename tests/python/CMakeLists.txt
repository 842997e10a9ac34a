bufscope_test(python_tests
  SOURCES frames_test.cpp scripts_test.cpp source_test.cpp ../remote/proxy.cpp
  LIBRARIES bufscope_test_support bufscope_fuzz bufscope_symbols)
bufscope_test_library(python_extension programs/extension.c)
add_executable(python_host programs/host.c)
foreach(program python_extension python_host)
  target_compile_options(${program} PRIVATE -g)
  target_link_libraries(${program} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  add_dependencies(python_tests ${program})
endforeach()
