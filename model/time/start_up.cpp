#include "model/time/start_up.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace bufscope {

std::string StartUp::Cost::name() const {
  if (!isBuild) return kernel.empty() ? "all kernels of a program" : "kernel '" + kernel + "'";
  if (kernel.empty()) return "a build";
  return fmt::format("the build of '{}'{}", kernel,
                     kernels > 1 ? fmt::format(" and {} more", kernels - 1) : "");
}

void StartUp::add(const Call& call) {
  using wire::Api;
  if (over_ || call.isCallback || call.status != 0) return;
  if (!std::exchange(begun_, true)) begin_ = end_ = call.time;
  if (call.api == Api::clBuildProgram || call.api == Api::clCompileProgram ||
      call.api == Api::clLinkProgram) {
    addBuild(call);
  } else if (call.api == Api::clCreateKernel || call.api == Api::clCreateKernelsInProgram) {
    addKernel(call);
  } else if (call.action() == wire::Action::Launch) {
    if (!std::exchange(launched_, true)) end_ = std::max(end_, call.time);
    over_ = call.time - end_ > std::max(kShortestLull, duration());
  }
  over_ |= costs_.size() == kMaxCosts;
}

void StartUp::extend(const Call& call) {
  end_ = std::max(end_, call.end);
  launched_ = false;
}

void StartUp::addBuild(const Call& call) {
  if (const auto program = call.inputs().find(wire::Field::Program))
    builds_[*program] = costs_.size();
  costs_.push_back(
      {.at = call, .duration = call.end - call.time, .isBuild = true, .options = call.text});
  if (!launched_) extend(call);
}

void StartUp::addKernel(const Call& call) {
  const auto found = builds_.find(call.inputs().get(wire::Field::Program));
  Cost* build = found != builds_.end() ? &costs_[found->second] : nullptr;
  const bool isNew = known_.emplace(call.text, build != nullptr ? build->options : "").second;
  // What is made again once the work has begun is a cost of that work.
  if (!isNew && launched_) return;
  if (build != nullptr && build->kernels++ == 0) build->kernel = call.text;
  costs_.push_back({.at = call, .duration = call.end - call.time, .kernel = call.text});
  extend(call);
}

std::vector<StartUp::Cost> StartUp::ranked() const {
  std::vector<Cost> costs;
  std::ranges::copy_if(costs_, std::back_inserter(costs),
                       [this](const Cost& cost) { return cost.at.time + cost.duration <= end_; });
  std::ranges::stable_sort(costs, std::greater(), &Cost::duration);
  return costs;
}

}  // namespace bufscope
