#include <unistd.h>

#include <cstdio>

#include "app/cli/commands.h"
#include "capture/posix/files.h"
#include "model/data/error.h"
#include "model/report/rule_text.h"
#include "model/session/temporary_session.h"

namespace bufscope {
namespace {

[[noreturn]] void becomeInspector(char** argv) {
  const std::filesystem::path inspector = posix::programDirectory() / "bufscope-gui";
  if (!std::filesystem::exists(inspector))
    throw Error(
        "this needs bufscope-gui, which is not installed beside bufscope; "
        "record, check and report work without it");
  execv(inspector.c_str(), argv);
  posix::throwErrno("cannot run " + inspector.string());
}

int explain(const Invocation& invocation) {
  const std::string text = invocation.markdown       ? rulesAsMarkdown()
                           : invocation.rule.empty() ? listRules()
                                                     : explainRule(invocation.rule);
  if (!posix::writeAll(STDOUT_FILENO, text)) posix::throwErrno("cannot write the text");
  return 0;
}

int perform(const Invocation& invocation, char** argv) {
  switch (invocation.action) {
    case Action::Record:
      return record(invocation);
    case Action::Check:
      return check(invocation);
    case Action::Report:
      return report(invocation);
    case Action::Explain:
      return explain(invocation);
    case Action::Diff:
      return diff(invocation);
    case Action::Replay:
      return replayLaunches(invocation);
    case Action::Probe:
      return probeDevices(invocation);
    case Action::Export:
      if (invocation.exported.format == "png") break;
      return invocation.exported.call ? exportSnapshot(invocation) : exportTimeline(invocation);
    case Action::Open:
    case Action::Run:
      break;
  }
  becomeInspector(argv);
}

}  // namespace
}  // namespace bufscope

int main(int argc, char** argv) {
  bufscope::TemporarySession::removeOnSignals();
  try {
    const auto parsed = bufscope::parseCommandLine(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return bufscope::perform(std::get<bufscope::Invocation>(parsed), argv);
  } catch (const std::bad_alloc&) {
    std::fputs("bufscope: there is not enough memory\n", stderr);
    return bufscope::kFailureStatus;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bufscope: %s\n", error.what());
    return bufscope::kFailureStatus;
  }
}
