#pragma once

#include <QWidget>

#include "views/shared/document.h"

class QBoxLayout;
class QCheckBox;

namespace bufscope {

class LineLabel;

/// One tab. It follows the session and the filter, but reads nothing while it is hidden.
class TabPage : public QWidget {
 public:
  /// What the tab bar shows at its end while this page is in front, or null. There it takes no
  /// room from the rows.
  QWidget* control() const { return control_; }

 protected:
  explicit TabPage(Document& document);

  /// Brings the page up to date.
  virtual void refresh() = 0;
  /// Drops what it has of another session.
  virtual void forget() = 0;
  /// Refreshes now, or when the page is next shown.
  void invalidate();
  /// Moves the timeline, within the run.
  void showRange(TimeRange range);

  /// Content stands side by side.
  QBoxLayout& content() const { return *content_; }
  void setControl(QWidget* control);
  /// A control that refreshes the page when it is toggled.
  QCheckBox* addSwitch(const QString& text, const QString& tip);
  /// A line under the content, which takes no room if it is empty.
  void setNote(const QString& note);

  void showEvent(QShowEvent* event) override;

  Document& document_;
  QueryChannel query_;

 private:
  QBoxLayout* content_;
  LineLabel* note_;
  QWidget* control_ = nullptr;
  bool stale_ = true;
};

}  // namespace bufscope
