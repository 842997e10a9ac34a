#include "views/shared/empty_state.h"

#include <QBoxLayout>

#include "views/shared/labels.h"

namespace bufscope {

EmptyState::EmptyState()
    : heading_(paragraphLabel(TextRole::Heading)),
      advice_(paragraphLabel(TextRole::Body, QPalette::PlaceholderText)),
      column_(new QVBoxLayout) {
  column_->setSpacing(10);
  column_->addStretch();
  for (QLabel* label : {heading_, advice_}) {
    label->setAlignment(Qt::AlignHCenter);
    column_->addWidget(label);
  }
  column_->addStretch();

  auto* row = new QHBoxLayout(this);
  row->addStretch(1);
  row->addLayout(column_, 6);
  row->addStretch(1);
}

void EmptyState::setText(const QString& heading, const QString& advice) {
  heading_->setText(heading);
  advice_->setText(advice);
}

void EmptyState::addControl(QWidget* control) {
  column_->insertWidget(column_->count() - 1, control, 0, Qt::AlignHCenter);
}

}  // namespace bufscope
