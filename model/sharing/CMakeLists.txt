set(DRIVER_TABLE ${PROJECT_SOURCE_DIR}/resources/drivers.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${DRIVER_TABLE})
file(READ ${DRIVER_TABLE} DRIVERS)
file(CONFIGURE OUTPUT drivers.inc CONTENT "R\"json(@DRIVERS@)json\"\n" @ONLY)

bufscope_part(bufscope_sharing STATIC copies.cpp copy_ledger.cpp driver_table.cpp verdict.cpp)
target_include_directories(bufscope_sharing PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bufscope_sharing PUBLIC bufscope_track PRIVATE nlohmann_json::nlohmann_json)
