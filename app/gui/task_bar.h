#pragma once

#include <QFrame>
#include <QTimer>
#include <array>
#include <atomic>
#include <functional>
#include <stop_token>
#include <thread>

class QProgressBar;
class QPushButton;

namespace bufscope {

class LineLabel;

/// The line at the foot of the window. It writes one file at a time in the background, with
/// progress and Cancel, and tells how that went. It is hidden while it has nothing to say.
class TaskBar : public QFrame {
  Q_OBJECT

 public:
  /// What the worker and the bar share.
  struct Progress {
    std::stop_token stop;
    std::atomic<std::uint64_t>& bytes;  ///< Written so far.
  };

  struct Task {
    QString doing;  ///< "Exporting to a.csv"
    QString done;   ///< "Exported to a.csv"
    /// May throw. If it is Cancelled, it must have left nothing behind.
    std::function<void(const Progress&)> work;
  };

  TaskBar();

  bool busy() const { return busy_; }
  /// Only when it is not busy.
  void start(Task task);
  void cancel() { worker_.request_stop(); }

  /// With a button for each of up to two offers. A task in progress keeps the line.
  void tell(const QString& message, QAction* offer = nullptr, QAction* secondOffer = nullptr);
  void dismiss();

 signals:
  void busyChanged();

 private:
  struct Offer {
    QPushButton* button = nullptr;
    QAction* action = nullptr;
  };

  void showProgress();
  void finish(const std::exception_ptr& failure);

  LineLabel* message_;
  QProgressBar* progress_;
  QPushButton* closeButton_;
  std::array<Offer, 2> offers_;
  QTimer ticker_;
  Task task_;
  bool busy_ = false;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::jthread worker_;
};

}  // namespace bufscope
