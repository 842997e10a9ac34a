#pragma once

#include <QPoint>
#include <QStringList>

#include "tests/views/example_run.h"
#include "views/tables/table.h"
#include "views/tabs.h"

namespace bufscope {

/// The tabs alone, as low as in a small window, with a model tester on each table that is shown.
class TabsTest : public ExampleRun {
 protected:
  void SetUp() override;

  /// Changes a recorded session, to give it what the example lacks.
  static void alter(const std::filesystem::path& file, const char* sql);
  static Document::Opener openerOf(const std::filesystem::path& file);
  void open(const std::filesystem::path& file);
  void settle();
  void clickTab(const QString& title);
  /// The one in the corner.
  void clickControl();

  /// The visible ones.
  template <typename Widget>
  std::vector<Widget*> shown() const {
    std::vector<Widget*> found;
    for (QWidget* child : tabs_.findChildren<QWidget*>())
      if (auto* widget = dynamic_cast<Widget*>(child); widget && widget->isVisible())
        found.push_back(widget);
    return found;
  }
  Table& table() const { return *shown<Table>().at(0); }
  /// Of all visible labels.
  std::string words() const;

  int rowCount() const;
  std::string cell(int row, int column) const;
  std::vector<std::string> cellsOf(int column) const;
  void clickRow(int row);
  void clickHeading(int column);
  void press(QWidget& widget, Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void drag(QWidget& widget, QPoint from, QPoint to);
  void filter(const QString& text);

  Document document_;
  Tabs tabs_{document_};
};

}  // namespace bufscope
