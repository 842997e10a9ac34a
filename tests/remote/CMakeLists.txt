# With no build id, a program's lines can only come from the board's own file.
foreach(program errand errand_without_id)
  add_executable(${program} errand.c)
  target_compile_options(${program} PRIVATE -g)
  target_include_directories(${program} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(${program} PRIVATE stand_in_vendor)
endforeach()
target_link_options(errand PRIVATE LINKER:--build-id)
target_link_options(errand_without_id PRIVATE LINKER:--build-id=none)
# Only their ARM builds are used. This one puts them before the compiler's warnings and clang-tidy.
file(GLOB for_old_glibc ${PROJECT_SOURCE_DIR}/resources/toolchains/old_glibc/*.c)
add_library(board_stand_ins OBJECT stand_in_binfmt.c stand_in_lidar_driver.c ${for_old_glibc})
target_include_directories(board_stand_ins SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
bufscope_test_library(sshd_accounts sshd_accounts.c)

bufscope_test(remote_tests
  SOURCES arm_test.cpp link_test.cpp proxy.cpp serve_test.cpp source_test.cpp ssh_test.cpp
  LIBRARIES bufscope_test_support bufscope_remote bufscope_session)
add_dependencies(remote_tests errand errand_without_id kernel_steps lidar_without_uring snapshot_programs
  sshd_accounts)
target_compile_definitions(remote_tests PRIVATE
  BUFSCOPE_OBJCOPY="${CMAKE_OBJCOPY}" BUFSCOPE_READELF="${CMAKE_READELF}")
