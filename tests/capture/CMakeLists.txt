add_compile_options(-g)
set(programs)

# test_program(NAME SOURCE LIBRARY...) and test_plugin, likewise.
macro(test_program name source)
  add_executable(${name} ${source})
  target_include_directories(${name} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(${name} PRIVATE ${ARGN} Threads::Threads ${CMAKE_DL_LIBS})
  list(APPEND programs ${name})
endmacro()
macro(test_plugin name source)
  bufscope_test_library(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  list(APPEND programs ${name})
endmacro()

test_program(linked_to_loader programs/linked.c OpenCL::OpenCL)
target_link_options(linked_to_loader PRIVATE LINKER:--no-as-needed)
test_program(linked_to_vendor programs/linked.c stand_in_vendor)
test_plugin(loader_plugin programs/linked.c OpenCL::OpenCL)
test_plugin(vendor_plugin programs/linked.c stand_in_vendor)
test_program(opener programs/opener.c)
test_program(sharing programs/sharing.c stand_in_vendor)
test_program(stress_on_loader programs/stress.c OpenCL::OpenCL)
test_program(stress_on_vendor programs/stress.c stand_in_vendor)
test_program(observer programs/observer.c OpenCL::OpenCL)
test_program(tour programs/tour.c OpenCL::OpenCL)
test_program(no_opencl programs/empty.c)
test_program(no_opencl_static programs/empty.c -static)

configure_file(programs/annotated.c annotated.cpp COPYONLY)
test_program(annotated_c89 programs/annotated.c OpenCL::OpenCL)
test_program(annotated_cpp ${CMAKE_CURRENT_BINARY_DIR}/annotated.cpp OpenCL::OpenCL)
set_target_properties(annotated_c89 PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
foreach(program annotated_c89 annotated_cpp)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/capture/include)
  target_compile_options(${program} PRIVATE -pedantic)
endforeach()

test_program(linked_with_asan programs/linked.c OpenCL::OpenCL -fsanitize=address)
target_compile_options(linked_with_asan PRIVATE -fsanitize=address -DWITH_COMPILER)

bufscope_test(capture_tests
  SOURCES invisibility_test.cpp nothing_lost_test.cpp ways_in_test.cpp
  LIBRARIES bufscope_test_support bufscope_session bufscope_stream)
add_dependencies(capture_tests ${programs} user_layer user_preload)

bufscope_test(wire_tests
  SOURCES api_table_check.cpp frame_codec_test.cpp operands_test.cpp ring_test.cpp
  LIBRARIES bufscope_wire)
target_include_directories(wire_tests SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

foreach(sanitizer thread address)
  set(program ring_tests_${sanitizer})
  add_executable(${program} ring_test.cpp ${PROJECT_SOURCE_DIR}/capture/wire/ring.cpp)
  target_compile_options(${program} PRIVATE -fsanitize=${sanitizer})
  target_link_libraries(${program} PRIVATE GTest::gtest_main -fsanitize=${sanitizer})
  sanitizer_test(Ring.Under_${sanitizer}_sanitizer $<TARGET_FILE:${program}>)
endforeach()
