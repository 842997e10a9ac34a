# Apart, since bufscope shares it and runs no experiment itself.
bufscope_part(bufscope_probe_summary STATIC advice.cpp rows.cpp survey.cpp survey_text.cpp)
target_link_libraries(bufscope_probe_summary PUBLIC bufscope_wire)

add_library(bufscope_probe STATIC
  alias_experiment.cpp bench.cpp cache.cpp cost_experiment.cpp device_list.cpp driver.cpp
  driver_words.cpp behaviour_experiments.cpp host_memory.cpp libraries.cpp plan.cpp
  profiling_experiment.cpp runner.cpp driver_setup.cpp worker.cpp worker_process.cpp)
# Only the headers: the driver is opened at run time.
target_include_directories(bufscope_probe SYSTEM PRIVATE ${OPENCL_HEADERS})
target_link_libraries(bufscope_probe
  PUBLIC bufscope_probe_summary bufscope_posix PRIVATE ${CMAKE_DL_LIBS})
