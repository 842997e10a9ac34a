# Apart, since the processes that run the kernels need nothing else.
add_library(bufscope_replay_job STATIC job.cpp job_layout.cpp replay_process.cpp)
bufscope_headers(bufscope_replay_job job.h job_layout.h replay_process.h)
target_link_libraries(bufscope_replay_job PUBLIC bufscope_kernels bufscope_posix)

file(READ reproducer_main.c.in REPRODUCER_MAIN)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS reproducer_main.c.in)
file(CONFIGURE OUTPUT reproducer_main.inc CONTENT "R\"c(@REPRODUCER_MAIN@)c\"\n" @ONLY)

bufscope_part(bufscope_replay STATIC
  job_plan.cpp replay.cpp replay_report.cpp reproducer.cpp)
target_include_directories(bufscope_replay PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bufscope_replay
  PUBLIC bufscope_diff PRIVATE bufscope_replay_job nlohmann_json::nlohmann_json)
add_dependencies(bufscope_replay bufscope-replay)
