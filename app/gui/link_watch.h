#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "model/session/recording.h"

namespace bufscope {

/// Keeps what a link to a board last said. The link has a thread of its own, and may speak before
/// there is a window.
class LinkWatch {
 public:
  /// Adds itself to the options' listener. Null for a run on this machine.
  static std::shared_ptr<LinkWatch> attachTo(RecordOptions& options) {
    if (!options.remote.isSet()) return nullptr;
    auto watch = std::make_shared<LinkWatch>();
    options.onLinkStatus = [watch, earlier = options.onLinkStatus](const LinkStatus& status) {
      if (earlier) earlier(status);
      const std::scoped_lock lock(watch->mutex_);
      watch->status_ = status;
      if (watch->notify_) watch->notify_();
    };
    return watch;
  }

  LinkStatus status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
  }

  /// It is called on the link's thread, and never once it has been replaced.
  void onChange(std::function<void()> notify) {
    const std::scoped_lock lock(mutex_);
    notify_ = std::move(notify);
  }

 private:
  mutable std::mutex mutex_;
  LinkStatus status_;
  std::function<void()> notify_;
};

}  // namespace bufscope
