add_library(bufscope_data STATIC unjudged.cpp wording.cpp)
target_link_libraries(bufscope_data PUBLIC fmt::fmt)
