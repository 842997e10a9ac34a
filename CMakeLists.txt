cmake_minimum_required(VERSION 3.22)
project(bufscope VERSION 0.2.0 LANGUAGES C CXX)

option(BUFSCOPE_GUI "Build the inspector, which needs Qt 6" ON)
option(BUFSCOPE_TARGET_ONLY "Build only what runs beside the application" OFF)
option(BUFSCOPE_TESTS "Build the tests" ON)
option(BUFSCOPE_WERROR "Treat compiler warnings as errors" OFF)
set(BUFSCOPE_SANITIZER "" CACHE STRING "address or thread, for the builds of ./dev test --all")
# Most of the compiler's time goes into library headers, which a group of sources then reads once.
# So two sources of one target must not use the same private name.
option(CMAKE_UNITY_BUILD "Compile the sources of a target in groups" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The programs find the agent at ../lib/bufscope, in the build tree as in an installation.
set(BUFSCOPE_AGENT_DIR ${PROJECT_BINARY_DIR}/lib/bufscope)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${BUFSCOPE_WERROR}>:-Werror>)
# GCC 12 sees overlapping copies in plain std::string operations.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
endif()
add_compile_definitions(_FILE_OFFSET_BITS=64 BUFSCOPE_VERSION="${PROJECT_VERSION}")
# Inlined xxHash 0.8.3 reads through cast pointers, and GCC drops the stores before them.
add_compile_definitions(XXH_FORCE_MEMORY_ACCESS=0)
set(thread_sanitizer -fsanitize=thread)
set(address_sanitizer -fsanitize=address,undefined -fno-sanitize-recover=all)
# Newer Abseil would lay its tables out differently, and GCC cannot compile it with checks for null.
if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  list(APPEND address_sanitizer -DNDEBUG_SANITIZER
       -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
endif()
if(BUFSCOPE_SANITIZER)
  if(NOT DEFINED ${BUFSCOPE_SANITIZER}_sanitizer)
    message(FATAL_ERROR "BUFSCOPE_SANITIZER is address or thread, not ${BUFSCOPE_SANITIZER}.")
  endif()
  add_compile_options(-g ${${BUFSCOPE_SANITIZER}_sanitizer})
  add_link_options(${${BUFSCOPE_SANITIZER}_sanitizer})
endif()

include(resources/cmake/parts.cmake)
find_package(Threads REQUIRED)

add_subdirectory(capture)
if(BUFSCOPE_TARGET_ONLY)
  add_subdirectory(resources/install)
  return()
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(absl REQUIRED)
add_subdirectory(resources)
add_subdirectory(model)
if(BUFSCOPE_GUI)
  find_package(Qt6 6.2 REQUIRED COMPONENTS Widgets Charts)
  add_subdirectory(views)
endif()
add_subdirectory(app)
add_subdirectory(resources/install)
if(BUFSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
