#include "app/gui/pages/welcome_page.h"

#include <QAction>
#include <QBoxLayout>
#include <QDateTime>
#include <QFileInfo>
#include <QIcon>
#include <QLocale>

#include "app/gui/appearance.h"
#include "app/gui/pages/card_button.h"
#include "app/gui/paths.h"
#include "app/gui/recent_files.h"
#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr int kWelcomeWidth = 1000;
constexpr qsizetype kRecentShown = 5;

QLabel* welcomeText(const QString& text, TextRole role,
                    QPalette::ColorRole colour = QPalette::PlaceholderText) {
  QLabel* label = paragraphLabel(role, colour);
  label->setText(text);
  return label;
}

QLayout* welcomeHeader() {
  QLabel* icon = plainLabel(TextRole::Body);
  icon->setPixmap(applicationIcon().pixmap(56));
  QLabel* name = welcomeText("bufscope", TextRole::Heading, QPalette::WindowText);
  QFont large = name->font();
  large.setPixelSize(26);
  name->setFont(large);

  auto* words = new QVBoxLayout;
  words->setSpacing(2);
  words->addWidget(name);
  words->addWidget(welcomeText(
      "See the life of each OpenCL buffer in an unmodified program, and the mistakes made with it.",
      TextRole::Body));
  auto* row = new QHBoxLayout;
  row->setSpacing(16);
  row->addWidget(icon);
  row->addLayout(words, 1);
  return row;
}

QString ageText(const QDateTime& time) {
  const bool today = time.date() == QDate::currentDate();
  return QLocale(QLocale::English).toString(time, today ? "'today' HH:mm" : "d MMM yyyy");
}

}  // namespace

WelcomePage::WelcomePage(const QList<QAction*>& starts) {
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setAccessibleName("Welcome");
  setFocusPolicy(Qt::NoFocus);

  auto* sheet = new QWidget;
  sheet->setMaximumWidth(kWelcomeWidth);
  auto* column = new QVBoxLayout(sheet);
  column->setContentsMargins({});
  column->setSpacing(18);
  column->addStretch(2);
  column->addLayout(welcomeHeader());
  auto* halves = new QHBoxLayout;
  halves->setSpacing(40);
  column->addLayout(halves);
  const auto addHalf = [halves](int share) -> QVBoxLayout& {
    auto* half = new QVBoxLayout;
    half->setSpacing(8);
    halves->addLayout(half, share);
    return *half;
  };
  addStarts(addHalf(9), starts);
  addExamples(addHalf(11));
  column->addWidget(
      welcomeText("Drop a session or a program anywhere in this window. The Help menu has the "
                  "manual, and ? lists the shortcuts.",
                  TextRole::Body));
  column->addStretch(3);

  auto* page = new QWidget;
  page->setBackgroundRole(QPalette::Base);
  auto* row = new QHBoxLayout(page);
  row->setContentsMargins(32, 14, 32, 14);
  row->addStretch();
  row->addWidget(sheet, 1);
  row->addStretch();
  setWidget(page);
}

void WelcomePage::addStarts(QVBoxLayout& column, const QList<QAction*>& starts) {
  column.addWidget(welcomeText("Start", TextRole::Strong));
  for (QAction* action : starts) {
    auto* card = new CardButton(CardButton::Look::Card, action->iconText(), action->toolTip(),
                                action->shortcut().toString(QKeySequence::NativeText));
    connect(card, &QPushButton::clicked, action, &QAction::trigger);
    column.addWidget(card);
    if (!lastStart_) setFocusProxy(card);
    lastStart_ = card;
  }
  column.addSpacing(12);
  column.addWidget(welcomeText("Recent sessions", TextRole::Strong));
  auto* list = new QVBoxLayout(recent_);
  list->setContentsMargins({});
  list->setSpacing(0);
  column.addWidget(recent_);
  column.addStretch();
}

void WelcomePage::addExamples(QVBoxLayout& column) {
  column.addWidget(welcomeText("Examples", TextRole::Strong));
  const QList<Example> examples = installedExamples();
  for (const Example& example : examples) {
    auto* card = new QFrame;
    card->setObjectName("card");
    auto* lines = new QVBoxLayout(card);
    lines->setContentsMargins(16, 10, 16, 10);
    lines->setSpacing(4);
    lines->addWidget(welcomeText(example.name, TextRole::Strong, QPalette::WindowText));
    lines->addWidget(welcomeText(example.description, TextRole::Body));
    lines->addSpacing(4);
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(8);
    lines->addLayout(buttons);
    for (const Example::Variant& variant : example.variants) {
      auto* button = new QPushButton(variant.title);
      button->setAccessibleName(variant.title + ": " + example.name);
      button->setToolTip(variant.effect);
      button->setAutoDefault(true);
      connect(button, &QPushButton::clicked, this,
              [this, launch = variant.launch] { emit exampleChosen(launch); });
      buttons->addWidget(button);
    }
    buttons->addStretch();
    column.addWidget(card);
  }
  column.addWidget(
      welcomeText(examples.isEmpty()
                      ? "None is installed. They are built with bufscope, from resources/examples."
                      : "The example dmabuf_camera needs a board with a camera and a Mali GPU.",
                  TextRole::Small));
  column.addStretch();
}

void WelcomePage::showEvent(QShowEvent* event) {
  if (!event->spontaneous()) listRecentFiles();
  QScrollArea::showEvent(event);
}

void WelcomePage::listRecentFiles() {
  // One of them may be in the middle of its click.
  for (QWidget* old : recent_->findChildren<QWidget*>(QString(), Qt::FindDirectChildrenOnly)) {
    old->hide();
    old->deleteLater();
  }
  const QStringList files = recentFiles().mid(0, kRecentShown);
  if (files.isEmpty())
    recent_->layout()->addWidget(
        welcomeText("Those that you open or save will be listed here.", TextRole::Body));
  QWidget* before = lastStart_;
  for (const QString& file : files) {
    const QFileInfo info(file);
    auto* row =
        new CardButton(CardButton::Look::Row, info.fileName(), shortPath(info.path()),
                       dotted({toQt(bytesText(info.size())), ageText(info.lastModified())}));
    row->setToolTip(plainTooltip(file));
    connect(row, &QPushButton::clicked, this, [this, file] { emit fileChosen(file); });
    recent_->layout()->addWidget(row);
    setTabOrder(std::exchange(before, row), row);
  }
}

}  // namespace bufscope
