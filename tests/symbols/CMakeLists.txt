# Programs that print their stacks, in each form in which the symbolizer meets programs.
set(programs ${CMAKE_CURRENT_BINARY_DIR}/programs)

add_library(symbols_stand_in OBJECT programs/stand_in.cpp)
target_include_directories(symbols_stand_in PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(symbols_stand_in PUBLIC CL_TARGET_OPENCL_VERSION=120)

function(symbols_program name source)
  add_executable(symbols_${name} programs/${source})
  target_compile_options(symbols_${name} PRIVATE -g ${ARGN})
  target_link_libraries(symbols_${name} PRIVATE symbols_stand_in)
  target_link_options(symbols_${name} PRIVATE LINKER:--build-id)
  set_target_properties(symbols_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${programs})
  add_dependencies(symbols_test symbols_${name})
endfunction()

bufscope_test(symbols_test
  SOURCES symbolizer_test.cpp source_test.cpp
  LIBRARIES bufscope_symbols)
target_compile_definitions(symbols_test PRIVATE PROGRAMS="${programs}")

symbols_program(bindings bindings.cpp -O2)
symbols_program(optimised calls.cpp -O2 -gdwarf-5)
symbols_program(unoptimised calls.cpp -O0)
symbols_program(dwarf4_no_pie calls.cpp -O2 -gdwarf-4)
symbols_program(split calls.cpp -O2 -gsplit-dwarf)
symbols_program(no_build_id calls.cpp -O2)
target_link_options(symbols_dwarf4_no_pie PRIVATE -no-pie)
target_link_options(symbols_no_build_id PRIVATE LINKER:--build-id=none)
target_link_options(symbols_optimised PRIVATE LINKER:--build-id=0x0123456789abcdef)
# clang-tidy would check calls.cpp once for each.
set_target_properties(symbols_unoptimised symbols_dwarf4_no_pie symbols_split symbols_no_build_id
  PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(name optimised no_build_id)
  add_custom_command(TARGET symbols_${name} POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} --only-keep-debug ${name} ${name}.debug
    COMMAND ${CMAKE_OBJCOPY} --strip-all ${name} ${name}.stripped
    COMMAND ${CMAKE_OBJCOPY} --strip-debug ${name} ${name}.symbols
    COMMAND ${CMAKE_OBJCOPY} --strip-all --add-gnu-debuglink=${name}.debug ${name} ${name}.linked
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.debug_aranges ${name} ${name}.no_aranges
    WORKING_DIRECTORY ${programs})
endforeach()
