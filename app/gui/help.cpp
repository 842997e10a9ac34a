#include "app/gui/help.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>

#include "app/gui/appearance.h"
#include "views/shared/labels.h"

namespace bufscope {
namespace {

struct ShortcutLine {
  QString keys;  ///< Empty for a heading.
  QString effect;
};

void collectShortcuts(const QMenu& menu, QList<ShortcutLine>& lines) {
  for (const QAction* action : menu.actions()) {
    if (action->menu()) collectShortcuts(*action->menu(), lines);
    QStringList keys;
    for (const QKeySequence& key : action->shortcuts())
      keys << key.toString(QKeySequence::NativeText);
    if (!keys.isEmpty()) lines.append({keys.join(" or "), action->text().remove('&').remove("…")});
  }
}

QList<ShortcutLine> shortcutLines(const QMenuBar& menus) {
  QList<ShortcutLine> lines;
  for (const QAction* title : menus.actions()) {
    QList<ShortcutLine> ofMenu;
    collectShortcuts(*title->menu(), ofMenu);
    if (!ofMenu.isEmpty()) lines << ShortcutLine{{}, title->text().remove('&')} << ofMenu;
  }
  return lines + QList<ShortcutLine>{
                     {{}, "The mouse on the timeline"},    {"Click", "Select"},
                     {"Drag", "Measure a range"},          {"Shift+drag or right drag", "Pan"},
                     {"Middle drag", "Zoom to the range"}, {"Wheel", "Scroll the lanes"},
                     {"Ctrl+wheel", "Zoom at the pointer"}};
}

QWidget* shortcutSheet(const QList<ShortcutLine>& lines) {
  constexpr int kColumns = 3;
  auto* sheet = new QWidget;
  sheet->setBackgroundRole(QPalette::Base);
  auto* grid = new QGridLayout(sheet);
  grid->setContentsMargins(20, 14, 20, 14);
  grid->setHorizontalSpacing(14);
  grid->setVerticalSpacing(5);
  const auto label = [](const QString& text, TextRole role, QPalette::ColorRole colour) {
    QLabel* made = plainLabel(role, colour);
    made->setText(text);
    return made;
  };
  const qsizetype rows = (lines.size() + kColumns - 1) / kColumns + 1;
  int row = 0;
  int column = 0;
  for (const ShortcutLine& line : lines) {
    const bool heading = line.keys.isEmpty();
    if (heading && row > 0) ++row;
    // A heading is never the last line of a column.
    if (row + (heading ? 2 : 0) > rows && column < 3 * (kColumns - 1)) {
      grid->setColumnMinimumWidth(column + 2, 12);
      column += 3;
      row = 0;
    }
    if (heading) {
      grid->addWidget(label(line.effect, TextRole::Strong, QPalette::Link), row, column, 1, 2);
    } else {
      grid->addWidget(label(line.keys, TextRole::Strong, QPalette::Text), row, column);
      grid->addWidget(label(line.effect, TextRole::Body, QPalette::Text), row, column + 1);
    }
    ++row;
  }
  grid->setRowStretch(grid->rowCount(), 1);
  return sheet;
}

}  // namespace

void showShortcuts(QWidget* parent, const QMenuBar& menus) {
  QDialog dialog(parent);
  dialog.setWindowTitle("Shortcuts");
  auto* scroller = new QScrollArea;
  scroller->setAccessibleName("Shortcuts");
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidgetResizable(true);
  scroller->setWidget(shortcutSheet(shortcutLines(menus)));

  QLabel* note = plainLabel(TextRole::Body, QPalette::PlaceholderText);
  note->setText("Single letters apply while the timeline has the focus.");
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->button(QDialogButtonBox::Close)->setAccessibleName("Close");
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  auto* foot = new QHBoxLayout;
  foot->setContentsMargins(20, 4, 12, 10);
  foot->addWidget(note, 1);
  foot->addWidget(buttons);

  auto* column = new QVBoxLayout(&dialog);
  column->setContentsMargins({});
  column->addWidget(scroller);
  column->addLayout(foot);
  const QSize wanted = scroller->widget()->sizeHint() + QSize(16, foot->sizeHint().height() + 16);
  dialog.resize(wanted.boundedTo(parent->screen()->availableSize() - QSize(20, 50)));
  dialog.exec();
}

void showAbout(QWidget* parent) {
  QMessageBox box(QMessageBox::NoIcon, "About bufscope",
                  QString("bufscope " BUFSCOPE_VERSION "\n\n"
                          "Shows the life of each OpenCL buffer in an unmodified program, and the "
                          "mistakes made with it.\n\n"
                          "bufscope --help lists the commands that need no window.\n"
                          "This window uses Qt %1.")
                      .arg(qVersion()),
                  QMessageBox::Close, parent);
  box.setTextFormat(Qt::PlainText);
  box.setIconPixmap(applicationIcon().pixmap(64));
  box.exec();
}

}  // namespace bufscope
