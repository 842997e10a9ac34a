add_executable(on_board programs/on_board.c)
target_compile_options(on_board PRIVATE -g)
target_link_libraries(on_board PRIVATE stand_in_mali OpenCL::OpenCL)
target_link_options(on_board PRIVATE LINKER:--no-as-needed)

bufscope_test(imports_test SOURCES imports_test.cpp LIBRARIES bufscope_test_support)
add_dependencies(imports_test on_board dmabuf_camera)
