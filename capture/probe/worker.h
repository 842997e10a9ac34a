#pragma once

#include <string>
#include <string_view>
#include <vector>

// The process that meets the driver: bufscope-target, started again with kWorkerCommand.
namespace bufscope::probe {

inline constexpr std::string_view kWorkerCommand = "probe-worker";
/// Where it writes an Answer once the device is ready, one for each configuration, and one for
/// behaviour.
inline constexpr int kAnswerDescriptor = 3;
/// Its exit status if the device is not there, or cannot run the kernels.
inline constexpr int kUnusableStatus = 93;

/// As the first argument, it has the worker list devices instead. Each entry is the three parts of
/// a DeviceName, each ended by NUL. With no device it names an empty platform, and with no platform
/// either it says that a library was opened.
inline constexpr std::string_view kListArgument = "list";

/// `arguments` are the index of the first configuration and the three parts of the DeviceName, or
/// else kListArgument; and then the libraries that the program had loaded.
[[noreturn]] void runWorker(const std::vector<std::string>& arguments);

}  // namespace bufscope::probe
