# Apart from the agent, so that only --check access stands between a program and libc.
bufscope_injected_library(bufscope-guard
  libc/async_io.cpp libc/ioctl.cpp libc/memory.cpp libc/signals.cpp
  libc/system_call.cpp libc/system_call_by_number.cpp libc/threads.cpp libc/transfers.cpp)
bufscope_headers(bufscope-guard .)
target_link_libraries(bufscope-guard PRIVATE bufscope-agent Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(bufscope-guard PRIVATE LINKER:-Bsymbolic,-z,defs,--exclude-libs,ALL)
set_target_properties(bufscope-guard PROPERTIES INSTALL_RPATH "$ORIGIN")
# A thread must reach its function by a tail call, in every build type.
set_source_files_properties(libc/threads.cpp PROPERTIES COMPILE_OPTIONS
  "-O2;-foptimize-sibling-calls;-fno-stack-protector")
