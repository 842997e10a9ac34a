#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// How a process gets its ring. At its first OpenCL call the agent connects to an abstract Unix
// socket, sends a Hello, receives a Welcome with the ring's descriptor, maps it and closes both.
// So the program is left with no descriptor of ours, and a crash leaves no file behind.
namespace bufscope::wire {

/// "NAME:SECRET". Any user can list socket names, but not read another's environment.
inline constexpr const char* kChannelVariable = "BUFSCOPE_CHANNEL";
/// The same socket in the file system, if there is one, for a process in another network namespace.
inline constexpr const char* kChannelPathVariable = "BUFSCOPE_CHANNEL_PATH";
/// How to bring the agent into a program that is started with an environment of its own. Each line
/// is a VariableEdit and "NAME=value".
inline constexpr const char* kInheritVariable = "BUFSCOPE_INHERIT";
enum class VariableEdit : char { Set = '=', PutFirst = '<', PutLast = '>', AddWord = '+' };
/// Checks::budget, or "thorough", or empty.
inline constexpr const char* kBudgetVariable = "BUFSCOPE_BUDGET";
/// "always" or "never". Otherwise the agent turns profiling on wherever that is known to be safe.
inline constexpr const char* kDeviceTimesVariable = "BUFSCOPE_DEVICE_TIMES";
/// What earlier probes have found: each device's deviceTag(), after a '+' if profiling serialises
/// its commands and a '-' if it does not.
inline constexpr const char* kSerialisingVariable = "BUFSCOPE_SERIALISING";
/// One of kCheckLevelNames.
inline constexpr const char* kCheckVariable = "BUFSCOPE_CHECK";
/// "noncoherent", or empty.
inline constexpr const char* kEmulateVariable = "BUFSCOPE_EMULATE";
/// Checks::snapshots and Checks::snapshotLimit, with a space between.
inline constexpr const char* kSnapshotsVariable = "BUFSCOPE_SNAPSHOTS";
/// The library that the drop-in libOpenCL.so.1 stands in front of.
inline constexpr const char* kRealLibraryVariable = "BUFSCOPE_OPENCL_LIBRARY";

/// Of the text of a Kind::Device record.
inline std::string deviceTag(std::string_view names) {
  return std::to_string(std::hash<std::string_view>()(names)) + ";";
}

inline constexpr std::size_t kSecretSize = 32;
/// Changes with the layout of the ring or the handshake.
inline constexpr std::uint32_t kRingVersion = 1;

struct Hello {
  std::uint32_t version = kRingVersion;
  std::uint32_t forkedFrom = 0;  ///< The Welcome::process of the parent, if it had one.
  std::array<char, kSecretSize> secret{};
  std::array<char, 1024> executable{};
};

struct Welcome {
  std::uint32_t process = 0;
};

/// A Welcome and the descriptor that travels with it.
struct WelcomeMessage {
  WelcomeMessage() {
    header.msg_iov = &payload;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  WelcomeMessage(const WelcomeMessage&) = delete;

  Welcome welcome;
  iovec payload{&welcome, sizeof welcome};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

struct ChannelAddress {
  /// A name that is no absolute path is an abstract one.
  explicit ChannelAddress(std::string_view name) {
    name = name.substr(0, sizeof address.sun_path - 1);
    address.sun_family = AF_UNIX;
    std::copy(name.begin(), name.end(), address.sun_path + (name.starts_with('/') ? 0 : 1));
    size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name.size());
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{};
  socklen_t size = 0;
};

}  // namespace bufscope::wire
