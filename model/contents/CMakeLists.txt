bufscope_part(bufscope_contents STATIC
  comparison.cpp contents.cpp lookup.cpp marks.cpp npy.cpp picture.cpp picture_guess.cpp statistics.cpp
  value_type.cpp)
target_link_libraries(bufscope_contents PUBLIC bufscope_query)
