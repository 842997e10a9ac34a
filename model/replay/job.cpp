#include "model/replay/job.h"

#include <sys/socket.h>
#include <algorithm>

#include "capture/posix/files.h"
#include "capture/wire/encoding.h"
#include "model/data/wording.h"

namespace bufscope {

std::string ReplayJob::inputFile(std::size_t allocation) {
  return "input-" + std::to_string(allocation) + ".bin";
}

std::string ReplayJob::resultFile(std::size_t memory) {
  return "result-" + std::to_string(memory) + ".bin";
}

bool ReplayJob::isAlone(std::size_t memory) const {
  return std::ranges::count(places, places[memory].allocation, &Place::allocation) == 1;
}

ImageShape imageShapeOf(const wire::KeptMemory& image) {
  enum : std::uint32_t { k2d = 0x10F1, k3d, k2dArray, k1d, k1dArray, k1dBuffer };
  const auto [width, second, third] = image.extent;
  const std::uint32_t type = image.imageType;
  return {width, type <= k2dArray ? second : 0, type == k3d ? third : 0,
          type == k2dArray   ? third
          : type == k1dArray ? second
                             : 0,
          type == k1dBuffer};
}

std::string encode(const ReplayJob& job) {
  std::string out;
  appendText(out, encode(job.launch));
  appendNumber(out, job.units.size());
  for (const ReplayJob::Unit& unit : job.units) {
    appendText(out, unit.file);
    appendText(out, unit.options);
    appendNumber(out, unit.isIl);
  }
  appendNumber(out, job.allocations.size());
  for (const ReplayJob::Allocation& allocation : job.allocations) {
    appendNumber(out, allocation.size);
    appendNumber(out, allocation.isSvm);
  }
  for (const ReplayJob::Place& place : job.places) {
    appendNumber(out, place.allocation);
    appendNumber(out, place.offset);
  }
  return out;
}

std::optional<ReplayJob> decodeReplayJob(std::string_view bytes) {
  wire::ByteReader in(bytes);
  auto launch = wire::decodeKeptLaunch(readText(in));
  if (!launch) return std::nullopt;
  ReplayJob job{std::move(*launch)};
  for (std::uint64_t left = in.varint(); left > 0 && !in.failed(); --left)
    job.units.push_back({std::string(readText(in)), std::string(readText(in)), in.varint() != 0});
  for (std::uint64_t left = in.varint(); left > 0 && !in.failed(); --left)
    job.allocations.push_back({in.varint(), in.varint() != 0});
  while (job.places.size() < job.launch.memories.size())
    job.places.push_back({static_cast<std::uint32_t>(in.varint()), in.varint()});
  return in.failed() ? std::nullopt : std::optional(std::move(job));
}

bool sendMessage(int socket, std::string_view message) {
  const auto size = static_cast<std::uint32_t>(message.size());
  const std::string all =
      std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  for (std::string_view rest = all; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

void sendAnswer(Outcome outcome, const std::string& text) {
  sendMessage(kHelperSocket, static_cast<char>(outcome) + text);
}

void serveRequests(const std::string& greeting,
                   const std::function<std::string(const std::string&)>& handle) {
  sendAnswer(Outcome::Done, greeting);
  while (const auto request = receiveMessage(kHelperSocket)) {
    try {
      sendAnswer(Outcome::Done, handle(*request));
    } catch (const std::runtime_error& failure) {
      sendAnswer(Outcome::Failed, failure.what());
    }
  }
}

std::string helperEndText(int status) {
  constexpr int kSignalBase = 128;
  return status > kSignalBase ? signalText(status - kSignalBase)
                              : "status " + std::to_string(status);
}

std::optional<std::string> receiveMessage(int socket) {
  constexpr std::uint32_t kLongest = 256 << 20;
  std::uint32_t size = 0;
  if (posix::readUpTo(socket, &size, sizeof size) != sizeof size || size > kLongest)
    return std::nullopt;
  std::string message(size, '\0');
  return posix::readUpTo(socket, message.data(), size) == size ? std::optional(message)
                                                               : std::nullopt;
}

}  // namespace bufscope
