# Clang must be of LLVM's version, to give bitcode that this program reads, and LLVM of Oclgrind's.
if(OCLGRIND)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${OCLGRIND} OUTPUT_VARIABLE needs)
  string(REGEX MATCH "libLLVM(-[0-9]+)" needs "${needs}")
  set(llvm_suffix ${CMAKE_MATCH_1})
endif()
find_program(LLVM_CONFIG${llvm_suffix} llvm-config${llvm_suffix} REQUIRED)
foreach(query version bindir includedir libdir)
  execute_process(COMMAND ${LLVM_CONFIG${llvm_suffix}} --${query} OUTPUT_VARIABLE llvm_${query}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
set(BUFSCOPE_LLVM ${llvm_major} CACHE INTERNAL "The major version, for the packages")
execute_process(COMMAND ${llvm_bindir}/clang -print-resource-dir OUTPUT_VARIABLE clang_resources
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
# The system's folder comes first, so that the program needs no run path.
find_library(LLVM_${llvm_major} NAMES LLVM-${llvm_major} LLVM PATHS ${llvm_libdir} REQUIRED)

# Their time is Clang's and LLVM's.
add_compile_options(-O1)

add_library(bufscope_clang STATIC builtins.cpp clang.cpp prelude.cpp)
bufscope_headers(bufscope_clang builtins.h clang.h prelude.h)
target_include_directories(bufscope_clang SYSTEM PUBLIC ${llvm_includedir})
target_compile_definitions(bufscope_clang PRIVATE
  BUFSCOPE_CLANG="${llvm_bindir}/clang" BUFSCOPE_CLANG_HEADERS="${clang_resources}/include"
  BUFSCOPE_SPIRV_TRANSLATOR="llvm-spirv-${llvm_major}")
target_link_libraries(bufscope_clang
  PUBLIC bufscope_kernels bufscope_posix ${LLVM_${llvm_major}} PRIVATE nlohmann_json::nlohmann_json)

add_executable(bufscope-kernels
  accesses.cpp conditions.cpp expressions.cpp kernel_reader.cpp main.cpp parameters.cpp)
bufscope_headers(bufscope-kernels .)
set_target_properties(bufscope-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BUFSCOPE_AGENT_DIR})
target_link_libraries(bufscope-kernels PRIVATE bufscope_clang)
