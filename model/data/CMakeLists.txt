pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)

bufscope_part(bufscope_data STATIC program_name.cpp unicode.cpp unjudged.cpp wording.cpp)
target_link_libraries(bufscope_data PUBLIC bufscope_wire fmt::fmt PRIVATE PkgConfig::ICU)
