#include "model/track/observer.h"

namespace bufscope {

void Observers::add(Subscriber subscriber, Events events) {
  for (std::size_t event = 0; event < kEventCount; ++event)
    if (events[event]) subscribers_[event].push_back(subscriber);
}

}  // namespace bufscope
