add_executable(bufscope-simulator
  arguments.cpp engine.cpp labels.cpp lowering.cpp main.cpp programs.cpp races.cpp sandbox.cpp
  schedule.cpp shadow.cpp watcher.cpp)
bufscope_headers(bufscope-simulator .)
set_target_properties(bufscope-simulator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR})
target_include_directories(bufscope-simulator SYSTEM PRIVATE ${OCLGRIND_HEADERS} ${OPENCL_HEADERS})
# Oclgrind has no call to drop its own checker, which takes a millisecond to word each complaint.
# It is built without type information.
target_compile_options(bufscope-simulator PRIVATE -fno-access-control -fno-rtti)
target_link_libraries(bufscope-simulator PRIVATE bufscope_clang bufscope_replay_job ${OCLGRIND})
