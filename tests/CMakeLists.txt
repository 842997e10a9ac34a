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

# bufscope_test(NAME SOURCES ... LIBRARIES ...): a GoogleTest program, one CTest entry per test.
function(bufscope_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${group_tests})
  target_link_libraries(${name} PRIVATE
    ${ARG_LIBRARIES} bufscope_test_cache GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 300 ENVIRONMENT BUFSCOPE_TARGET=${PROJECT_BINARY_DIR}/bin/bufscope-target)
endfunction()

add_subdirectory(support)
add_subdirectory(parts)
add_subdirectory(drivers)
add_subdirectory(capture)
add_subdirectory(guard)
add_subdirectory(imports)
add_subdirectory(probe)
add_subdirectory(symbols)
add_subdirectory(model)
add_subdirectory(cases)
add_subdirectory(verdicts)
add_subdirectory(wrapped)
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
add_subdirectory(remote)
add_subdirectory(bench)
if(BUFSCOPE_GUI)
  add_subdirectory(views)
endif()
