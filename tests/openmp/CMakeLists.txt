# Only GCC makes the calls to libgomp that these tests are about.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
  return()
endif()

add_library(managed_program OBJECT managed_program.c)
target_compile_options(managed_program PRIVATE -g -fopenmp -foffload=disable)
add_executable(managed_on_libgomp $<TARGET_OBJECTS:managed_program>)
target_link_libraries(managed_on_libgomp PRIVATE gomp)

bufscope_test_library(openmp_plug_in plug_in.c)
target_compile_options(openmp_plug_in PRIVATE -fopenmp)
target_link_libraries(openmp_plug_in PRIVATE gomp)
add_executable(openmp_plug_in_host plug_in_host.c)
target_link_libraries(openmp_plug_in_host PRIVATE ${CMAKE_DL_LIBS})
add_executable(openmp_seeker seeker.c)
target_link_libraries(openmp_seeker PRIVATE ${CMAKE_DL_LIBS})

# The program as a library, which has `main` for a host to call.
bufscope_test_library(managed_library managed_program.c)
target_compile_options(managed_library PRIVATE -g -fopenmp -foffload=disable)
target_link_libraries(managed_library PRIVATE gomp)
add_executable(managed_through_library ../capture/programs/empty.c)
target_compile_definitions(managed_through_library PRIVATE main=unused)
target_link_libraries(managed_through_library PRIVATE managed_library)

bufscope_test_library(openmp_unversioned unversioned_library.c)

bufscope_test(openmp_tests SOURCES managed_test.cpp LIBRARIES bufscope_test_support)
add_dependencies(openmp_tests managed_on_libgomp managed_through_library openmp_plug_in
  openmp_plug_in_host openmp_seeker openmp_unversioned)

find_path(HSA_HEADERS hsa_api_trace.h PATH_SUFFIXES hsa)
if(HSA_HEADERS)
  bufscope_test_library(hsa-runtime-stand-in ../drivers/stand_in_hsa.cpp)
  bufscope_test_library(gomp-stand-in ../drivers/stand_in_libgomp.c)
  foreach(library hsa-runtime-stand-in gomp-stand-in)
    target_include_directories(${library} SYSTEM PRIVATE ${HSA_HEADERS})
  endforeach()
  target_link_libraries(gomp-stand-in PRIVATE hsa-runtime-stand-in)
  target_link_options(gomp-stand-in PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/tests/drivers/stand_in_libgomp.map)
  add_executable(managed_on_stand_in $<TARGET_OBJECTS:managed_program>)
  target_link_libraries(managed_on_stand_in PRIVATE gomp-stand-in)
  add_dependencies(openmp_tests managed_on_stand_in)
endif()
