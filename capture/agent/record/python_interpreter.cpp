#include "capture/agent/record/python_interpreter.h"

#include <algorithm>
#include <cstdlib>

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/loaded_symbols.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/record/modules.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

constexpr const char* kVersionFunction = "Py_GetVersion";

struct PythonSearch {
  std::uint64_t changes = UINT64_MAX;
  LoadedModule module;
  void* versionFunction = nullptr;
  Interpreter* interpreter = nullptr;  ///< Null until a stack has needed it.
};

std::uint64_t countLoadsAndUnloads() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* out) {
        *static_cast<std::uint64_t*>(out) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

/// Needs stackMutex.
PythonSearch& searchForPython() {
  PythonSearch& search = immortal<PythonSearch>();
  if (const auto now = countLoadsAndUnloads(); std::exchange(search.changes, now) != now) {
    const Definitions found = definitionsOf(kVersionFunction);
    void* function = found.count > 0 ? found.first.find(kVersionFunction) : nullptr;
    if (function != search.versionFunction) search = {now, found.first, function};
  }
  return search;
}

/// 13 for "3.13.1" or "3.13.0rc2". Structures still change in alphas and betas, which get 0.
int minorOf(const std::string& version) {
  if (!version.starts_with("3.") || version.find_first_of("ab") != std::string::npos) return 0;
  return static_cast<int>(std::strtol(version.c_str() + 2, nullptr, 10));
}

template <typename Function>
bool bindTo(Function*& function, const LoadedModule& module, const char* name,
            const char* olderName = nullptr) {
  void* found = module.find(name);
  if (found == nullptr && olderName != nullptr) found = module.find(olderName);
  function = reinterpret_cast<Function*>(found);
  return found != nullptr;
}

Interpreter* describeInterpreter(const PythonSearch& search) {
  auto* interpreter = new Interpreter;
  const std::string_view banner = reinterpret_cast<const char* (*)()>(search.versionFunction)();
  interpreter->version = banner.substr(0, banner.find(' '));
  const LoadedModule& module = search.module;
  const bool freeThreaded = module.find("_Py_DecRefShared") != nullptr;
  const auto layout = pythonLayoutOf(minorOf(interpreter->version), freeThreaded);
  if (layout && bindTo(interpreter->ownThread, module, "PyGILState_GetThisThreadState") &&
      bindTo(interpreter->runningThread, module, "PyThreadState_GetUnchecked",
             "_PyThreadState_UncheckedGet") &&
      bindTo(interpreter->isFinalizing, module, "Py_IsFinalizing", "_Py_IsFinalizing"))
    interpreter->layout = *layout;
  else
    interpreter->trust = Interpreter::Trust::Refuted;
  return interpreter;
}

}  // namespace

Interpreter* interpreterOn(std::span<const std::uintptr_t> stack, bool isCutShort) {
  std::unique_lock lock(stackMutex);
  const PythonSearch seen = searchForPython();
  if (seen.versionFunction == nullptr) return nullptr;
  // A thread that has left the interpreter may have had its state there deleted by another.
  const bool isInside = std::ranges::any_of(stack, [&](std::uintptr_t address) {
    return isOneModule(address, reinterpret_cast<std::uintptr_t>(seen.versionFunction));
  });
  if (!isInside && !isCutShort) return nullptr;
  if (seen.interpreter != nullptr) return seen.interpreter;
  if (!isInside) {
    // Waits, if another thread is still loading it.
    lock.unlock();
    if (Library::containing(seen.versionFunction).base() == nullptr) return nullptr;
    lock.lock();
  }
  PythonSearch& search = searchForPython();
  if (search.versionFunction == seen.versionFunction && search.interpreter == nullptr)
    search.interpreter = describeInterpreter(search);
  return search.interpreter;
}

void refuse(Interpreter& interpreter) {
  interpreter.trust = Interpreter::Trust::Refuted;
  if (interpreter.refusedInEpoch.exchange(connectionEpoch()) == connectionEpoch()) return;
  const std::string text =
      "This build of Python " + interpreter.version +
      " is not one that bufscope can read, so calls have native frames and no script lines. It "
      "reads the releases of CPython 3." +
      std::to_string(kOldestPython) + " to 3." + std::to_string(kNewestPython) + ".";
  RecordBuilder record;
  record.setText(text);
  record.emit(wire::Kind::ScriptRemark);
}

}  // namespace bufscope::agent
