# The analysis is a fifth faster with mimalloc. The sanitizers bring an allocator of their own.
if(BUFSCOPE_SANITIZER)
  add_library(bufscope_allocator INTERFACE)
else()
  find_library(MIMALLOC mimalloc REQUIRED)
  add_library(bufscope_allocator OBJECT allocator.cpp)
  target_link_libraries(bufscope_allocator PUBLIC ${MIMALLOC})
endif()
