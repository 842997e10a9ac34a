pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-uc)

add_library(bufscope_data STATIC unicode.cpp unjudged.cpp wording.cpp)
target_link_libraries(bufscope_data PUBLIC fmt::fmt PRIVATE PkgConfig::ICU)
