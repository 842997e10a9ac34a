#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "app/cli/commands.h"
#include "model/data/error.h"
#include "model/report/probe_report.h"
#include "model/session/target_process.h"

namespace bufscope {
namespace {

/// Empty if bufscope-target failed, in which case it has said why.
std::string recordsFromTarget(bool refresh) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) posix::throwErrno("cannot make a pipe");
  const posix::Descriptor ours(ends[0]);
  posix::Descriptor theirs(ends[1]);

  std::array<std::string, 4> words{findTarget(), "probe", "--records", "--refresh"};
  const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(),
                                       refresh ? words[3].data() : nullptr, nullptr};
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDOUT_FILENO);
  pid_t target = 0;
  const int failure =
      posix_spawn(&target, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) posix::throwErrno("cannot run " + words[0]);
  theirs.reset();

  std::string records;
  std::array<char, 4096> chunk{};
  while (const std::size_t size = posix::readUpTo(ours.get(), chunk.data(), chunk.size()))
    records.append(chunk.data(), size);
  int status = 0;
  if (waitpid(target, &status, 0) != target || !WIFEXITED(status))
    throw Error("bufscope-target was killed before the probe had finished");
  return records;
}

}  // namespace

int probeDevices(const Invocation& invocation) {
  const probe::Survey survey = probe::decodeSurvey(recordsFromTarget(invocation.refresh));
  if (survey.devices.empty()) return kFailureStatus;
  const std::string text =
      invocation.report.format == "json" ? probeJson(survey) : probe::surveyText(survey);
  if (!posix::writeAll(STDOUT_FILENO, text)) posix::throwErrno("cannot write the results");
  return survey.hasMeasurements() ? 0 : kFailureStatus;
}

}  // namespace bufscope
