add_compile_options(-g)
find_library(URING_LIBRARY uring REQUIRED)

# The agent exports little, so its guards are built again, with all visible and no recorder behind
# them. Coming first, this library also answers the real wrappers of libc.
set(agent ${PROJECT_SOURCE_DIR}/capture/agent)
get_target_property(guard_sources agent_guard SOURCES)
get_target_property(stack_sources agent_record SOURCES)
list(FILTER stack_sources INCLUDE REGEX "/(modules|python_.*|script_lines|stacks|threads)\\.cpp$")
add_library(guards_under_test SHARED recorder.cpp ${guard_sources} ${stack_sources}
  ${agent}/base/libraries.cpp ${agent}/base/loaded_symbols.cpp ${agent}/base/quick_clock.cpp
  ${agent}/base/readable.cpp)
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
            Threads::Threads ${CMAKE_DL_LIBS}
  SANITIZERS address)
target_compile_definitions(guard_tests PRIVATE URING_PLUGIN="$<TARGET_FILE:uring_plugin>")
add_dependencies(guard_tests uring_plugin)
if(BUFSCOPE_SANITIZER STREQUAL address)
  # The tests crash, and jump out of calls, on purpose.
  set(options handle_segv=0:handle_sigbus=0:use_sigaltstack=0:detect_leaks=0)
  # ASan needs more stack, and its wrappers call libc and read the arguments themselves.
  string(JOIN : unfit
    Signals.ASmallAlternateStackRecordsLess SystemCalls.TheTouchNamesTheCallAndItsBytes
    SystemCalls.ThereMayBeManyVectorsThatAreGuardedThemselves)
  set_tests_properties(guard_tests.Under_address_sanitizer PROPERTIES
    ENVIRONMENT "ASAN_OPTIONS=${options};GTEST_FILTER=-${unfit}")
endif()

add_executable(guards_not_preloaded not_preloaded.cpp)
target_link_libraries(guards_not_preloaded PRIVATE guards_under_test)
if(NOT BUFSCOPE_SANITIZER)
  add_test(NAME Fallback.WithoutTheGuardLibrary COMMAND guards_not_preloaded)
endif()
