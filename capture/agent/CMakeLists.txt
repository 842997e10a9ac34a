# Code that is loaded into other people's programs brings no library along.
function(bufscope_injected_code name)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE
    -fno-exceptions -fno-rtti -fasynchronous-unwind-tables -ffunction-sections)
  # A sanitizer's runtime cannot be preloaded into a program that was built without it. The tests
  # that sanitize the agent preload the runtime too, and it calls the other libraries as it starts.
  if(NOT (BUFSCOPE_SANITIZER AND name MATCHES agent))
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
    target_link_options(${name} PRIVATE -fno-sanitize=all)
  endif()
endfunction()

function(bufscope_injected_library name)
  add_library(${name} SHARED ${ARGN})
  bufscope_injected_code(${name})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR} BUILD_WITH_INSTALL_RPATH ON)
  target_include_directories(${name} PRIVATE
    $<TARGET_PROPERTY:agent_base,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(${name} PRIVATE
    -static-libstdc++ -static-libgcc LINKER:-z,nodelete,-z,now,--gc-sections)
endfunction()

# bufscope_room(FOLDER USES ... SOURCES ...): a folder of the agent, which can include only the
# rooms that it uses, and those that they use.
function(bufscope_room folder)
  cmake_parse_arguments(ARG "" "" "USES;SOURCES" ${ARGN})
  cmake_path(GET folder FILENAME name)
  list(TRANSFORM ARG_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/)
  list(TRANSFORM ARG_USES PREPEND agent_)
  add_library(agent_${name} OBJECT ${ARG_SOURCES})
  bufscope_injected_code(agent_${name})
  bufscope_headers(agent_${name} ${folder})
  target_link_libraries(agent_${name} PUBLIC ${ARG_USES})
  target_sources(bufscope-agent PRIVATE $<TARGET_OBJECTS:agent_${name}>)
  set_property(TARGET bufscope-agent APPEND PROPERTY ROOM_SOURCES ${ARG_SOURCES})
endfunction()

find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)

bufscope_injected_library(bufscope-agent ../wire/api.cpp ../wire/snapshots.cpp)
bufscope_room(base
  SOURCES direct_reads.cpp libraries.cpp loaded_symbols.cpp quick_clock.cpp readable.cpp rows.cpp
          safe_copy.cpp)
bufscope_headers(agent_base ../wire)
target_include_directories(agent_base SYSTEM PUBLIC ${OPENCL_HEADERS} ${XXHASH_HEADERS})
bufscope_room(driver USES base
  SOURCES contexts.cpp own_calls.cpp queues.cpp route.cpp)
bufscope_room(record USES driver
  SOURCES arguments.cpp call.cpp channel.cpp command_timer.cpp modules.cpp python_frames.cpp
          python_interpreter.cpp python_layout.cpp python_positions.cpp script_lines.cpp stacks.cpp
          threads.cpp timing_budget.cpp)
bufscope_room(guard USES record
  SOURCES arena.cpp exposed.cpp fallback.cpp fault.cpp guards.cpp handler.cpp instruction.cpp
          lock.cpp mappings.cpp pages.cpp system_calls.cpp table.cpp thread_stacks.cpp touches.cpp)
bufscope_room(memory USES guard
  SOURCES command.cpp creation.cpp freed_memory.cpp kernel_arguments.cpp memory_lock.cpp pages.cpp
          progress.cpp shared_memory.cpp stack_frames.cpp storage.cpp transfers.cpp uses.cpp
          mapped_regions.cpp)
