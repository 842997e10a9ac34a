#include "tests/model/timed_script.h"

#include <algorithm>

namespace bufscope::test {

using wire::Api;
using wire::Field;
using wire::Kind;

namespace {

constexpr std::uint64_t kDevice = 8;
constexpr std::uint64_t kWindow = 0x7000;

}  // namespace

TimedScript::TimedScript(Observer* observer, Observer* another) : Script(observer, another) {
  record(Kind::Device, {{Field::Device, kDevice}});
}

TimedScript::Lane TimedScript::lane() {
  const std::uint64_t handle = newHandle();
  call(Api::clCreateCommandQueue, {{Field::Device, kDevice}}, {{Field::Queue, handle}});
  return {handle};
}

std::uint64_t TimedScript::program(Time build, const std::string& options) {
  const std::uint64_t handle = newHandle();
  call(Api::clCreateProgramWithSource, {}, {{Field::Program, handle}});
  text = options;
  begin(Api::clBuildProgram, {{Field::Program, handle}});
  pass(build);
  end();
  return handle;
}

std::uint64_t TimedScript::kernel(const std::string& name, Time creation, std::uint64_t program) {
  const std::uint64_t handle = newHandle();
  text = name;
  begin(Api::clCreateKernel, {{Field::Program, program}});
  pass(creation);
  end({{Field::Kernel, handle}});
  text = name;
  record(Kind::Kernel, {{Field::Kernel, handle}});
  return handle;
}

void TimedScript::enqueue(Lane& lane, Api api, Fields inputs, Time duration, Blocks blocks) {
  inputs.insert(inputs.begin(),
                {{Field::Queue, lane.queue}, {Field::Blocking, blocks == Blocks::Yes}});
  begin(api, inputs);
  const std::uint64_t start = std::max(clock(), lane.busyUntil);
  running_.push_back({++commands_, clock(), start, lane.busyUntil = start + duration});
  if (blocks != Blocks::No) passUntil(lane.busyUntil);
  end({{Field::Command, commands_}, {Field::Pointer, kWindow}});
  if (blocks == Blocks::Yes) tellTimes();
}

void TimedScript::launch(Lane& lane, std::uint64_t kernel, std::uint64_t buffer, Time duration) {
  call(Api::clSetKernelArg, {{Field::Kernel, kernel}, {Field::Index, 0}, {Field::Value, buffer}});
  enqueue(lane, Api::clEnqueueNDRangeKernel, {{Field::Kernel, kernel}, {Field::WorkSize, 64}},
          duration, Blocks::No);
}

void TimedScript::read(Lane& lane, std::uint64_t buffer, Time duration, Blocks blocks) {
  enqueue(lane, Api::clEnqueueReadBuffer,
          {{Field::Source, buffer}, {Field::Size, 64}, {Field::Pointer, 0x9000}}, duration, blocks);
}

void TimedScript::mapAndUnmap(Lane& lane, std::uint64_t buffer, Time duration) {
  enqueue(lane, Api::clEnqueueMapBuffer,
          {{Field::Memory, buffer}, {Field::Flags, CL_MAP_READ}, {Field::Size, 64}}, duration,
          Blocks::Yes);
  enqueue(lane, Api::clEnqueueUnmapMemObject, {{Field::Memory, buffer}, {Field::Pointer, kWindow}},
          0, Blocks::No);
}

void TimedScript::drain(Lane& lane) {
  begin(Api::clFinish, {{Field::Queue, lane.queue}});
  passUntil(lane.busyUntil);
  end();
  tellTimes();
}

void TimedScript::passUntil(std::uint64_t time) {
  if (time > clock()) pass(static_cast<Time>(time - clock()));
}

void TimedScript::tellTimes() {
  const std::uint64_t now = clock();
  for (const Running& each : std::exchange(running_, {})) {
    if (each.end > now)
      running_.push_back(each);
    else if (!givesTimes)
      record(Kind::Timing, {{Field::Command, each.id}});
    else
      record(Kind::Timing, {{Field::Command, each.id},
                            {Field::DeviceQueued, each.queued},
                            {Field::DeviceDelay, each.start - each.queued},
                            {Field::DeviceDuration, each.end - each.start}});
  }
}

std::vector<Finding> TimedScript::notesOf(std::string_view rule) const {
  std::vector<Finding> found = notes;
  std::erase_if(found, [rule](const Finding& note) { return note.rule != rule; });
  return found;
}

}  // namespace bufscope::test
