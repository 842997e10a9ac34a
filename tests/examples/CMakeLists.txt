# The lidar example as it is built where there is no liburing.
set(EXAMPLES_DIR ${PROJECT_SOURCE_DIR}/resources/examples)
add_executable(lidar_without_uring ${EXAMPLES_DIR}/lidar_pipeline.cpp ${EXAMPLES_DIR}/lidar.cpp)
target_link_libraries(lidar_without_uring PRIVATE example)

bufscope_test(examples_test SOURCES examples_test.cpp LIBRARIES bufscope_test_support)
add_dependencies(examples_test lidar_pipeline lidar_without_uring mali_camera)
