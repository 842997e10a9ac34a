#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>
#include <sstream>

#include "capture/link/message.h"
#include "capture/posix/spawn.h"
#include "model/remote/bundle.h"
#include "model/remote/dialer.h"

namespace bufscope {
namespace {

// One login does it all, so that a password is asked for once. The text is fixed: what the user
// gave goes through stdin, where no shell reads it. It is one line with no quote, backslash or bang
// that a login shell might act on, and needs no more than Buildroot's BusyBox has. The fifth byte
// of an ELF file is 1 if the program is of 32 bits.
constexpr const char* kScript =
    "exec sh -c '"
    R"sh(echo; echo BUFSCOPE-BOARD $(uname -m) $(dd if=/bin/sh bs=1 skip=4 count=1 2>/dev/null); )sh"
    R"sh(read id || exit; )sh"
    R"sh(home=${XDG_CACHE_HOME:-$HOME/.cache}/bufscope; )sh"
    R"sh(if mkdir -p "$home" 2>/dev/null && test -w "$home"; then :; else )sh"
    R"sh(home=/tmp/bufscope-$(id -u); mkdir -p -m 700 $home && test -O $home || exit; fi; )sh"
    R"sh(bundle=$home/target-$id; new=$bundle.$$; )sh"
    R"sh(if test -x "$bundle/bin/bufscope-target"; then :; else )sh"
    R"sh(echo BUFSCOPE-SEND; read size || exit; take="head -c $size"; )sh"
    R"sh(head -c 1 </dev/null 2>/dev/null || take="dd bs=1 count=$size"; )sh"
    R"sh(if mkdir "$new" && $take 2>/dev/null | { tar -xf - -C "$new" && cat >/dev/null; }; )sh"
    R"sh(then rm -rf "$bundle"; mv "$new" "$bundle"; else rm -rf "$new"; exit 1; fi; fi; )sh"
    R"sh(exec "$bundle/bin/bufscope-target" bridge)sh"
    "'";

/// How long a login may take once nobody is expected to be typing a password.
constexpr std::uint64_t kLoginAgainLimit = 60 * wire::kSecond;
constexpr std::size_t kMaxComplaint = 2000;

std::string adviceOn(const std::string& complaint) {
  const auto says = [&complaint](const char* text) {
    return complaint.find(text) != std::string::npos;
  };
  if (says("Host key verification failed"))
    return "Log in once with ssh in a terminal, to check and accept the board's key.";
  if (says("Permission denied ("))
    return "Check the user's name. Without a terminal to ask for a password, ssh needs a key: "
           "ssh-copy-id installs one.";
  if (says("GLIBC_"))
    return "The board's glibc is older than this bufscope-target needs. Build one with the board's "
           "toolchain, and name its folder in BUFSCOPE_BUNDLE.";
  if (says("bufscope-target"))
    return "bufscope-target was copied, and does not run there. It needs glibc, and a folder that "
           "is not mounted noexec: the board's XDG_CACHE_HOME, or else ~/.cache.";
  return "Check that plain ssh reaches the board.";
}

class SshDialer : public Dialer {
 public:
  SshDialer(SshLaunch launch, LinkListener listener)
      : launch_(std::move(launch)), listener_(std::move(listener)) {
    if (launch_.destination.starts_with('-'))
      throw Error("'" + launch_.destination + "' is not a destination for ssh, such as pi@board");
  }
  SshDialer(const SshDialer&) = delete;
  ~SshDialer() override { hangUp(); }

  posix::Descriptor dial(bool starts, const Wait& wait) override {
    logIn();
    deadline_ = starts ? UINT64_MAX : wire::now() + kLoginAgainLimit;
    std::string mark, machine, elfClass;
    std::istringstream(lineWith("BUFSCOPE-BOARD", wait)) >> mark >> machine >> elfClass;
    if (!bundle_) bundle_.emplace(architectureOf(plainWord(machine), elfClass == "\1"));
    write(bundle_->id() + "\n", wait);
    if (lineWith("BUFSCOPE-", wait) != link::kBridgeReady) {
      listener_({LinkStatus::State::Connecting,
                 "Copying bufscope-target to " + launch_.destination + "."});
      const std::string archive = bundle_->pack();
      write(std::to_string(archive.size()) + "\n" + archive, wait);
      lineWith(link::kBridgeReady, wait);
    }
    link::Message bridge{link::Type::Bridge, launch_.run, starts ? 1U : 0U,
                         launch_.token + '\0' + launch_.directory + '\0'};
    for (const std::string& argument : launch_.arguments) bridge.text += argument + '\0';
    write(link::encode(bridge), wait);
    return std::move(socket_);
  }

