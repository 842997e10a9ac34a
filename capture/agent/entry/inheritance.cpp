#include "capture/agent/entry/inheritance.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>

#include "capture/wire/handshake.h"

namespace bufscope::agent {
namespace {

using wire::VariableEdit;

/// As they were when the process began.
constinit const char* edits = "";
constinit const char* ownLibrary = "";

__attribute__((constructor)) void rememberEdits() {
  Dl_info self{};
  const char* value = std::getenv(wire::kInheritVariable);
  if (value == nullptr || dladdr(&edits, &self) == 0) return;
  edits = strdup(value);
  ownLibrary = self.dli_fname;
}

struct Edit {
  VariableEdit how{};
  std::string_view name;
  std::string_view entry;
};

template <typename Visit>
void forEachEdit(Visit visit) {
  visit(Edit{VariableEdit::Set, wire::kInheritVariable, edits});
  for (std::string_view rest = edits; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (const std::size_t equals = line.find('=', 1); equals != line.npos)
      visit(Edit{VariableEdit{line[0]}, line.substr(1, equals - 1), line.substr(equals + 1)});
  }
}

bool assigns(std::string_view assignment, std::string_view name) {
  return assignment.starts_with(name) && assignment.substr(name.size()).starts_with('=');
}

std::optional<std::string_view> valueIn(char* const* environment, std::string_view name) {
  for (; environment != nullptr && *environment != nullptr; ++environment)
    if (assigns(*environment, name)) return *environment + name.size() + 1;
  return std::nullopt;
}

/// Calls `visit(name, parts)` with the new value of each variable that needs one.
template <typename Visit>
void forEachChange(char* const* environment, Visit visit) {
  // The child of a bufscope that runs under this one is that one's.
  const auto theirs = valueIn(environment, wire::kInheritVariable);
  if (*edits == '\0' || (theirs && *theirs != edits)) return;
  forEachEdit([&](const Edit& edit) {
    const auto present = valueIn(environment, edit.name);
    if (present && (edit.how == VariableEdit::Set || present->find(edit.entry) != present->npos))
      return;
    const std::string_view old = present.value_or("");
    const std::string_view gap = old.empty() ? "" : edit.how == VariableEdit::AddWord ? " " : ":";
    visit(edit.name, edit.how == VariableEdit::PutFirst ? std::array{edit.entry, gap, old}
                                                        : std::array{old, gap, edit.entry});
  });
}

std::size_t slotsFor(char* const* environment) {
  std::size_t count = 1;
  forEachEdit([&count](const Edit&) { ++count; });
  for (; environment != nullptr && *environment != nullptr; ++environment) ++count;
  return count;
}

}  // namespace

std::size_t roomToRestore(char* const* environment) {
  std::size_t bytes = 0;
  forEachChange(environment, [&bytes](std::string_view name, const auto& parts) {
    bytes += name.size() + 2;
    for (const std::string_view part : parts) bytes += part.size();
  });
  if (bytes == 0) return 0;
  // In a container that lacks the agent's files, the dynamic linker would complain.
  const int saved = errno;
  const bool isThere = access(ownLibrary, R_OK) == 0;
  errno = saved;
  return isThere ? bytes + slotsFor(environment) * sizeof(char*) : 0;
}

char* const* restoreEnvironment(char* const* environment, void* room) {
  char** const restored = static_cast<char**>(room);
  char* text = reinterpret_cast<char*>(restored + slotsFor(environment));
  char** end = restored;
  for (char* const* each = environment; each != nullptr && *each != nullptr; ++each) *end++ = *each;
  forEachChange(environment, [&](std::string_view name, const auto& parts) {
    end = std::remove_if(restored, end, [name](const char* old) { return assigns(old, name); });
    *end++ = text;
    text = std::ranges::copy(name, text).out;
    *text++ = '=';
    for (const std::string_view part : parts) text = std::ranges::copy(part, text).out;
    *text++ = '\0';
  });
  *end = nullptr;
  return restored;
}

std::string withRestoredEnvironment(const char* command) {
  std::string script;
  if (roomToRestore(environ) != 0)
    forEachChange(environ, [&script](std::string_view name, const auto& parts) {
      script.append("export ").append(name).append("='");
      for (const std::string_view part : parts)
        for (const char letter : part) letter == '\'' ? script += "'\\''" : script += letter;
      script += "'; ";
    });
  return script + command;
}

}  // namespace bufscope::agent
