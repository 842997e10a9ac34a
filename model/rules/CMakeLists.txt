# each/NAME.cpp defines `RuleKind rules::NAME()`. Nothing else has to be edited to add a rule.
file(GLOB RULE_SOURCES CONFIGURE_DEPENDS each/*.cpp)
list(TRANSFORM RULE_SOURCES REPLACE "^.*/(.*)\\.cpp$" "BUFSCOPE_RULE(\\1)" OUTPUT_VARIABLE RULES)
list(JOIN RULES "\n" RULES)
file(CONFIGURE OUTPUT rule_list.inc CONTENT "${RULES}\n")

add_library(bufscope_rules STATIC
  evidence.cpp findings.cpp holding_events.cpp mapped_use.cpp phrases.cpp pile_up.cpp
  recent_uses.cpp rule_kind.cpp shadowed.cpp ${RULE_SOURCES})
target_include_directories(bufscope_rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bufscope_rules PUBLIC bufscope_sharing bufscope_time)
