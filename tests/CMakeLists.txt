find_package(GTest REQUIRED)
include(GoogleTest)

# Tests may look into any part.
include_directories(${PROJECT_SOURCE_DIR})
# Test programs stay out of bin/, which holds the product.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
# Tests gain nothing from optimisation but a slower build.
add_compile_options(-O0)
# The programs under test are built as users build theirs.
set(group_tests ${CMAKE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD OFF)

# Older sanitizer runtimes fail at random under the address randomisation of newer kernels.
# Some containers forbid turning that off.
execute_process(COMMAND setarch -R true RESULT_VARIABLE refused OUTPUT_QUIET ERROR_QUIET)
if(refused)
  set(fixed_addresses env)
else()
  set(fixed_addresses setarch -R)
endif()

# sanitizer_test(NAME COMMAND...): one CTest entry, which only ./dev test --all runs.
function(sanitizer_test name)
  add_test(NAME ${name} COMMAND ${fixed_addresses} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS sanitizer TIMEOUT 600)
endfunction()

# bufscope_test(NAME SOURCES ... LIBRARIES ... [SANITIZERS address thread]): a GoogleTest program,
# one CTest entry per test. It also runs, as a whole, in the build for each of its sanitizers.
function(bufscope_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;SANITIZERS" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${group_tests})
  target_link_libraries(${name} PRIVATE
    ${ARG_LIBRARIES} bufscope_test_cache GTest::gmock GTest::gtest_main)
  if(NOT BUFSCOPE_SANITIZER)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
      PROPERTIES TIMEOUT 300 ENVIRONMENT BUFSCOPE_TARGET=${PROJECT_BINARY_DIR}/bin/bufscope-target)
  elseif(BUFSCOPE_SANITIZER IN_LIST ARG_SANITIZERS)
    sanitizer_test(${name}.Under_${BUFSCOPE_SANITIZER}_sanitizer $<TARGET_FILE:${name}>)
    add_dependencies(sanitized-tests ${name})
  endif()
endfunction()

add_custom_target(sanitized-tests)
add_subdirectory(support)
add_subdirectory(drivers)
add_subdirectory(agent)
add_subdirectory(guard)
add_subdirectory(cases)
# The rest has nothing for a sanitized build.
if(BUFSCOPE_SANITIZER)
  return()
endif()
add_subdirectory(parts)
add_subdirectory(capture)
add_subdirectory(imports)
add_subdirectory(linux)
add_subdirectory(probe)
add_subdirectory(symbols)
add_subdirectory(model)
add_subdirectory(kernels)
add_subdirectory(verdicts)
add_subdirectory(wrapped)
add_subdirectory(python)
add_subdirectory(sharing)
# Only GCC turns OpenMP into calls of libgomp.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_subdirectory(openmp)
endif()
add_subdirectory(cli)
add_subdirectory(examples)
add_subdirectory(reports)
add_subdirectory(fuzz)
add_subdirectory(damage)
add_subdirectory(snapshots)
add_subdirectory(simulation)
add_subdirectory(remote)
add_subdirectory(bench)
if(BUFSCOPE_GUI)
  add_subdirectory(views)
endif()
