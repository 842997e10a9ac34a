#include "capture/target/output_tap.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <cstdlib>
#include <tuple>

namespace bufscope::target {
namespace {

constexpr std::uint64_t kMaxKeptOutput = 64 << 20;

/// One that passes bytes through as they are. False if the system has none to give.
bool openTerminal(int like, posix::Descriptor& ours, posix::Descriptor& theirs) {
  ours = posix::Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  std::array<char, 64> name{};
  if (!ours || grantpt(ours.get()) != 0 || unlockpt(ours.get()) != 0 ||
      ptsname_r(ours.get(), name.data(), name.size()) != 0)
    return false;
  theirs = posix::Descriptor(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios settings{};
  if (!theirs || tcgetattr(theirs.get(), &settings) != 0) return false;
  settings.c_oflag &= ~OPOST;
  winsize size{.ws_row = 24, .ws_col = 100};
  ioctl(like, TIOCGWINSZ, &size);
  ioctl(theirs.get(), TIOCSWINSZ, &size);
  return tcsetattr(theirs.get(), TCSANOW, &settings) == 0;
}

}  // namespace

OutputTap::OutputTap(StreamWriter& stream, OutputMode mode) : stream_(stream), mode_(mode) {
  if (mode == OutputMode::Untouched) return;
  for (Channel& channel : channels_) {
    // Programs buffer their output differently for a terminal.
    const bool terminal =
        mode == OutputMode::Terminal || (mode == OutputMode::Tee && isatty(channel.number) == 1);
    if (!terminal || !openTerminal(channel.number, channel.ours, channel.theirs))
      std::tie(channel.ours, channel.theirs) = posix::makePipe();
    posix::setNonBlocking(channel.ours.get());
  }
}

void OutputTap::redirect() const {
  if (mode_ == OutputMode::Untouched) return;
  for (const Channel& channel : channels_) dup2(channel.theirs.get(), channel.number);
  if (mode_ != OutputMode::Tee) dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

void OutputTap::keep(int number, std::string_view bytes) {
  if (kept_ >= kMaxKeptOutput) return;
  stream_.add(wire::Kind::Output, 0, {{wire::Field::Index, number}}, bytes);
  if ((kept_ += bytes.size()) >= kMaxKeptOutput)
    stream_.add(wire::Kind::Remark, 0, {},
                "Only the first 64 MiB of the program's output are kept.");
}

bool OutputTap::drain() {
  constexpr int kReadsAtOnce = 16;
  bool more = false;
  std::array<char, 1 << 14> bytes;
  for (const Channel& channel : channels_) {
    for (int reads = 1; channel.ours && reads <= kReadsAtOnce; ++reads) {
      const ssize_t size = read(channel.ours.get(), bytes.data(), bytes.size());
      if (size <= 0) break;
      const std::string_view piece(bytes.data(), size);
      keep(channel.number, piece);
      if (mode_ == OutputMode::Tee) posix::writeAll(channel.number, piece);
      more |= reads == kReadsAtOnce;
    }
  }
  return more;
}

}  // namespace bufscope::target
