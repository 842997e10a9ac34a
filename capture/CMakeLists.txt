if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(arm|aarch64)")
  # Linkers for 32 bits assume pages of 4 KiB, though a 64-bit kernel may have larger ones.
  add_link_options(LINKER:-z,max-page-size=65536)
  # GCC would point out each place where it differs from GCC 6.
  add_compile_options(-Wno-psabi)
endif()

add_subdirectory(wire)
add_subdirectory(agent)
# Only the agent's speed is the program's.
add_compile_options($<$<CONFIG:Release>:-O2> -ffunction-sections)
add_subdirectory(posix)
add_subdirectory(link)
add_subdirectory(probe)
add_subdirectory(target)
add_subdirectory(serve)

add_executable(bufscope-target main.cpp)
target_link_libraries(bufscope-target PRIVATE bufscope_serve)
# A board may have no C++ runtime, or an older one.
target_link_options(bufscope-target PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
add_dependencies(bufscope-target
  bufscope-agent bufscope-devices bufscope-heap bufscope-layer bufscope-drop-in bufscope-guard
  bufscope-openmp bufscope-hsa)
