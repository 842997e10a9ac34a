# Each programs/NAME.c is a program of scenarios; scenario.h says how to write one.
set(programs
  contents emulation failures host_arrays in_flight leaks limits mapped_uses maps order references
  speed svm usm windows)
add_library(scenario OBJECT scenario.c)
target_link_libraries(scenario PUBLIC OpenCL::OpenCL Threads::Threads)
target_compile_options(scenario PUBLIC -g)

bufscope_test(case_tests SOURCES cases_test.cpp speed_test.cpp stories_test.cpp
  LIBRARIES bufscope_test_support)
add_dependencies(case_tests stand_in_mali)
foreach(name ${programs})
  add_executable(case_${name} programs/${name}.c)
  target_link_libraries(case_${name} PRIVATE scenario)
  add_dependencies(case_tests case_${name})
endforeach()
