# What is loaded into other people's programs: it brings no library along, and exports only what
# exports.map lists.
function(bufscope_injected_library name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR} CXX_VISIBILITY_PRESET hidden
    BUILD_WITH_INSTALL_RPATH ON)
  # A sanitizer's runtime cannot be preloaded into a program that was built without it. The tests
  # that sanitize the agent preload the runtime too, and it calls the other libraries as it starts.
  set(unsanitized -fno-sanitize=all)
  if(BUFSCOPE_SANITIZER AND name STREQUAL bufscope-agent)
    set(unsanitized "")
  endif()
  target_compile_options(${name} PRIVATE
    -fno-exceptions -fno-rtti -fasynchronous-unwind-tables ${unsanitized} -ffunction-sections)
  target_link_options(${name} PRIVATE
    -static-libstdc++ -static-libgcc ${unsanitized} LINKER:-z,nodelete,-z,now,--gc-sections)
endfunction()

find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)

bufscope_injected_library(bufscope-agent
  call.cpp command_timer.cpp lifecycle.cpp settings.cpp ../wire/api.cpp
  entry/annotations.cpp entry/dlsym.cpp entry/exports.cpp entry/layer.cpp entry/libraries.cpp
  entry/foreign_calls.cpp entry/opaque.cpp entry/routes.cpp
  hooks/callbacks.cpp hooks/contexts.cpp hooks/events.cpp hooks/extensions.cpp hooks/hooks.cpp
  hooks/kernels.cpp hooks/memory.cpp hooks/programs.cpp hooks/queues.cpp
  record/arguments.cpp record/channel.cpp record/modules.cpp record/readable.cpp record/stacks.cpp
  record/quick_clock.cpp record/thread_state.cpp
  follow/command.cpp follow/completion.cpp follow/follow.cpp follow/followed_command.cpp
  follow/kernel_arguments.cpp follow/memory_lock.cpp follow/memory_objects.cpp follow/progress.cpp
  follow/rows.cpp follow/shared_memory.cpp follow/storage.cpp follow/allocations.cpp
  follow/followed_opaque.cpp
  watch/budget.cpp watch/fingerprint.cpp watch/freed_memory.cpp watch/readbacks.cpp
  watch/safe_copy.cpp watch/stack_frames.cpp watch/storage_watch.cpp watch/strays.cpp
  watch/touches.cpp watch/transfer_watch.cpp watch/uploads.cpp watch/window_watch.cpp
  devices/cache_requests.cpp devices/camera.cpp devices/descriptors.cpp devices/imports.cpp
  devices/mappings.cpp devices/requests.cpp watch/dma_buf_watch.cpp
  emulate/deliveries.cpp emulate/emulated_command.cpp emulate/late_writes.cpp emulate/own_calls.cpp
  emulate/pages.cpp)
target_include_directories(bufscope-agent SYSTEM PRIVATE ${OPENCL_HEADERS} ${XXHASH_HEADERS})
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
  set_property(SOURCE entry/dlsym.cpp entry/libraries.cpp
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

bufscope_injected_library(bufscope-heap entry/heap_library.cpp)
target_link_libraries(bufscope-heap PRIVATE bufscope-agent ${CMAKE_DL_LIBS})
set_target_properties(bufscope-heap PROPERTIES INSTALL_RPATH "$ORIGIN")

bufscope_injected_library(bufscope-devices
  entry/device_library.cpp entry/exec_library.cpp entry/inheritance.cpp)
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
