#include "views/shared/query_runner.h"

#include "model/data/error.h"

namespace bufscope {

QueryRunner::QueryRunner() : worker_([this](const std::stop_token& quit) { work(quit); }) {}

QueryRunner::~QueryRunner() = default;

void QueryRunner::post(std::stop_token outdated, Job job) {
  ++undelivered_;
  const std::scoped_lock lock(mutex_);
  waiting_.push_back({std::move(outdated), std::move(job)});
  posted_.notify_one();
}

void QueryRunner::work(const std::stop_token& quit) {
  std::shared_ptr<Session> session;
  while (!quit.stop_requested()) {
    std::unique_lock lock(mutex_);
    if (!posted_.wait(lock, quit, [this] { return !waiting_.empty(); })) break;
    const Entry entry = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();

    QMetaObject::invokeMethod(
        this,
        [this, outdated = entry.outdated, delivery = attempt(entry, session)] {
          --undelivered_;
          if (delivery && !outdated.stop_requested()) delivery();
        },
        Qt::QueuedConnection);
  }
}

QueryRunner::Delivery QueryRunner::attempt(const Entry& entry, std::shared_ptr<Session>& session) {
  if (entry.outdated.stop_requested()) return {};
  try {
    return entry.job(session, entry.outdated);
  } catch (const Cancelled&) {
    return {};
  } catch (const std::exception& error) {
    return [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
  }
}

}  // namespace bufscope
