#include "views/tables/tab_page.h"

#include <QBoxLayout>
#include <QCheckBox>

#include "views/shared/labels.h"

namespace bufscope {

TabPage::TabPage(Document& document)
    : document_(document),
      query_(document.runner()),
      content_(new QHBoxLayout),
      note_(new LineLabel(TextRole::Small, QPalette::PlaceholderText)) {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  // No page may take room from the timeline or the details.
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  auto* noteRow = new QHBoxLayout;
  noteRow->setContentsMargins(12, 0, 12, 0);
  noteRow->addWidget(note_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(content_, 1);
  column->addLayout(noteRow);
  setNote({});

  connect(&document, &Document::cleared, this, [this] {
    query_.cancel();
    setNote({});
    forget();
  });
  connect(&document, &Document::overviewChanged, this, &TabPage::invalidate);
  connect(&document, &Document::filterChanged, this, &TabPage::invalidate);
}

void TabPage::invalidate() {
  stale_ = !isVisible();
  stale_ ? query_.cancel() : refresh();
}

void TabPage::showEvent(QShowEvent* /*event*/) {
  if (std::exchange(stale_, false)) refresh();
}

void TabPage::showRange(TimeRange range) {
  document_.setRange(range.keptWithin(TimeRange::ofRun(document_.overview()->summary.duration)));
}

void TabPage::setControl(QWidget* control) {
  control_ = control;
  control->setParent(this);
  control->setFont(fontFor(TextRole::Small));
}

QCheckBox* TabPage::addSwitch(const QString& text, const QString& tip) {
  auto* box = new QCheckBox(text);
  box->setToolTip(tip);
  connect(box, &QCheckBox::toggled, this, &TabPage::invalidate);
  setControl(box);
  return box;
}

void TabPage::setNote(const QString& note) { note_->setLine(note); }

}  // namespace bufscope
