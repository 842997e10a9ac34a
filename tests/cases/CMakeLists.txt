# Each programs/NAME.c is a program of scenarios; scenario.h says how to write one.
set(programs
  arguments bounds contents emulation failures host_arrays in_flight kernel_code
  leaks limits mapped_uses maps order references
  speed stored_pointers svm usm waits windows)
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

# Only what is loaded into the programs is sanitized here, so the ordinary build's tests serve.
if(BUFSCOPE_SANITIZER STREQUAL address AND BUFSCOPE_ORDINARY_BUILD)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  # Its scenarios need Intel's runtime.
  list(REMOVE_ITEM programs usm)
  # ASan has a heap of its own, and stops a driver that runs past a block.
  set(unfit All/EmulatedProgram.*:All/Case.*/bounds_heap_*)
  foreach(name ${programs})
    sanitizer_test(Scenarios.Under_address_sanitizer/${name}
      sh ${CMAKE_CURRENT_SOURCE_DIR}/sanitized.sh $<TARGET_FILE:bufscope-target> ${runtime}
      ${BUFSCOPE_ORDINARY_BUILD}/tests/bin/case_tests --gtest_brief=1
      --gtest_filter=All/*/${name}_*:-${unfit})
  endforeach()
  add_dependencies(sanitized-tests bufscope-target)
endif()
