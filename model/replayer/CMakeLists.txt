add_executable(bufscope-replay device.cpp launch.cpp main.cpp)
bufscope_headers(bufscope-replay .)
set_target_properties(bufscope-replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR})
# Only the headers: the library is opened at run time, so that bufscope starts without one.
target_include_directories(bufscope-replay SYSTEM PRIVATE ${OPENCL_HEADERS})
target_link_libraries(bufscope-replay PRIVATE bufscope_data bufscope_replay_job ${CMAKE_DL_LIBS})
