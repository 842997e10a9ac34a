#include "views/tables/notes_pane.h"

#include <QBoxLayout>
#include <QScrollBar>

#include "views/shared/labels.h"

namespace bufscope {

NotesPane::NotesPane(const QString& name) {
  setAccessibleName(name);
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  setBackgroundRole(QPalette::Window);
  setWidget(new QWidget);
  auto* column = new QVBoxLayout(widget());
  column->setContentsMargins(12, 6, 10, 6);
  column->setSpacing(4);
  column->addStretch(1);
}

void NotesPane::setNotes(std::vector<PaneNote> notes) {
  if (notes == notes_) return;
  notes_ = std::move(notes);
  qDeleteAll(widget()->findChildren<QLabel*>());
  auto* column = static_cast<QBoxLayout*>(widget()->layout());
  for (const PaneNote& note : notes_) {
    const bool isWarning = note.kind == PaneNote::Warning;
    QLabel* label = note.kind == PaneNote::Aside
                        ? paragraphLabel(TextRole::Small, QPalette::PlaceholderText)
                        : paragraphLabel(note.kind == PaneNote::Title ? TextRole::Strong
                                         : isWarning                  ? TextRole::SmallStrong
                                                                      : TextRole::Body);
    label->setText(isWarning ? "Warning: " + note.text : note.text);
    column->insertWidget(column->count() - 1, label);
    label->show();
  }
}

}  // namespace bufscope
