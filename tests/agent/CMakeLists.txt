# The checkers and what they need, with stand-ins for the driver, the recorder and the page guards.
get_target_property(sources bufscope-agent ROOM_SOURCES)
list(FILTER sources EXCLUDE REGEX "/agent/(entry/|guard/|record/channel)")
list(APPEND sources 
  ${PROJECT_SOURCE_DIR}/capture/wire/api.cpp ${PROJECT_SOURCE_DIR}/capture/wire/snapshots.cpp)

if(BUFSCOPE_SANITIZER)
  # As in the agent itself.
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/capture/agent/hooks/hooks.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
endif()

add_library(agent_under_test STATIC)
bufscope_sources_by_folder(agent_under_test ${sources} stand_in_recorder.cpp)
set_target_properties(agent_under_test PROPERTIES UNITY_BUILD ${group_tests})
target_include_directories(agent_under_test SYSTEM PUBLIC ${OPENCL_HEADERS} ${XXHASH_HEADERS})
target_link_libraries(agent_under_test PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

bufscope_test(agent_tests
  SOURCES contents_test.cpp dma_buf_test.cpp effects_test.cpp emulation_test.cpp guards_test.cpp
          pipeline_test.cpp stand_in_driver.cpp timing_budget_test.cpp uploads_test.cpp
  LIBRARIES agent_under_test
  SANITIZERS address thread)
