# includes_test(NAME TARGET ALLOWED FORBIDDEN): tries both headers with the target's include path.
function(includes_test name target allowed forbidden)
  add_test(NAME Parts.${name} COMMAND_EXPAND_LISTS
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${PROJECT_SOURCE_DIR} ${allowed} ${forbidden}
            ${CMAKE_CXX_COMPILER} "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>")
endfunction()

includes_test(CaptureCannotIncludeTheModel bufscope-target capture/wire/ring.h model/data/error.h)
includes_test(TheTrackerCannotIncludeRules bufscope_track model/data/error.h model/rules/rule.h)
includes_test(APrivateUseIsNotPassedOn bufscope_export model/query/session.h model/database/sqlite.h)
includes_test(TheCommandLineCannotIncludeViews bufscope model/report/report.h views/inspector.h)
