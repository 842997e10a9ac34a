#pragma once

#include <QObject>
#include <QString>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include "model/query/session.h"

namespace bufscope {

/// Owns the Session and the one thread that may touch it. Jobs run in the order they were posted.
class QueryRunner : public QObject {
  Q_OBJECT

 public:
  /// Runs on the GUI thread, unless its job is outdated by then.
  using Delivery = std::function<void()>;
  /// Runs on the worker, and may replace the session.
  using Job = std::function<Delivery(std::shared_ptr<Session>&, const std::stop_token&)>;

  QueryRunner();
  ~QueryRunner() override;

  void post(std::stop_token outdated, Job job);
  /// No job is waiting, running or still to be delivered.
  bool idle() const { return undelivered_ == 0; }

 signals:
  void failed(const QString& message);

 private:
  struct Entry {
    std::stop_token outdated;
    Job job;
  };

  void work(const std::stop_token& quit);
  Delivery attempt(const Entry& entry, std::shared_ptr<Session>& session);

  int undelivered_ = 0;
  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Entry> waiting_;
  std::jthread worker_;
};

/// One recurring question. Asking again, or destroying the channel, outdates the last job, so that
/// a late answer never replaces a newer one or reaches a view that is gone.
class QueryChannel {
 public:
  explicit QueryChannel(QueryRunner& runner) : runner_(runner) {}
  QueryChannel(const QueryChannel&) = delete;
  QueryChannel& operator=(const QueryChannel&) = delete;
  ~QueryChannel() { cancel(); }

  void cancel() { current_.request_stop(); }

  void post(QueryRunner::Job job) {
    cancel();
    current_ = {};
    runner_.post(current_.get_token(), std::move(job));
  }

  /// Runs query(session, stop) on the worker, if a session is open, then receive(answer) here.
  template <typename Query, typename Receiver>
  void ask(Query query, Receiver receive) {
    post([query = std::move(query), receive = std::move(receive)](
             std::shared_ptr<Session>& session,
             const std::stop_token& stop) -> QueryRunner::Delivery {
      if (!session) return {};
      return [receive, answer = query(*session, stop)]() mutable { receive(std::move(answer)); };
    });
  }

 private:
  QueryRunner& runner_;
  std::stop_source current_;
};

}  // namespace bufscope
