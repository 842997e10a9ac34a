# The folders are fixed, since the programs find each other by relative paths.
# The component "gui" has all that needs Qt.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)

install(TARGETS bufscope-target DESTINATION bin)
# The injected libraries, and the bundles that `./dev target` has built.
install(DIRECTORY ${BUFSCOPE_AGENT_DIR}/ DESTINATION lib/bufscope USE_SOURCE_PERMISSIONS
  DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                        WORLD_EXECUTE)
install(FILES ${PROJECT_SOURCE_DIR}/capture/include/bufscope.h DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/bufscope)
if(BUFSCOPE_TARGET_ONLY)
  return()
endif()

add_custom_target(installed-cli ALL)
install(TARGETS bufscope DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
  DESTINATION share/doc/bufscope)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/bufscope)
foreach(program bufscope bufscope-target)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME ${program})
  add_dependencies(installed-cli ${program})
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${program}.1 DEPENDS ${program} manual.sh
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:${program}> ${program}.1)
    target_sources(installed-cli PRIVATE ${program}.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1 DESTINATION share/man/man1)
  endif()
endforeach()

# The symbolizer looks for the examples' sources at this very place.
get_directory_property(examples DIRECTORY ../examples BUILDSYSTEM_TARGETS)
foreach(example ${examples})
  get_target_property(type ${example} TYPE)
  if(type STREQUAL EXECUTABLE)
    install(TARGETS ${example} DESTINATION lib/bufscope/examples)
    add_dependencies(installed-cli ${example})
  endif()
endforeach()
install(DIRECTORY ../examples DESTINATION lib/bufscope/examples/resources
  PATTERN CMakeLists.txt EXCLUDE)

if(BUFSCOPE_GUI)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gui)
  install(TARGETS bufscope-gui DESTINATION bin)
  install(FILES bufscope.desktop DESTINATION share/applications)
  install(FILES bufscope.xml DESTINATION share/mime/packages)
  install(FILES ../icons/bufscope.png DESTINATION share/icons/hicolor/128x128/apps)
  install(FILES bufscope-gui.1 DESTINATION share/man/man1)
endif()
