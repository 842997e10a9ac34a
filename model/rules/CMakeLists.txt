# each/NAME.cpp defines `RuleKind rules::NAME()`. Nothing else has to be edited to add a rule.
file(GLOB RULE_SOURCES CONFIGURE_DEPENDS each/*.cpp)
list(TRANSFORM RULE_SOURCES REPLACE "^.*/(.*)\\.cpp$" "BUFSCOPE_RULE(\\1)" OUTPUT_VARIABLE RULES)
list(JOIN RULES "\n" RULES)
file(CONFIGURE OUTPUT rule_list.inc CONTENT "${RULES}\n")

add_library(bufscope_rules STATIC
  blame.cpp evidence.cpp findings.cpp grouping.cpp growth.cpp holding_events.cpp leak_rule.cpp
  mapped_use.cpp object_leak_rule.cpp phrases.cpp recent_uses.cpp rule_kind.cpp shadowed.cpp
  ${RULE_SOURCES})
target_include_directories(bufscope_rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bufscope_rules PUBLIC bufscope_sharing bufscope_time)
