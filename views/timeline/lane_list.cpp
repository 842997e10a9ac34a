#include "views/timeline/lane_list.h"

#include <algorithm>

#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {

int LaneList::pinnedHeight(int room) const {
  int height = 0;
  for (std::size_t i = 0; i < arrangement_.pinnedLanes && layout().lanes()[i].bottom() <= room; ++i)
    height = layout().lanes()[i].bottom();
  return height;
}

QString LaneList::orderText() const {
  const std::size_t count = overview_->buffers.size();
  if (count < 2) return {};
  const std::string buffers = choices_.filter.isEmpty() ? counted(count, "buffer")
                                                        : countText(arrangement_.matchingBuffers) +
                                                              " of " + countText(count);
  return toQt(buffers + " by " + kLaneOrderNames.at(number(order_)));
}

void LaneList::rearrange() {
  isArranging_ = true;
  query_.post([this, overview = document_.overview(), asked = choices_](
                  std::shared_ptr<Session>&, const std::stop_token&) -> QueryRunner::Delivery {
    LaneChoices choices = asked;
    const auto made = std::make_shared<Arrangement>(arrangeLanes(*overview, choices));
    return [this, overview, choices, made] {
      // Any later choice would have outdated this job.
      choices_ = choices;
      isArranging_ = false;
      std::swap(arrangement_, *made);
      emit changed(made->layout, std::exchange(overview_, overview) != overview);
    };
  });
}

void LaneList::forgetSession() {
  query_.cancel();
  isArranging_ = false;
  choices_ = {};
  arrangement_ = {};
  overview_ = std::make_shared<const Overview>();
}

void LaneList::takeOverview() {
  const Overview& overview = *document_.overview();
  // A session that was derived afresh may have fewer lanes than the choices name.
  if (choices_.order->size() > overview.buffers.size()) choices_ = {};
  const auto gone = [&overview](LaneId id) {
    return (id.kind == LaneKind::Buffer && id.index >= overview.buffers.size()) ||
           (id.kind == LaneKind::Thread && id.index >= overview.threads.size()) ||
           (id.kind == LaneKind::Queue && id.index >= overview.queues.size());
  };
  std::erase_if(choices_.pinned, gone);
  if (choices_.revealed && gone(*choices_.revealed)) choices_.revealed.reset();
  if (overview.summary.finished) choices_.toSortBy = order_;
  choices_.filter = document_.filter();
  rearrange();
}

void LaneList::takeFilter() {
  choices_.filter = document_.filter();
  choices_.revealed.reset();
  rearrange();
}

void LaneList::sortBy(LaneOrder order) {
  order_ = order;
  choices_.toSortBy = order;
  rearrange();
}

void LaneList::setOpen(LaneId id, bool open) {
  choices_.open[id] = open;
  rearrange();
}

void LaneList::setBuffersOpen(bool open) {
  choices_.open.clear();
  choices_.buffersOpen = open;
  rearrange();
}

void LaneList::togglePinned(LaneId id) {
  const Lane* lane = layout().find(id);
  if (!lane || id.kind == LaneKind::NoBuffers) return;
  choices_.open[id] = lane->open;
  if (std::erase(choices_.pinned, id) == 0) choices_.pinned.push_back(id);
  rearrange();
}

void LaneList::toggleEvents(LaneId id) {
  const Lane* lane = layout().find(id);
  const Overview& overview = *overview_;
  if (!lane || !overview.withEvents.contains(ownerOf(overview, id).buffer)) return;
  if (lane->open && lane->showsEvents)
    choices_.showingEvents.erase(id);
  else
    choices_.showingEvents.insert(id);
  setOpen(id, true);
}

void LaneList::revealLane(LaneId id) {
  if (const Lane* lane = layout().find(id); lane != nullptr && lane->open && !isArranging_) return;
  choices_.toReveal = id;
  rearrange();
}

}  // namespace bufscope
