#include "model/programs/compiler_process.h"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <chrono>
#include <csignal>
#include <system_error>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"

namespace bufscope {

std::optional<ProgramFacts> runCompiler(const std::filesystem::path& compiler,
                                        std::string_view input,
                                        const std::function<bool()>& isToStop) try {
  // The compiler limits its own processor time. This is for one that hangs.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  constexpr int kPollMilliseconds = 50;

  const posix::TemporaryDirectory folder;
  const posix::Descriptor given(
      open((folder.path() / "input").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const posix::Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (!posix::writeAll(given.get(), input) || lseek(given.get(), 0, SEEK_SET) != 0)
    return std::nullopt;
  auto [ours, theirs] = posix::makePipe();
  const pid_t child = posix::spawn({compiler}, {.descriptors = {{given.get(), STDIN_FILENO},
                                                                {theirs.get(), STDOUT_FILENO},
                                                                {nowhere.get(), STDERR_FILENO}},
                                                .directory = folder.path(),
                                                .environment = {{"PATH=/usr/local/bin:/usr/bin"}},
                                                .detached = true});
  theirs.reset();

  std::string output;
  std::array<char, 1 << 14> piece;
  for (pollfd waiting{ours.get(), POLLIN};;) {
    if (isToStop() || std::chrono::steady_clock::now() > deadline) {
      kill(-child, SIGKILL);
      posix::waitFor(child);
      return std::nullopt;
    }
    if (poll(&waiting, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t size = TEMP_FAILURE_RETRY(read(ours.get(), piece.data(), piece.size()));
    if (size <= 0) break;
    output.append(piece.data(), size);
  }
  constexpr int kLibraryMissing = 127;
  const int status = posix::waitFor(child);
  if (status == kLibraryMissing) return ProgramFacts{wire::UnknownCode::NoCompiler};
  auto facts = status == 0 ? decodeProgramFacts(output) : std::nullopt;
  return facts ? std::move(facts) : ProgramFacts{wire::UnknownCode::TooCostly};
} catch (const std::system_error&) {
  return ProgramFacts{wire::UnknownCode::NoCompiler};
}

}  // namespace bufscope
