# Built with the tests, so that they stay in working order, and run by ./dev bench.
add_executable(bench_load load.c)
target_compile_options(bench_load PRIVATE -g -O2)
target_link_libraries(bench_load PRIVATE OpenCL::OpenCL Threads::Threads)

add_executable(bench_wrapped wrapped.cpp)
target_compile_options(bench_wrapped PRIVATE -g -O2)
target_link_libraries(bench_wrapped PRIVATE OpenCL::OpenCL)

add_executable(bench bench.cpp costs.cpp measure.cpp)
set_target_properties(bench PROPERTIES UNITY_BUILD ${group_tests})
target_link_libraries(bench PRIVATE bufscope_posix fmt::fmt)
target_compile_definitions(bench PRIVATE BENCH_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")

add_executable(bench_analysis analysis.cpp)
target_link_libraries(bench_analysis PRIVATE bufscope_allocator bufscope_session)
add_custom_target(benchmarks DEPENDS bench bench_analysis bench_load bench_wrapped bufscope)

if(BUFSCOPE_GUI)
  add_executable(bench_window window.cpp)
  target_link_libraries(bench_window PRIVATE bufscope_window)
  add_dependencies(benchmarks bench_window)
endif()
