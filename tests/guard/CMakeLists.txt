add_compile_options(-g)
find_library(URING_LIBRARY uring REQUIRED)

# The agent exports little, so its guards are built again, with all visible and no recorder behind
# them. Coming first, this library also answers the real wrappers of libc.
set(agent ${PROJECT_SOURCE_DIR}/capture/agent)
get_target_property(guard_sources bufscope-agent SOURCES)
list(FILTER guard_sources INCLUDE REGEX "/agent/guard/[a-z_]*\\.cpp$")
add_library(guards_under_test SHARED recorder.cpp ${guard_sources}
  ${agent}/entry/libraries.cpp ${agent}/record/modules.cpp ${agent}/record/readable.cpp
  ${agent}/record/quick_clock.cpp ${agent}/record/stacks.cpp ${agent}/record/thread_state.cpp)
set_target_properties(guards_under_test PROPERTIES UNITY_BUILD ${group_tests})
# Optimised as the agent is, for how much it needs of a small stack.
target_compile_options(guards_under_test PRIVATE -O2 -fno-exceptions)
target_link_options(guards_under_test PRIVATE LINKER:-z,now)

add_library(uring_plugin MODULE uring_plugin.c)
target_link_libraries(uring_plugin PRIVATE ${URING_LIBRARY})

bufscope_test(guard_tests
  SOURCES fallback_test.cpp guards_test.cpp instruction_test.cpp signals_test.cpp
          system_calls_test.cpp
  LIBRARIES guards_under_test bufscope-devices bufscope-guard bufscope_symbols
            Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(guard_tests PRIVATE URING_PLUGIN="$<TARGET_FILE:uring_plugin>")
add_dependencies(guard_tests uring_plugin)

add_executable(guards_not_preloaded not_preloaded.cpp)
target_link_libraries(guards_not_preloaded PRIVATE guards_under_test)
add_test(NAME Fallback.WithoutTheGuardLibrary COMMAND guards_not_preloaded)
