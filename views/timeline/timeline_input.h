#pragma once

#include <QList>
#include <QObject>
#include <QPointF>
#include <functional>
#include <memory>

#include "model/query/time_scale.h"

class QAction;
class QKeySequence;
class QMenu;
class QMouseEvent;
class QWheelEvent;

namespace bufscope {

class TimelineView;

/// Turns mouse and keys on a timeline into moves and selections. The view owns it.
class TimelineInput : public QObject {
 public:
  explicit TimelineInput(TimelineView& view);
  ~TimelineInput() override;

  /// One for each key, with separators, ready for a menu.
  const QList<QAction*>& actions() const { return actions_; }
  QAction* followAction() const { return follow_; }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  enum class Drag : std::uint8_t { None, Click, Measure, ZoomToRange, Pan, MenuOrPan, MinimapBox };

  void addViewActions();
  void addSelectionActions();
  void addLaneActions();
  QAction* addAction(const QString& text, const QList<QKeySequence>& keys,
                     const std::function<void()>& act);
  void addSeparator();
  void zoomByKey(double factor);
  void panBy(double pixels);
  void press(const QMouseEvent& event);
  void move(const QMouseEvent& event);
  void release(const QMouseEvent& event);
  void click(QPointF at);
  void doubleClick(const QMouseEvent& event);
  void showMenu(QPoint at);
  void turnWheel(const QWheelEvent& event);
  Time timeInView(double x) const;

  TimelineView& view_;
  QList<QAction*> actions_;
  QAction* follow_ = nullptr;
  QAction* fit_ = nullptr;
  QAction* open_ = nullptr;
  QAction* pin_ = nullptr;
  QAction* events_ = nullptr;
  QList<QAction*> onAllLanes_;
  std::unique_ptr<QMenu> sortMenu_;
  Drag drag_ = Drag::None;
  QPointF pressedAt_;
  QPointF lastAt_;
  TimeRange rangeAtPress_;
  Time timeAtPress_ = 0;
};

}  // namespace bufscope
