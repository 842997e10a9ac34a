pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)

bufscope_part(bufscope_symbols STATIC
  debug_file.cpp
  debug_info.cpp
  declarations.cpp
  elf_file.cpp
  function_name.cpp
  module_finder.cpp
  python_frame.cpp
  python_receiver.cpp
  python_statement.cpp
  receiver.cpp
  regular_file.cpp
  script_file.cpp
  source_file.cpp
  source_tokens.cpp
  symbolizer.cpp
  unit_index.cpp
  user_frame.cpp
  variable_name.cpp)
target_link_libraries(bufscope_symbols PUBLIC bufscope_data PRIVATE PkgConfig::LIBDW)
