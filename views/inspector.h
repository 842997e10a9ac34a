#pragma once

#include <QVariantMap>
#include <QWidget>

#include "views/shared/document.h"

class QSplitter;

namespace bufscope {

class DetailsPane;
class SummaryStrip;
class Tabs;
class TimelineInput;
class TimelineView;

/// All views of one document, laid out together.
class Inspector : public QWidget {
 public:
  explicit Inspector(Document& document);

  /// For a toolbar. It must go before the inspector does.
  QWidget* makeSearchBox();
  QAction* followAction() const;
  // Each is ready for a menu.
  QList<QAction*> timelineActions() const;
  QList<QAction*> tabActions() const;
  QList<QAction*> findingActions() const;

  /// In reading order.
  QList<QWidget*> panes() const;
  void compareWith(const QString& name, Document::Opener before);

  /// The splitters and the tab.
  QVariantMap layoutState() const;
  void restoreLayout(const QVariantMap& state);
  void resetLayout();

 private:
  void fitTabs();

  Document& document_;
  SummaryStrip* summary_;
  TimelineView* timeline_;
  TimelineInput* timelineInput_;
  Tabs* tabs_;
  DetailsPane* details_;
  QSplitter* rows_;
  QSplitter* columns_;
  QByteArray usualRows_;  ///< While a tab has borrowed room from the timeline.
};

}  // namespace bufscope
