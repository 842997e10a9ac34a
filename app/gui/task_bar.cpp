#include "app/gui/task_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {

TaskBar::TaskBar()
    : message_(new LineLabel(TextRole::Body)),
      progress_(new QProgressBar),
      closeButton_(new QPushButton) {
  setObjectName("taskBar");
  setAccessibleName("Status");
  // The size of an export is not known beforehand, so the text counts bytes.
  progress_->setRange(0, 0);
  progress_->setTextVisible(false);
  progress_->setFixedWidth(200);
  progress_->setAccessibleName("Progress");
  closeButton_->setAccessibleName("Dismiss");

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(12, 5, 8, 4);
  row->setSpacing(12);
  row->addWidget(message_);
  for (Offer& offer : offers_) {
    row->addWidget(offer.button = new QPushButton);
    offer.button->setAccessibleName("Offer");
    connect(offer.button, &QPushButton::clicked, this, [this, &offer] {
      dismiss();
      offer.action->trigger();
    });
  }
  row->addStretch();
  row->addWidget(progress_);
  row->addWidget(closeButton_);

  connect(&ticker_, &QTimer::timeout, this, &TaskBar::showProgress);
  connect(closeButton_, &QPushButton::clicked, this, [this] { busy_ ? cancel() : dismiss(); });
  hide();
}

void TaskBar::tell(const QString& message, QAction* offer, QAction* secondOffer) {
  if (busy_) return;
  message_->setLine(message);
  offers_[0].action = offer;
  offers_[1].action = secondOffer;
  for (const auto& [button, action] : offers_) {
    button->setVisible(action != nullptr);
    if (action == nullptr) continue;
    button->setText(action->iconText());
    button->setAccessibleName(action->iconText());
  }
  progress_->hide();
  closeButton_->setText("Dismiss");
  closeButton_->setAccessibleName("Dismiss");
  show();
}

void TaskBar::dismiss() {
  if (!busy_) hide();
}

void TaskBar::start(Task task) {
  task_ = std::move(task);
  bytes_ = 0;
  tell(task_.doing);
  busy_ = true;
  progress_->show();
  closeButton_->setText("Cancel");
  closeButton_->setAccessibleName("Cancel");
  ticker_.start(200);
  worker_ = std::jthread([this](const std::stop_token& stop) {
    std::exception_ptr failure;
    try {
      task_.work({stop, bytes_});
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    QMetaObject::invokeMethod(
        this, [this, failure] { finish(failure); }, Qt::QueuedConnection);
  });
  emit busyChanged();
}

void TaskBar::showProgress() {
  if (bytes_ > 0) message_->setLine(dotted({task_.doing, toQt(bytesText(bytes_)) + " written"}));
}

void TaskBar::finish(const std::exception_ptr& failure) {
  worker_.join();
  ticker_.stop();
  busy_ = false;
  const Task task = std::exchange(task_, {});
  try {
    if (failure) std::rethrow_exception(failure);
    tell(task.done);
  } catch (const Cancelled&) {
    tell("Cancelled. Nothing was written.");
  } catch (const std::exception& error) {
    const QString message = "Nothing was written: " + QString::fromUtf8(error.what());
    tell(message);
    message_->setLine(message, Severity::Error);
  }
  emit busyChanged();
}

}  // namespace bufscope
