#include "views/details/section_view.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <limits>

#include "model/data/wording.h"
#include "views/details/stop_button.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/source/link_button.h"

namespace bufscope {
namespace {

/// Texts line up with those of the rows, whose highlight reaches further out.
constexpr int kTextInset = 6;

/// A path has no spaces at which a label could wrap it. Only an overlong word gets some, since
/// they would spoil a copy.
QString breakable(const QString& text) {
  constexpr int kLongestWord = 40;
  QString result;
  int run = 0;
  for (const QChar character : text) {
    run = character.isSpace() || character == '/' || character == '-' ? 0 : run + 1;
    if (run > kLongestWord && !character.isLowSurrogate()) {
      result += QChar(0x200b);
      run = 0;
    }
    result += character;
  }
  return result;
}

}  // namespace

SectionView::SectionView(std::function<void(std::size_t)> choose,
                         std::function<void(std::size_t)> turn)
    : choose_(std::move(choose)),
      caption_(plainLabel(TextRole::SmallStrong, QPalette::PlaceholderText)),
      range_(plainLabel(TextRole::Small, QPalette::PlaceholderText)),
      earlier_(new LinkButton(" ‹ ")),
      later_(new LinkButton(" › ")),
      last_(new LinkButton(" » ")),
      text_(paragraphLabel(TextRole::Body)),
      factGrid_(new QGridLayout),
      rowColumn_(new QVBoxLayout) {
  const auto name = [](LinkButton* button, const QString& text) {
    button->setAccessibleName(text);
    button->setToolTip(text);
  };
  name(earlier_, "Previous page");
  name(later_, "Next page");
  name(last_, "Last page");
  connect(earlier_, &LinkButton::clicked, this, [this, turn] { turn(first_ - Section::kPage); });
  connect(later_, &LinkButton::clicked, this, [this, turn] { turn(first_ + Section::kPage); });
  connect(last_, &LinkButton::clicked, this,
          [turn = std::move(turn)] { turn(std::numeric_limits<std::size_t>::max()); });

  caption_->setMinimumWidth(1);
  auto* title = new QHBoxLayout;
  title->setContentsMargins(kTextInset, 0, 0, 0);
  title->setSpacing(2);
  title->addWidget(caption_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{range_, earlier_, later_, last_})
    title->addWidget(widget);
  text_->setContentsMargins(kTextInset, 0, kTextInset, 0);
  factGrid_->setContentsMargins(kTextInset, 0, kTextInset, 0);
  factGrid_->setHorizontalSpacing(12);
  factGrid_->setVerticalSpacing(3);
  factGrid_->setColumnStretch(1, 1);
  rowColumn_->setSpacing(0);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  column->addLayout(title);
  column->addWidget(text_);
  column->addLayout(factGrid_);
  column->addLayout(rowColumn_);
}

void SectionView::setSection(const Section& section) {
  setAccessibleName(section.caption);
  caption_->setText(section.caption);
  caption_->setVisible(!section.caption.isEmpty());
  text_->setText(breakable(section.text));
  text_->setVisible(!section.text.isEmpty());
  setFacts(section.facts);

  first_ = section.first;
  const std::size_t end = section.first + section.stops.size();
  range_->setText(
      toQt(countText(first_ + 1) + "–" + countText(end) + " of " + countText(section.total)));
  for (QWidget* widget : std::initializer_list<QWidget*>{range_, earlier_, later_, last_})
    widget->setVisible(section.total > Section::kPage);
  earlier_->setEnabled(first_ > 0);
  later_->setEnabled(end < section.total);
  last_->setEnabled(end < section.total);

  for (; rows_.size() > section.stops.size(); rows_.pop_back()) delete rows_.back();
  while (rows_.size() < section.stops.size()) {
    auto* row = new StopButton;
    connect(row, &StopButton::clicked, this, [this, index = rows_.size()] { choose_(index); });
    rowColumn_->addWidget(row);
    row->show();
    rows_.push_back(row);
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i]->setStop(section.stops[i]);
}

void SectionView::setFacts(const std::vector<std::pair<QString, QString>>& facts) {
  for (; facts_.size() > facts.size(); facts_.pop_back()) {
    delete facts_.back().first;
    delete facts_.back().second;
  }
  while (facts_.size() < facts.size()) {
    const int row = static_cast<int>(facts_.size());
    QLabel* name = plainLabel(TextRole::Body, QPalette::PlaceholderText);
    QLabel* value = paragraphLabel(TextRole::Body);
    name->setAlignment(Qt::AlignTop);
    value->setAlignment(Qt::AlignTop);
    factGrid_->addWidget(name, row, 0);
    factGrid_->addWidget(value, row, 1);
    name->show();
    value->show();
    facts_.emplace_back(name, value);
  }
  // Or the values of neighbouring sections would not line up.
  factGrid_->setColumnMinimumWidth(0, facts.empty() ? 0 : 82);
  for (std::size_t i = 0; i < facts.size(); ++i) {
    facts_[i].first->setText(facts[i].first);
    facts_[i].second->setText(breakable(facts[i].second));
  }
}

QList<QWidget*> SectionView::controls() const {
  QList<QWidget*> all{earlier_, later_, last_};
  for (StopButton* row : rows_) all << row;
  return all;
}

}  // namespace bufscope