  std::string explainSilence() override {
    takeComplaints();
    std::string said = complaint_;
    std::erase(said, '\r');
    said.erase(said.find_last_not_of("\n .") + 1);
    said = absl::StrReplaceAll(said, {{".\n", ". "}, {"\n", ". "}});
    std::ranges::replace_if(
        said, [](unsigned char letter) { return letter < ' '; }, ' ');
    return fmt::format("cannot run bufscope-target on {} through ssh: {}. {}", launch_.destination,
                       said.empty() ? "the connection closed" : said, adviceOn(said));
  }

 private:
  static std::string plainWord(std::string word) {
    std::erase_if(word,
                  [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    return word;
  }

  void logIn() {
    hangUp();
    auto [ours, theirs] = posix::makeSocketPair();
    auto [complaints, theirErrors] = posix::makePipe();
    // Ctrl+C is for the program, and has to reach it through this very link.
    ssh_ = posix::spawn({"ssh", "-T", "--", launch_.destination, kScript},
                        {.descriptors = {{theirs.get(), STDIN_FILENO},
                                         {theirs.get(), STDOUT_FILENO},
                                         {theirErrors.get(), STDERR_FILENO}},
                         .blocksInterrupt = true});
    socket_ = std::move(ours);
    errors_ = std::move(complaints);
    posix::setNonBlocking(errors_.get());
    complaint_.clear();
  }

  void hangUp() {
    if (ssh_ == 0) return;
    kill(ssh_, SIGTERM);
    posix::waitFor(std::exchange(ssh_, 0));
  }

  /// False once there can be no more.
  bool takeComplaints() {
    std::array<char, 4096> bytes;
    ssize_t size = 0;
    while ((size = read(errors_.get(), bytes.data(), bytes.size())) > 0) {
      complaint_.append(bytes.data(), size);
      complaint_.erase(0, complaint_.size() - std::min(complaint_.size(), kMaxComplaint));
    }
    return size != 0;
  }

  [[noreturn]] void fail(const Wait& wait) {
    // ssh may close its output before it says why.
    const std::uint64_t until = wire::now() + wire::kSecond;
    while (takeComplaints() && wire::now() < until) wait({errors_.get(), POLLIN, 0});
    throw Unreachable(explainSilence());
  }

  void waitUntil(short event, const Wait& wait) {
    while (!wait({socket_.get(), event, 0})) {
      takeComplaints();
      if (wire::now() > deadline_)
        throw Unreachable("ssh gets no answer from " + launch_.destination);
    }
  }

  void write(std::string_view bytes, const Wait& wait) {
    while (!bytes.empty()) {
      waitUntil(POLLOUT, wait);
      const ssize_t sent =
          send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno != EAGAIN) fail(wait);
      bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
  }

  /// Passes over what the login scripts print, and reads no byte beyond the line.
  std::string lineWith(std::string_view mark, const Wait& wait) {
    constexpr std::size_t kMaxChatter = 1 << 20;
    std::string line;
    for (std::size_t count = 0; count < kMaxChatter; ++count) {
      waitUntil(POLLIN, wait);
      char letter = 0;
      if (read(socket_.get(), &letter, 1) != 1) fail(wait);
      if (letter != '\n')
        line += letter;
      else if (line.starts_with(mark))
        return line;
      else
        line.clear();
    }
    throw Error("the login on " + launch_.destination + " prints without end, and runs no command");
  }

  SshLaunch launch_;
  LinkListener listener_;
  std::optional<Bundle> bundle_;
  pid_t ssh_ = 0;
  posix::Descriptor socket_;
  posix::Descriptor errors_;
  std::string complaint_;
  std::uint64_t deadline_ = 0;
};

}  // namespace

std::unique_ptr<Dialer> makeSshDialer(SshLaunch launch, LinkListener listener) {
  return std::make_unique<SshDialer>(std::move(launch), std::move(listener));
}

}  // namespace bufscope
