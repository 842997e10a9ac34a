#include "model/rules/holding_events.h"

#include <algorithm>
#include <map>

namespace bufscope {

void explainHoldingEvents(Explanation& text, const Object& released, const Process& process,
                          const StackCatalog& stacks) {
  if (released.type != ObjectType::Memory) return;
  const auto& memory = static_cast<const Memory&>(released);
  std::map<std::uint32_t, std::vector<Moment>> bySite;
  process.objects.forEach(ObjectType::Event, [&](const Object& event) {
    const auto& memories = static_cast<const Event&>(event).memories;
    if (std::ranges::find(memories, &memory, &MemoryPtr::get) != memories.end())
      bySite[stacks.siteOf(event.created.stack)].push_back(event.created);
  });
  const auto most =
      std::ranges::max_element(bySite, {}, [](auto& site) { return site.second.size(); });
  // One unreleased event is only a leak in the making if the driver was seen to count it.
  const bool driverCounts = memory.driverCount > 1 && memory.info.destroyed == kOpenEnd;
  if (most == bySite.end() || (most->second.size() < 2 && !driverCounts)) return;

  const Moment leak = std::ranges::min(most->second, {}, &Moment::call);
  const std::string place = stacks.place(leak.stack);
  text.message += fmt::format(
      " If its count looked too high, the cause is {} from {}: {} each holds the buffer ({}). "
      "Extra "
      "releases only hide that leak, and will crash on other drivers.",
      counted(most->second.size(), "unreleased event"), place,
      driverCounts ? "on this driver" : "on some drivers", bytesText(memory.info.bytes));
  text.fix = fmt::format(
      "Remove the extra releases, and call clReleaseEvent on each event from {}.", place);
  text.related.push_back({"the events that hold it are created here", leak});
}

}  // namespace bufscope
