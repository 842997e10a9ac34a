#include "app/gui/pages/notice_page.h"

#include <algorithm>

#include <QAction>
#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QRegularExpression>

#include "views/shared/labels.h"

namespace bufscope {

NoticePage::NoticePage()
    : heading_(paragraphLabel(TextRole::Heading)),
      advice_(paragraphLabel(TextRole::Body)),
      progress_(new QProgressBar),
      outputTitle_(plainLabel(TextRole::SmallStrong, QPalette::PlaceholderText)),
      output_(new QPlainTextEdit),
      buttons_(new QHBoxLayout) {
  setObjectName("notice");
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  progress_->setTextVisible(false);
  progress_->setAccessibleName("Progress");
  outputTitle_->setText("The end of its output");
  output_->setAccessibleName(outputTitle_->text());
  output_->setReadOnly(true);
  output_->setFont(fontFor(TextRole::Code));
  buttons_->setSpacing(8);
  buttons_->addStretch();

  auto* sheet = new QWidget;
  sheet->setMaximumWidth(680);
  auto* column = new QVBoxLayout(sheet);
  column->setSpacing(12);
  column->addStretch(2);
  for (QWidget* part :
       std::initializer_list<QWidget*>{heading_, advice_, progress_, outputTitle_, output_})
    column->addWidget(part);
  column->addLayout(buttons_);
  column->addStretch(3);

  auto* row = new QHBoxLayout(this);
  row->addStretch();
  row->addWidget(sheet, 1);
  row->addStretch();
}

void NoticePage::display(const Notice& notice) {
  heading_->setText(notice.heading);
  advice_->setText(notice.advice);
  advice_->setVisible(!notice.advice.isEmpty());
  progress_->setRange(0, notice.waiting ? 0 : 1);
  progress_->setVisible(notice.waiting);

  const QRegularExpression terminalCodes("\x1b\\[[0-9;?]*[A-Za-z]");
  const QString output = QString(notice.output).remove(terminalCodes).trimmed();
  outputTitle_->setVisible(!output.isEmpty());
  output_->setVisible(!output.isEmpty());
  const int lines = std::clamp(static_cast<int>(output.count('\n')) + 2, 4, 16);
  output_->setFixedHeight(lines * output_->fontMetrics().lineSpacing() + 14);
  output_->setPlainText(output);
  output_->moveCursor(QTextCursor::End);

  setFocusProxy(nullptr);
  // One of them may be in the middle of its click.
  for (QPushButton* old : findChildren<QPushButton*>()) {
    old->hide();
    old->deleteLater();
  }
  for (QAction* choice : notice.choices) {
    auto* button = new QPushButton(choice->iconText());
    button->setAccessibleName(choice->iconText());
    button->setAutoDefault(true);
    connect(button, &QPushButton::clicked, choice, &QAction::trigger);
    buttons_->insertWidget(buttons_->count() - 1, button);
    button->show();
    if (!focusProxy()) setFocusProxy(button);
  }
}

void NoticePage::setProgress(double fraction) {
  constexpr int kSteps = 1000;
  progress_->setRange(0, kSteps);
  progress_->setValue(static_cast<int>(fraction * kSteps));
}

}  // namespace bufscope
