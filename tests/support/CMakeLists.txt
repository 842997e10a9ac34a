find_package(nlohmann_json 3 REQUIRED)

add_executable(has_device has_device.c)
target_link_libraries(has_device PRIVATE OpenCL::OpenCL)

add_library(bufscope_test_support STATIC process.cpp product.cpp)
target_link_libraries(bufscope_test_support
  PUBLIC bufscope_posix GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(bufscope_test_support PUBLIC
  BUFSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUFSCOPE_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(bufscope_test_support bufscope bufscope-target sensor_pipeline has_device)

add_library(bufscope_test_cache OBJECT private_cache.cpp)
target_compile_definitions(bufscope_test_cache PRIVATE
  BUFSCOPE_TEST_CACHE="${PROJECT_BINARY_DIR}/tests/cache")
