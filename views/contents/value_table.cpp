#include "views/contents/value_table.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <cmath>

#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr int kValueRowHeight = 20;
constexpr int kValueHeadHeight = 24;

}  // namespace

ValueTable::ValueTable() {
  setAccessibleName("The buffer's values");
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

void ValueTable::setShown(const Shown& shown) {
  const bool isOther = shown.pair != shown_.pair || shown.type != shown_.type;
  shown_ = shown;
  const std::uint64_t numbers =
      shown.pair ? shown.type.countIn(shown.pair->bytes()) * shown.type.components.size() : 0;
  const int rows = static_cast<int>(std::min<std::uint64_t>(numbers, INT_MAX - 1000));
  // The same place in another launch is what one wants to see next.
  if (isOther && rows != rows_) verticalScrollBar()->setValue(current_ = 0);
  rows_ = rows;
  resizeEvent(nullptr);
  viewport()->update();
}

int ValueTable::visibleRows() const {
  return std::max((viewport()->height() - kValueHeadHeight) / kValueRowHeight, 1);
}

void ValueTable::resizeEvent(QResizeEvent* /*event*/) {
  verticalScrollBar()->setRange(0, std::max(rows_ - visibleRows(), 0));
  verticalScrollBar()->setPageStep(visibleRows());
}

std::uint64_t ValueTable::offsetOf(int row) const {
  const std::vector<Component>& components = shown_.type.components;
  return shown_.type.offsetOf(row / components.size()) + components[row % components.size()].offset;
}

bool ValueTable::isDifferent(int row) const {
  return shown_.marks && shown_.marks->different.bytes.meets(offsetOf(row), offsetOf(row) + 1);
}

void ValueTable::setCurrent(std::int64_t row) {
  current_ = static_cast<int>(std::clamp<std::int64_t>(row, 0, std::max(rows_ - 1, 0)));
  QScrollBar* bar = verticalScrollBar();
  bar->setValue(std::clamp(bar->value(), current_ - visibleRows() + 1, current_));
  viewport()->update();
}

void ValueTable::goTo(std::uint64_t element, std::size_t component) {
  setCurrent(static_cast<std::int64_t>(element * shown_.type.components.size() + component));
  verticalScrollBar()->setValue(current_ - std::min(visibleRows() / 2, 3));
}

void ValueTable::goToNextDifference() {
  if (shown_.marks) goToNextOf({&shown_.marks->different.bytes});
}

void ValueTable::goToNextNonFinite() {
  if (!shown_.marks) return;
  const NonFinite& found = shown_.marks->nonFinite[shown_.pair->main()];
  goToNextOf({&found.nans, &found.infinities});
}

void ValueTable::goToNextOf(std::initializer_list<const ByteSet*> sets) {
  if (rows_ == 0) return;
  const ValueType& type = shown_.type;
  const std::uint64_t next =
      offsetOf(current_) + type.components[current_ % type.components.size()].bytes;
  for (const std::uint64_t from : {next, std::uint64_t{0}}) {
    std::uint64_t found = UINT64_MAX;
    for (const ByteSet* set : sets) found = set->firstIn(from, found).value_or(found);
    if (found == UINT64_MAX) continue;
    const auto component =
        std::ranges::find(type.components, (found - type.start) % type.size, &Component::offset);
    return goTo((found - type.start) / type.size,
                component != type.components.end() ? component - type.components.begin() : 0);
  }
}

QStringList ValueTable::cellsOf(int row) const {
  const ViewedPair& pair = *shown_.pair;
  const ValueType& type = shown_.type;
  const std::uint64_t index = row / type.components.size();
  const Component& component = type.components[row % type.components.size()];
  QStringList cells{toQt(elementText(pair.snapshot.kept.memories[pair.memory], type, index,
                                     row % type.components.size()))};
  std::vector<std::uint64_t> bits;
  for (const Side& side : pair.sides) {
    const bool hasIt = index < type.countIn(side.values.size());
    if (hasIt) bits.push_back(component.bitsIn(&side.values.bytes()[type.offsetOf(index)]));
    cells << (hasIt ? toQt(component.textOf(bits.back())) : QString());
  }
  if (bits.size() < 2 || bits[0] == bits[1]) return cells << QString();
  if (pair.kind == PairKind::BeforeAndAfter) return cells << "changed";
  const double apart = component.valueOf(bits[1]) - component.valueOf(bits[0]);
  const double ulps = component.isFloat() ? ulpsBetween(component, bits[0], bits[1]) : 0;
  return cells << dotted({!shown_.marks      ? ""
                          : isDifferent(row) ? "differs"
                                             : "does not count",
                          std::isfinite(apart) ? QString::asprintf("%+.6g", apart) : "",
                          std::isfinite(ulps) && ulps != 0 ? toQt(errorText(ulps)) : ""});
}

std::array<QRectF, 4> ValueTable::columnsAt(int y) const {
  constexpr double kInset = 12;
  const double width = std::min(viewport()->width() / 4.4, 190.0);
  const auto cell = [&](double from, double to) {
    return QRectF(from + kInset, y, to - from - kInset, kValueRowHeight);
  };
  const double first = 0.8 * width;
  const double second = first + (shown_.pair->sides[0].values.isEmpty() ? 0 : width);
  return {cell(0, first), cell(first, second), cell(second, second + width),
          cell(second + width + kInset, viewport()->width())};
}

void ValueTable::paintRow(QPainter& painter, int row, int y) const {
  const Theme& theme = themeOf(palette());
  const QStringList cells = cellsOf(row);
  const std::array<QRectF, 4> columns = columnsAt(y);
  if (row == current_) painter.fillRect(0, y, viewport()->width(), kValueRowHeight, theme.selected);
  if (isDifferent(row))
    painter.fillRect(0, y + 2, 4, kValueRowHeight - 4, QColor(kDifferenceColour));
  paintText(painter, columns[0], cells[0], TextRole::Code, theme.muted);
  for (const int side : {1, 2}) {
    const bool isFinite = !cells[side].endsWith("nan") && !cells[side].endsWith("inf");
    paintText(painter, columns[side], cells[side], TextRole::Code,
              isFinite ? theme.text : theme.error.text, Qt::AlignRight);
  }
  paintText(painter, columns[3], cells[3], TextRole::Small,
            isDifferent(row) ? theme.warning.text : theme.muted);
}

void ValueTable::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(palette());
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), theme.background);
  if (!shown_.pair) return;
  const std::array<QRectF, 4> head = columnsAt(2);
  paintText(painter, head[0], "Element", TextRole::SmallStrong, theme.muted);
  for (const std::size_t side : {0, 1})
    if (!shown_.pair->sides[side].values.isEmpty())
      paintText(painter, head[side + 1], shown_.pair->titles[side], TextRole::SmallStrong,
                theme.muted, Qt::AlignRight);
  painter.fillRect(0, kValueHeadHeight - 1, viewport()->width(), 1, theme.border);
  for (int row = verticalScrollBar()->value(), y = kValueHeadHeight;
       row < rows_ && y < viewport()->height(); ++row, y += kValueRowHeight)
    paintRow(painter, row, y);
}

void ValueTable::keyPressEvent(QKeyEvent* event) {
  if (event == QKeySequence::Copy && rows_ > 0)
    return QGuiApplication::clipboard()->setText(cellsOf(current_).mid(1, 2).join('\t'));
  const std::map<int, std::int64_t> steps{{Qt::Key_Up, -1},
                                          {Qt::Key_Down, 1},
                                          {Qt::Key_PageUp, -visibleRows()},
                                          {Qt::Key_PageDown, visibleRows()},
                                          {Qt::Key_Home, -rows_},
                                          {Qt::Key_End, rows_}};
  const auto step = steps.find(event->key());
  step != steps.end() ? setCurrent(current_ + step->second)
                      : QAbstractScrollArea::keyPressEvent(event);
}

void ValueTable::mousePressEvent(QMouseEvent* event) {
  if (event->pos().y() >= kValueHeadHeight)
    setCurrent(std::int64_t{verticalScrollBar()->value()} +
               (event->pos().y() - kValueHeadHeight) / kValueRowHeight);
}

}  // namespace bufscope
