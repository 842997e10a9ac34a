#include "capture/target/collector.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <sys/wait.h>
#include <csignal>
#include <cstring>

#include "capture/wire/clock.h"
#include "capture/wire/handshake.h"
#include "capture/wire/ring.h"

namespace bufscope::target {

using posix::Descriptor;
using wire::Field;
using wire::Kind;

namespace {

/// How long writers must have waited behind an unfinished record before it counts as abandoned.
constexpr std::uint64_t kStallTimeout = 5 * wire::kSecond;

Descriptor watchForExit([[maybe_unused]] pid_t pid) {
#ifdef SYS_pidfd_open
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
#else
  return Descriptor();
#endif
}

Descriptor listenAt(const std::string& name) {
  Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const wire::ChannelAddress address(name);
  const bool listens = listener && bind(listener.get(), address.get(), address.size) == 0 &&
                       listen(listener.get(), SOMAXCONN) == 0;
  return listens ? std::move(listener) : Descriptor();
}

bool sendWelcome(int connection, std::uint32_t process, int memory) {
  wire::WelcomeMessage message;
  message.welcome.process = process;
  cmsghdr* attached = CMSG_FIRSTHDR(&message.header);
  attached->cmsg_level = SOL_SOCKET;
  attached->cmsg_type = SCM_RIGHTS;
  attached->cmsg_len = CMSG_LEN(sizeof memory);
  std::memcpy(CMSG_DATA(attached), &memory, sizeof memory);
  return sendmsg(connection, &message.header, MSG_NOSIGNAL) > 0;
}

}  // namespace

struct Collector::Process {
  Process(std::uint32_t number, pid_t systemId, wire::Ring* mapped)
      : id(number), pid(systemId), exitWatch(watchForExit(pid)), ring(mapped), reader(*mapped) {}
  Process(const Process&) = delete;
  ~Process() {
    ring->closed = true;
    munmap(ring, sizeof *ring);
  }

  bool hasEnded() const {
    pollfd watch{exitWatch.get(), POLLIN, 0};
    return exitWatch ? poll(&watch, 1, 0) > 0 : kill(pid, 0) != 0 && errno == ESRCH;
  }

