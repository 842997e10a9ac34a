#include "app/gui/launch/inheritance.h"

#include <unistd.h>

#include <optional>

namespace bufscope {
namespace {

std::optional<std::vector<std::string>> rememberedEnvironment;

std::vector<std::string> presentEnvironment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace

void rememberEnvironment() { rememberedEnvironment = presentEnvironment(); }

std::vector<std::string> inheritedEnvironment() {
  return rememberedEnvironment ? *rememberedEnvironment : presentEnvironment();
}

}  // namespace bufscope
