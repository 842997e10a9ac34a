#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/data/entities.h"
#include "model/data/finding.h"
#include "model/data/stack.h"

// How values are put into words, alike in findings, reports and the window.
namespace bufscope {

std::string_view nameOf(Severity severity);
std::string_view nameOf(Evidence evidence);
std::string_view nameOf(BufferKind kind);
std::string_view nameOf(Verdict verdict);

/// "64 KiB", "1.5 MiB".
std::string bytesText(std::uint64_t bytes);
/// "850 ns", "4.2 ms", "1.50 s".
std::string durationText(Time nanoseconds);
/// "64 MiB in 12 ms", or "about 64 MiB in 12 ms" where they were not all timed.
std::string copiesText(const ZeroCopy& copies);
/// "18,204".
std::string countText(std::uint64_t count);
/// "1 error", "2 errors".
std::string counted(std::uint64_t count, std::string_view noun);
/// Only ASCII letters change.
std::string inLowerCase(std::string text);
/// "a", "a and b", "a, b and c".
std::string listText(const std::vector<std::string>& items);
/// "CL_INVALID_VALUE", or "error -1234".
std::string statusText(std::int64_t status);
/// "SIGSEGV".
std::string signalText(int signal);
/// Empty for Grain::None.
std::string_view nameOf(Grain grain);
/// "buffer", or "coarse-grained SVM" and its like.
std::string kindText(const BufferInfo& buffer);
/// "queue 1 (queue)" would tell nothing more.
bool hasTellingName(const QueueInfo& queue);
/// "queue 2", or "queue 2 (upload)".
std::string queueText(const QueueInfo& queue);
/// The names of cl_mem_flags, without their prefix. Vendors' bits are given by number.
std::vector<std::string> flagNames(std::uint64_t flags);

/// The last part of a path.
std::string_view baseName(std::string_view path);
/// "camera.c:88", or "libfoo.so+0x1a2b" without debug information.
std::string placeText(const Frame& frame);

}  // namespace bufscope
