#include "capture/agent/record/channel.h"

#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "capture/agent/base/locks.h"
#include "capture/agent/record/record_builder.h"
#include "capture/wire/facts.h"
#include "capture/wire/handshake.h"

namespace bufscope::agent {
namespace {

enum class Setting { Unread, Off, On };

constinit std::atomic<Setting> setting = Setting::Unread;
/// A copy, since the program may change its environment.
constinit std::array<char, 160> channelVariable{};
constinit std::array<char, sizeof sockaddr_un::sun_path> channelPath{};
constinit std::atomic<wire::Ring*> ring = nullptr;
constinit bool triedToConnect = false;
constinit std::uint32_t process = 0;

std::pair<std::string_view, std::string_view> nameAndSecret() {
  const std::string_view both = channelVariable.data();
  const std::size_t colon = both.find(':');
  return {both.substr(0, colon), both.substr(colon + 1)};
}

/// -1 with errno set if it fails.
int dialAt(std::string_view name, int flags) {
  const int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);
  if (connection < 0) return -1;
  const wire::ChannelAddress address(name);
  if (TEMP_FAILURE_RETRY(connect(connection, address.get(), address.size)) == 0) return connection;
  const int cause = errno;
  close(connection);
  errno = cause;
  return -1;
}

int dial(int flags) {
  const int connection = dialAt(nameAndSecret().first, flags);
  if (connection >= 0 || errno != ECONNREFUSED || channelPath[0] != '/') return connection;
  return dialAt(channelPath.data(), flags);
}

wire::Ring* askForRing(int connection) {
  wire::Hello hello;
  hello.forkedFrom = process;
  nameAndSecret().second.copy(hello.secret.data(), hello.secret.size());
  if (readlink("/proc/self/exe", hello.executable.data(), hello.executable.size() - 1) < 0)
    hello.executable = {};
  if (TEMP_FAILURE_RETRY(send(connection, &hello, sizeof hello, MSG_NOSIGNAL)) < 0) return nullptr;

  wire::WelcomeMessage message;
  if (TEMP_FAILURE_RETRY(recvmsg(connection, &message.header, MSG_CMSG_CLOEXEC)) <= 0)
    return nullptr;
  const cmsghdr* attached = CMSG_FIRSTHDR(&message.header);
  if (attached == nullptr || attached->cmsg_type != SCM_RIGHTS) return nullptr;
  int memory = -1;
  std::memcpy(&memory, CMSG_DATA(attached), sizeof memory);
  void* mapped = mmap(nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
  close(memory);
  process = message.welcome.process;
  return mapped != MAP_FAILED ? static_cast<wire::Ring*>(mapped) : nullptr;
}

bool recorderIsGone() {
  const int connection = dial(SOCK_NONBLOCK);
  if (connection >= 0) close(connection);
  return connection < 0 && (errno == ECONNREFUSED || errno == ENOENT);
}

[[gnu::noinline]] bool waitForRoom(wire::Ring& full, unsigned round) {
  const SyscallScope syscalls;
  const timespec pause{0, 200'000};
  nanosleep(&pause, nullptr);
  if (round % 256 == 0 && recorderIsGone()) full.closed = true;
  return !full.closed;
}

}  // namespace

bool isEnabled() {
  if (setting.load(std::memory_order_acquire) == Setting::Unread) {
    const std::lock_guard lock(channelMutex);
    const char* value = std::getenv(wire::kChannelVariable);
    if (setting == Setting::Unread && value != nullptr)
      std::strncpy(channelVariable.data(), value, channelVariable.size() - 1);
    const char* path = std::getenv(wire::kChannelPathVariable);
    if (setting == Setting::Unread && path != nullptr)
      std::strncpy(channelPath.data(), path, channelPath.size() - 1);
    setting = channelVariable[0] != '\0' ? Setting::On : Setting::Off;
  }
  return setting.load(std::memory_order_relaxed) == Setting::On;
}

void connectOnce() {
  const SyscallScope syscalls;
  const std::lock_guard lock(channelMutex);
  if (std::exchange(triedToConnect, true)) return;
  const int connection = dial(0);
  if (connection < 0) return;
  ring = askForRing(connection);
  close(connection);
}

bool isConnected() { return ring != nullptr; }

void disconnectInChild() {
  if (wire::Ring* parents = ring.exchange(nullptr)) munmap(parents, sizeof *parents);
  triedToConnect = false;
  ++currentEpoch;
}

void emit(const wire::Record& record) {
  wire::Ring* current = ring.load(std::memory_order_acquire);
  if (current == nullptr || current->closed.load(std::memory_order_relaxed)) return;
  unsigned round = 0;
  wire::append(*current, record, [&] { return waitForRoom(*current, ++round); });
}

void noteSighting(wire::Sighting sighting) {
  if (wire::Ring* current = ring) current->sightings |= sighting;
}

void noteUnjudged(wire::Limit limit) {
  RecordBuilder record;
  record.add(wire::Field::Type, wire::FactKind::Unjudged);
  record.add(wire::Field::Index, limit);
  record.emit(wire::Kind::Fact);
}

void reportUnseenCalls(const char* why) {
  static constinit std::atomic<const char*> said = nullptr;
  if (!isEnabled() || said.exchange(why) == why) return;
  connectOnce();
  RecordBuilder record;
  record.setText(why);
  record.emit(wire::Kind::Unseen);
}

}  // namespace bufscope::agent
