# bufscope_test_library(NAME SOURCE...): a shared library beside the test programs.
function(bufscope_test_library name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

bufscope_test_library(stand_in_vendor stand_in_vendor.c)
# For the tail calls, which leave no trace of their caller.
target_compile_options(stand_in_vendor PRIVATE -O2)
bufscope_test_library(user_layer user_layer.c)
bufscope_test_library(stand_in_extensions stand_in_extensions.c)
bufscope_test_library(user_preload user_preload.c)

# For under a real kernel.
bufscope_test_library(stand_in_mali_alone stand_in_mali.c)
target_link_libraries(stand_in_mali_alone PRIVATE OpenCL::OpenCL)
target_link_options(stand_in_mali_alone PRIVATE LINKER:--no-as-needed)
bufscope_test_library(stand_in_mali stand_in_mali.c stand_in_board.c)
target_link_libraries(stand_in_mali PRIVATE OpenCL::OpenCL)
# It is preloaded, and answers calls that a sanitizer's runtime makes while it starts.
target_compile_options(stand_in_mali PRIVATE -fno-sanitize=all)
target_link_options(stand_in_mali PRIVATE -fno-sanitize=all LINKER:--no-as-needed)
