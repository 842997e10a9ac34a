# Its debug information names a folder that is not here, as in a capture from a board.
add_executable(board_program board_program.c)
target_link_libraries(board_program PRIVATE scenario)
target_compile_options(board_program PRIVATE
  -fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=/board/app)
add_dependencies(views_test board_program)
target_compile_definitions(views_test PRIVATE BOARD_PROGRAM="$<TARGET_FILE:board_program>"
  BOARD_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/board_program.c")
