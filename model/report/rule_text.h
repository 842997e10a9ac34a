#pragma once

#include <string>

namespace bufscope {

/// All that there is to say of one rule. Throws Error, with the likeliest ids, if there is none.
std::string explainRule(const std::string& id);
/// A line for each rule.
std::string listRules();
/// The whole of docs/rules.md.
std::string rulesAsMarkdown();

}  // namespace bufscope
