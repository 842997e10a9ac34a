#include "capture/probe/survey.h"

#include "capture/wire/clock.h"
#include "capture/wire/frame_codec.h"

namespace bufscope::probe {

bool Survey::hasMeasurements() const {
  for (const Device& device : devices)
    for (const wire::AliasExperiment& tried : device.result.aliasing)
      if (tried.sharing != wire::Sharing::Unknown) return true;
  return false;
}

// A Probe record for each device, and a Failure for each problem. A cached result has the time 0.
std::string encodeSurvey(const Survey& survey) {
  wire::FrameEncoder encoder;
  for (const Survey::Device& device : survey.devices)
    encoder.add(wire::ProbeRecord(device.result).at(device.isCached ? 0 : wire::now()));
  for (const std::string& problem : survey.problems)
    encoder.add({.kind = wire::Kind::Failure, .text = problem});
  return encoder.take();
}

Survey decodeSurvey(std::string_view frame) {
  Survey survey;
  wire::FrameDecoder decoder(frame);
  for (wire::Record record; decoder.next(record);) {
    if (record.kind == wire::Kind::Failure) survey.problems.emplace_back(record.text);
    if (auto result = wire::readProbeResult(record))
      survey.devices.push_back({std::move(*result), record.time == 0});
  }
  return survey;
}

}  // namespace bufscope::probe