bufscope_room(hashing USES memory
  SOURCES block_reader.cpp budget.cpp checksum.cpp wide_hash.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # It fetches far ahead, since a frame is seldom in the nearest caches.
  set_source_files_properties(hashing/wide_hash.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx2;-DXXH_PREFETCH_DIST=2048" SKIP_UNITY_BUILD_INCLUSION ON)
endif()
bufscope_room(checks/bounds USES memory
  SOURCES bounds_checker.cpp host_extents.cpp static_objects.cpp)
bufscope_room(checks/contents USES hashing
  SOURCES area_watch.cpp contents_checker.cpp storage_watch.cpp strays.cpp transfer_watch.cpp
          mapped_region_watch.cpp)
bufscope_room(checks/dmabuf USES hashing
  SOURCES cache_requests.cpp camera.cpp descriptors.cpp dma_buf_watch.cpp frame_guards.cpp
          imports.cpp mappings.cpp requests.cpp)
bufscope_room(checks/effects USES hashing
  SOURCES effects_checker.cpp)
bufscope_room(checks/emulation USES memory
  SOURCES deliveries.cpp emulated_command.cpp emulation.cpp late_writes.cpp poison.cpp
    private_copy.cpp)
bufscope_room(checks/guards USES memory
  SOURCES guard_checker.cpp margin_checker.cpp touches.cpp)
bufscope_room(checks/pointers USES hashing
  SOURCES pointer_checker.cpp)
bufscope_room(checks/snapshots USES memory
  SOURCES chunk_sender.cpp kept_launch.cpp memory_reads.cpp pending_reads.cpp simulated_sites.cpp snapshot_checker.cpp)
bufscope_room(checks/uploads USES hashing
  SOURCES upload_checker.cpp)
bufscope_room(pipeline USES bounds contents dmabuf effects emulation guards pointers snapshots uploads
  SOURCES allocations.cpp checker_list.cpp completion.cpp follow.cpp followed_command.cpp
          followed_opaque.cpp memory_objects.cpp)
bufscope_room(hooks USES pipeline
  SOURCES builds.cpp callbacks.cpp contexts.cpp events.cpp hooks.cpp includes.cpp kernels.cpp
          memory.cpp programs.cpp queues.cpp sleeper.cpp)
bufscope_room(entry USES hooks
  SOURCES annotations.cpp dlsym.cpp exports.cpp extensions.cpp foreign_calls.cpp intercept.cpp
          layer.cpp lifecycle.cpp opaque.cpp routes.cpp)
target_link_libraries(bufscope-agent PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(bufscope-agent PRIVATE
  LINKER:-Bsymbolic,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
set_property(TARGET bufscope-agent PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
# It declares the OpenCL functions in its own types, so it cannot be compiled with their header.
set_source_files_properties(entry/exports.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# dlsym must reach the real one by a tail call, in every build type.
set_source_files_properties(entry/dlsym.cpp PROPERTIES COMPILE_OPTIONS
  "-O2;-foptimize-sibling-calls;-fno-stack-protector")
if(BUFSCOPE_SANITIZER)
  # The runtime calls dlsym before it has its shadow memory.
  set_property(SOURCE entry/dlsym.cpp base/libraries.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
  # With these checks, GCC cannot tell at compile time that a function's address is not null.
  set_property(SOURCE hooks/hooks.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
endif()

# Apart from the agent, because a preloaded clInitLayer would stand in for that of other layers.
bufscope_injected_library(bufscope-layer entry/layer_library.cpp)
target_include_directories(bufscope-layer SYSTEM PRIVATE ${OPENCL_HEADERS})
target_link_libraries(bufscope-layer PRIVATE bufscope-agent)
set_target_properties(bufscope-layer PROPERTIES INSTALL_RPATH "$ORIGIN")

bufscope_injected_library(bufscope-heap entry/heap_blocks.cpp entry/heap_library.cpp)
bufscope_headers(bufscope-heap entry/heap_blocks.h)
target_compile_options(bufscope-heap PRIVATE -O2 -foptimize-sibling-calls)
set_target_properties(bufscope-heap PROPERTIES UNITY_BUILD ON)
target_link_libraries(bufscope-heap PRIVATE bufscope-agent ${CMAKE_DL_LIBS})
set_target_properties(bufscope-heap PROPERTIES INSTALL_RPATH "$ORIGIN")

bufscope_injected_library(bufscope-devices
  entry/device_library.cpp entry/exec_library.cpp entry/inheritance.cpp)
bufscope_headers(bufscope-devices entry/inheritance.h entry/raw_system_call.h guard)
# The guards name the caller of a function that both libraries wrap.
target_compile_options(bufscope-devices PRIVATE -O2 -foptimize-sibling-calls)
target_link_libraries(bufscope-devices PRIVATE bufscope-agent ${CMAKE_DL_LIBS})
target_link_options(bufscope-devices PRIVATE
  LINKER:--exclude-libs,ALL,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/libc_exports.map)
set_target_properties(bufscope-devices PROPERTIES INSTALL_RPATH "$ORIGIN")

bufscope_injected_library(bufscope-drop-in entry/drop_in.cpp)
target_link_libraries(bufscope-drop-in PRIVATE bufscope-agent)
target_link_options(bufscope-drop-in PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/drop_in.map)
set_target_properties(bufscope-drop-in PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR}/drop-in INSTALL_RPATH "$ORIGIN/..")

add_subdirectory(guard)
add_subdirectory(openmp)
