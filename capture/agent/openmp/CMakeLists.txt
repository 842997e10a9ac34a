# Apart from the agent, which knows of OpenMP and HSA no more than the names of their calls.
bufscope_injected_library(bufscope-openmp
  ../base/loaded_symbols.cpp allocators.cpp managed_memory.cpp runtime.cpp targets.cpp)
# Not preloaded, or its OnLoad would stand in for that of other tools.
bufscope_injected_library(bufscope-hsa hsa_tool.cpp)
foreach(library bufscope-openmp bufscope-hsa)
  bufscope_headers(${library} .)
  target_link_libraries(${library} PRIVATE bufscope-agent Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${library} PRIVATE
    LINKER:-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${library} PROPERTIES
    INSTALL_RPATH "$ORIGIN" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
