# includes_test(NAME TARGET ALLOWED FORBIDDEN): tries both headers with the target's include path.
function(includes_test name target allowed forbidden)
  add_test(NAME Parts.${name} COMMAND_EXPAND_LISTS
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${PROJECT_SOURCE_DIR} ${allowed} ${forbidden}
            ${CMAKE_CXX_COMPILER} "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>")
endfunction()

includes_test(CaptureCannotIncludeTheModel bufscope-target capture/wire/ring.h model/data/error.h)
includes_test(TheTrackerCannotIncludeRules bufscope_track model/data/error.h model/rules/rule.h)
includes_test(APrivateUseIsNotPassedOn bufscope_export model/query/session.h model/database/sqlite.h)
includes_test(TheAgentCannotIncludeUpward agent_memory
  capture/agent/record/call.h capture/agent/pipeline/follow.h)
includes_test(ACheckerCannotIncludeAnother agent_guards
  capture/agent/memory/checker.h capture/agent/checks/contents/strays.h)
includes_test(TheCommandLineCannotIncludeViews bufscope model/report/report.h views/inspector.h)

# Appends a line "FOLDER FOLDER" to `links` for each link between the targets below this folder.
function(list_links folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(libraries ${target} LINK_LIBRARIES)
    list(FILTER libraries INCLUDE REGEX "^bufscope_")
    foreach(library ${libraries})
      get_target_property(used ${library} SOURCE_DIR)
      string(APPEND links "${folder} ${used}\n")
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child ${children})
    list_links(${child})
  endforeach()
  set(links "${links}" PARENT_SCOPE)
endfunction()

find_program(PYTHON python3)
if(BUFSCOPE_GUI AND TARGET bufscope-simulator AND PYTHON)
  set(links "")
  foreach(folder capture model views app)
    list_links(${PROJECT_SOURCE_DIR}/${folder})
  endforeach()
  string(REPLACE "${PROJECT_SOURCE_DIR}/" "" links "${links}")
  file(CONFIGURE OUTPUT links.txt CONTENT "${links}")
  add_test(NAME Parts.TheTablesGiveWhatIsLinked COMMAND ${PYTHON}
    ${CMAKE_CURRENT_SOURCE_DIR}/tables.py ${PROJECT_SOURCE_DIR}/docs/architecture.md links.txt)
endif()
