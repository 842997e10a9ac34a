# Clang must be of LLVM's version, to give bitcode that this program reads.
find_program(LLVM_CONFIG llvm-config REQUIRED)
foreach(query version bindir includedir libdir)
  execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
set(BUFSCOPE_LLVM ${llvm_major} CACHE INTERNAL "The major version, for the packages")
execute_process(COMMAND ${llvm_bindir}/clang -print-resource-dir OUTPUT_VARIABLE clang_resources
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# The system's folder comes first, so that the program needs no run path.
find_library(LLVM_${llvm_major} NAMES LLVM-${llvm_major} LLVM PATHS ${llvm_libdir} REQUIRED)

add_executable(bufscope-kernels
  accesses.cpp builtins.cpp clang.cpp conditions.cpp expressions.cpp kernel_reader.cpp main.cpp
  parameters.cpp prelude.cpp)
bufscope_headers(bufscope-kernels .)
set_target_properties(bufscope-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR})
target_include_directories(bufscope-kernels SYSTEM PRIVATE ${llvm_includedir})
target_compile_definitions(bufscope-kernels PRIVATE
  BUFSCOPE_CLANG="${llvm_bindir}/clang" BUFSCOPE_CLANG_HEADERS="${clang_resources}/include"
  BUFSCOPE_SPIRV_TRANSLATOR="llvm-spirv-${llvm_major}")
# Its time is Clang's and LLVM's.
target_compile_options(bufscope-kernels PRIVATE -O1)
target_link_libraries(bufscope-kernels PRIVATE bufscope_kernels bufscope_posix
  nlohmann_json::nlohmann_json ${LLVM_${llvm_major}})
