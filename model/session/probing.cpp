#include "model/session/probing.h"

#include "capture/posix/spawn.h"
#include "model/remote/bundle.h"
#include "model/remote/remote_target.h"
#include "model/stream/frames.h"

namespace bufscope {
namespace {

std::optional<probe::Survey> readSurvey(int descriptor) try {
  FrameReader reader(
      [descriptor](void* into, std::size_t size) {
        return posix::readUpTo(descriptor, into, size);
      },
      "");
  const auto plain = wire::unpackFrame(reader.next().value_or(""));
  reader.next();  // Waits for the end.
  return plain ? std::optional(probe::decodeSurvey(*plain)) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<probe::Survey> surveyHere(bool refresh) {
  std::vector<std::string> command{findTarget(), "probe", "--stream"};
  if (refresh) command.emplace_back("--refresh");
  auto [ours, theirs] = posix::makePipe();
  const pid_t target = posix::spawn(command, {.descriptors = {{theirs.get(), STDOUT_FILENO}}});
  theirs.reset();
  auto survey = readSurvey(ours.get());
  posix::waitFor(target);
  return survey;
}

std::optional<probe::Survey> surveyBoard(const RemoteOptions& remote, bool refresh,
                                         const LinkListener& listener) {
  // The program is never run.
  RemoteTarget board(remote,
                     {.bits = link::kProbe | (refresh ? std::uint64_t{link::kRefresh} : 0U),
                      .arguments = {"serve", "--", "true"}},
                     listener);
  auto survey = readSurvey(board.stream());
  if (const std::string failure = board.finish(); !survey && !failure.empty()) throw Error(failure);
  return survey;
}

}  // namespace

probe::Survey surveyDevices(const RemoteOptions& remote, bool refresh,
                            const LinkListener& listener) {
  const auto survey = remote.isSet() ? surveyBoard(remote, refresh, listener) : surveyHere(refresh);
  if (!survey) throw Error("bufscope-target ended before the probe had finished");
  if (survey->devices.empty())
    throw Error(survey->problems.empty() ? "nothing to probe" : survey->problems.front());
  return *survey;
}

}  // namespace bufscope
