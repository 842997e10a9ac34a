# What the tests run on the emulated board. `resources/tools/target --with-tests` builds it.
cmake_minimum_required(VERSION 3.22)
project(board_programs LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
cmake_path(SET top NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_package(Threads REQUIRED)
include_directories(${top})
include_directories(SYSTEM ${OPENCL_HEADERS})
add_compile_options(-g -O1)
add_link_options(LINKER:-z,max-page-size=65536)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  find_library(driver OpenCL REQUIRED)
else()
  set(driver stand_in_lidar_driver)
  add_library(${driver} SHARED ../stand_in_lidar_driver.c)
  target_link_libraries(${driver} PRIVATE m)
endif()

set(examples ${top}/resources/examples)
add_executable(lidar_pipeline
  ${examples}/example.cpp ${examples}/lidar.cpp ${examples}/lidar_pipeline.cpp)
target_compile_options(lidar_pipeline PRIVATE -Wno-psabi)
target_link_libraries(lidar_pipeline PRIVATE ${driver} Threads::Threads ${CMAKE_DL_LIBS})

add_library(stand_in_binfmt SHARED ../stand_in_binfmt.c)

add_library(stand_in_vendor SHARED ${top}/tests/drivers/stand_in_vendor.c)
target_link_libraries(stand_in_vendor PRIVATE Threads::Threads)

add_executable(errand ../errand.c)
target_compile_options(errand PRIVATE -funwind-tables)
add_executable(errand_without_tables ../errand.c)
target_compile_options(errand_without_tables PRIVATE
  -fno-unwind-tables -fno-asynchronous-unwind-tables)
foreach(program errand errand_without_tables)
  target_link_libraries(${program} PRIVATE stand_in_vendor)
endforeach()
set_target_properties(errand stand_in_binfmt stand_in_vendor PROPERTIES LINK_FLAGS "${OLD_GLIBC}")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_library(scenario OBJECT ${top}/tests/cases/scenario.c)
  target_link_libraries(scenario PUBLIC ${driver} Threads::Threads)
  # As tests/cases builds them.
  target_compile_options(scenario PUBLIC -O0)
  foreach(name host_arrays in_flight windows)
    add_executable(case_${name} ${top}/tests/cases/programs/${name}.c)
    target_link_libraries(case_${name} PRIVATE scenario)
  endforeach()
endif()
