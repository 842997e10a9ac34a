# Built as users build theirs.
set(CMAKE_UNITY_BUILD OFF)
# Their debug information must name the real files, which are installed with them.
include_directories(${PROJECT_SOURCE_DIR})
add_library(example STATIC example.cpp)
# Whatever the build type, the inspector needs these programs' source lines.
target_compile_options(example PUBLIC -g -O1)
target_link_libraries(example PUBLIC OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})

add_executable(sensor_pipeline sensor_pipeline.cpp)
add_executable(lidar_pipeline lidar_pipeline.cpp lidar.cpp)
add_executable(mali_camera mali_camera.cpp camera.cpp)
add_executable(dmabuf_camera dmabuf_camera.cpp)
add_executable(edge_pipeline edge_pipeline.cpp)
foreach(program edge_pipeline sensor_pipeline lidar_pipeline mali_camera dmabuf_camera)
  target_link_libraries(${program} PRIVATE example)
endforeach()

pkg_check_modules(LIBURING IMPORTED_TARGET liburing)
if(LIBURING_FOUND)
  target_compile_definitions(lidar_pipeline PRIVATE HAVE_LIBURING)
  target_link_libraries(lidar_pipeline PRIVATE PkgConfig::LIBURING)
endif()