  /// Known only of the program itself.
  bool hasExited() const {
    siginfo_t ending{};
    return waitid(P_PID, pid, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ending.si_code == CLD_EXITED;
  }

  std::uint32_t id;
  pid_t pid;
  Descriptor exitWatch;
  wire::Ring* ring;
  wire::RingReader reader;
  probe::DriverSetup setup;
  std::uint64_t written = 0;
  std::uint32_t waitsSeen = 0;
  std::uint64_t lastLook = 0;
  std::uint64_t blockedFor = 0;
};

Collector::Collector(StreamWriter& stream, Probing& probing)
    : stream_(stream),
      probing_(probing),
      name_("bufscope-" + posix::randomHex(16)),
      secret_(posix::randomHex(wire::kSecretSize)),
      listener_(listenAt(name_)) {
  if (!listener_) posix::throwErrno("cannot open a local socket for the agent");
  listenAtPath();
}

void Collector::listenAtPath() try {
  const std::string path = folder_.emplace().path() / "socket";
  if (path.size() < sizeof sockaddr_un::sun_path && path.find('\n') == path.npos)
    pathListener_ = listenAt(path);
  if (pathListener_) path_ = path;
} catch (const std::system_error&) {
  path_.clear();  // A board may have nowhere to write, and few programs need it.
}

Collector::~Collector() = default;

void Collector::accept(int listener) {
  const Descriptor connection(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!connection || getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return;
  // The program may use sudo, or drop root.
  if (peer.uid != geteuid() && peer.uid != 0 && geteuid() != 0) return;

  wire::Hello hello;
  pollfd waiting{connection.get(), POLLIN, 0};
  constexpr int kHelloMilliseconds = 5000;
  if (poll(&waiting, 1, kHelloMilliseconds) <= 0 ||
      recv(connection.get(), &hello, sizeof hello, MSG_DONTWAIT) != sizeof hello ||
      hello.version != wire::kRingVersion ||
      std::string_view(hello.secret.data(), hello.secret.size()) != secret_)
    return;

  drain();  // What a parent did before it forked comes before its child.
  const std::uint32_t id = ++processCount_;
  hello.executable.back() = '\0';
  stream_.add(Kind::ProcessStart, id, {{Field::Id, peer.pid}, {Field::Parent, hello.forkedFrom}},
              hello.executable.data());
  activity_.loaded = true;

  const Descriptor memory(memfd_create("bufscope-ring", MFD_CLOEXEC));
  void* mapped =
      memory && ftruncate(memory.get(), sizeof(wire::Ring)) == 0
          ? mmap(nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0)
          : MAP_FAILED;
  if (mapped == MAP_FAILED) {
    activity_.ringError = errno;
    stream_.add(Kind::Unseen, id, {},
                std::string("A process went unrecorded for lack of shared memory: ") +
                    std::strerror(activity_.ringError) + ".");
    return;
  }
  processes_.emplace_back(id, peer.pid, static_cast<wire::Ring*>(mapped));
  // Now, while it waits for its ring and cannot have ended or unloaded its driver.
  if (probing_.isOn()) processes_.back().setup = probe::driverSetupOf(peer.pid, peer.uid);
  sendWelcome(connection.get(), id, memory.get());
}

std::uint64_t Collector::drain(Process& process) {
  const std::uint64_t start = process.reader.position();
  wire::Record record{.process = process.id};
  // Bounded, so that one busy process does not keep the others waiting.
  const std::uint64_t end = std::min(process.written, start + wire::Ring::kCapacity);
  while (process.reader.position() < end && process.reader.next(record)) {
    activity_.called |= record.kind == Kind::CallBegin;
    stream_.add(record);
    if (record.kind == Kind::Device) probing_.noteDevice(record, process.setup);
  }
  process.reader.release();
  activity_.sightings |= process.ring->sightings;
  return process.reader.position() - start;
}

// A thread that jumps out of a signal handler in mid-record would block all the others for ever.
// Time counts only while they are seen waiting, so that a debugger's pause does not.
void Collector::passOverAbandonedRecord(Process& process) {
  const std::uint64_t now = wire::now();
  const std::uint64_t elapsed = now - std::exchange(process.lastLook, now);
  const std::uint32_t waits = process.ring->waits;
  if (std::exchange(process.waitsSeen, waits) != waits)
    process.blockedFor += std::min(elapsed, 100 * wire::kMillisecond);
  if (process.blockedFor >= kStallTimeout && process.reader.skipUnfinished())
    stream_.add(Kind::Loss, process.id, {{Field::Count, 1}});
}

void Collector::noteWhatIsThere() {
  for (Process& process : processes_) process.written = process.ring->reserved;
}

void Collector::drain() {
  noteWhatIsThere();
  drainWhatWasThere();
}

std::uint64_t Collector::drainWhatWasThere() {
  std::uint64_t most = 0;
  for (Process& process : processes_) {
    const std::uint64_t taken = drain(process);
    most = std::max(most, taken);
    if (taken == 0)
      passOverAbandonedRecord(process);
    else
      process.blockedFor = 0;
  }
  return most;
}

void Collector::retireEnded() {
  processes_.remove_if([this](Process& process) {
    if (!process.hasEnded()) return false;
    // A record cut off by death is no loss: its call had not been forwarded, or had not returned.
    process.written = UINT64_MAX;
    do drain(process);
    while (process.reader.skipUnfinished());
    stream_.add(Kind::ProcessEnd, process.id,
                {{Field::Flags, process.hasExited() ? wire::kExited : 0}});
    return true;
  });
}

void Collector::close() {
  listener_.reset();
  pathListener_.reset();
  folder_.reset();
  retireEnded();
  drain();
  processes_.clear();
}

std::vector<pid_t> Collector::runningProcesses() const {
  std::vector<pid_t> pids;
  pids.reserve(processes_.size());
  for (const Process& process : processes_) pids.push_back(process.pid);
  return pids;
}

}  // namespace bufscope::target
