#include "capture/agent/checks/snapshots/simulated_sites.h"

#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/storage.h"
#include "capture/wire/chunk_hash.h"

namespace bufscope::agent {
namespace {

std::uint64_t shapeOf(const KernelBindings& kernel, const wire::WorkSizes& sizes) {
  std::vector<std::uint64_t> words{kernel.build};
  for (const auto& extent : {sizes.offset, sizes.global, sizes.group})
    words.insert(words.end(), extent.begin(), extent.end());
  for (const KernelArgument& bound : kernel.arguments) {
    const View* view =
        bound.declared != wire::ArgumentUse::NotMemory ? findView(bound.value) : nullptr;
    words.push_back(bound.pointer != 0 ? sharedAllocationAt(bound.pointer).end - bound.pointer
                    : view != nullptr  ? view->rows.bytes()
                                       : 0);
  }
  for (const ArgumentValue& value : kernel.values) words.push_back(value.size);
  return XXH3_64bits(words.data(), words.size() * sizeof(std::uint64_t));
}

}  // namespace

void SimulatedSites::Candidate::take() const {
  if (choice != Choice::Simulate) return;
  ++site->launches;
  site->shapes.insert(shape);
  site->mostItems = std::max(site->mostItems, items);
}

SimulatedSites::Candidate SimulatedSites::consider(std::uint32_t stack,
                                                   const KernelBindings& kernel,
                                                   const wire::WorkSizes& sizes) {
  constexpr std::uint32_t kFirstLaunches = 2;
  constexpr std::size_t kMostShapes = 64;
  Site& site = sites_[{stack, kernel.name}];
  Candidate launch{Choice::Simulate, &site, shapeOf(kernel, sizes),
                   sizes.global[0] * sizes.global[1] * sizes.global[2]};
  if (site.launches < kFirstLaunches) return launch;
  // Past that many, one that is much the largest so far is still worth it.
  if (site.shapes.contains(launch.shape))
    launch.choice = Choice::Seen;
  else if (site.shapes.size() >= kMostShapes && launch.items <= site.mostItems + site.mostItems / 8)
    launch.choice = Choice::ManySizes;
  return launch;
}

}  // namespace bufscope::agent
