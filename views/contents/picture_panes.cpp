#include "views/contents/picture_panes.h"

#include <QKeyEvent>
#include <QPainter>
#include <cmath>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr int kPaneGap = 12;
constexpr int kPaneTitleHeight = 24;
constexpr int kPaneKeyHeight = 24;
constexpr double kLargestScale = 64;

QImage imageOf(std::vector<std::uint32_t> pixels, const PictureView& view) {
  auto* owned = new std::vector(std::move(pixels));
  return {reinterpret_cast<const uchar*>(owned->data()),
          view.width,
          view.height,
          QImage::Format_ARGB32_Premultiplied,
          [](void* held) { delete static_cast<std::vector<std::uint32_t>*>(held); },
          owned};
}

std::vector<PictureMark> marksOf(const NonFinite& nonFinite) {
  return {{&nonFinite.nans, kNanColour}, {&nonFinite.infinities, kInfinityColour}};
}

}  // namespace

QImage wholePicture(const Contents& contents, const ValueType& type, const PictureShape& shape) {
  constexpr std::uint64_t kLongestPngSide = 1'000'000;
  constexpr std::uint64_t kMostPixels = 1 << 28;
  PixelGrid grid(type, shape, contents.size());
  if (grid.height() == 0) throw Error("the buffer is too small for a picture of that shape");
  if (std::max(grid.width(), grid.height()) > kLongestPngSide ||
      grid.width() * grid.height() > kMostPixels)
    throw Error("a picture has at most 1,000,000 pixels on a side, and 268 million in all");
  const Statistics range = statisticsOf(
      contents, type,
      shape.format == PixelFormat::Grey ? std::optional(shape.component) : std::nullopt, {});
  grid.setRange(range.least, range.most);
  const PictureView view{.width = static_cast<int>(grid.width()),
                         .height = static_cast<int>(grid.height())};
  return imageOf(drawPicture(contents, grid, view, marksOf(findNonFinite(contents, type, {}))),
                 view);
}

PicturePanes::PicturePanes() {
  setAccessibleName("The buffer as a picture");
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
}

void PicturePanes::setShown(const Shown& shown, const PictureShape& shape) {
  if (shown.pair != shown_.pair || shown.type != shown_.type || shape != shape_) {
    drawing_.cancel();
    isDrawing_ = false;
    drawn_ = {};
  }
  fits_ = fits_ || shape.width != shape_.width || !shown.pair || !shown_.pair;
  shown_ = shown;
  shape_ = shape;
  zoom(1, {});
}

PixelGrid PicturePanes::grid() const {
  return {shown_.type, shape_, shown_.pair ? shown_.pair->bytes() : 0};
}

QRect PicturePanes::paneAt(int index) const {
  const int each = std::max((width() - kPaneGap) / paneCount(), kPaneGap + 1);
  return {kPaneGap + index * each, kPaneTitleHeight, each - kPaneGap,
          std::max(height() - kPaneTitleHeight - kPaneKeyHeight, 1)};
}

QPointF PicturePanes::withinPane(QPointF point) const {
  int index = paneCount() - 1;
  while (index > 0 && point.x() < paneAt(index).left()) --index;
  return point - paneAt(index).topLeft();
}

double PicturePanes::fittingScale() const {
  const PixelGrid pixels = grid();
  return std::min(
      {paneAt(0).width() / static_cast<double>(pixels.width()),
       paneAt(0).height() / static_cast<double>(std::max<std::uint64_t>(pixels.height(), 1)),
       kLargestScale});
}

void PicturePanes::zoom(double factor, QPointF anchor) {
  const QPointF held = corner_ + anchor / scale_;
  scale_ = std::clamp((fits_ ? fittingScale() : scale_) * factor, fittingScale(), kLargestScale);
  fits_ = scale_ == fittingScale();
  moveTo(held - anchor / scale_);
}

void PicturePanes::moveTo(QPointF corner) {
  const PixelGrid pixels = grid();
  const auto within = [this](double wanted, std::uint64_t size, int seen) {
    return std::clamp(wanted, 0.0, std::max(static_cast<double>(size) - seen / scale_, 0.0));
  };
  corner_ = {within(corner.x(), pixels.width(), paneAt(0).width()),
             within(corner.y(), pixels.height(), paneAt(0).height())};
  redraw();
  update();
}

PicturePanes::Drawn PicturePanes::draw(const Shown& shown, const PictureShape& shape,
                                       const PictureView& view, const std::stop_token& stop) {
  const ViewedPair& pair = *shown.pair;
  const Statistics& range =
      shown.figures
          ->statistics[shown.figures->statistics[pair.main()].finite != 0 ? pair.main() : 0];
  Drawn drawn{view};
  const auto add = [&](std::size_t side, const std::vector<PictureMark>& marks, bool isFaint) {
    PixelGrid grid(shown.type, shape, pair.sides[side].values.size());
    grid.setRange(range.least, range.most);
    drawn.images.push_back(
        imageOf(drawPicture(pair.sides[side].values, grid, view, marks, isFaint, stop), view));
  };
  for (const std::size_t side : {0, 1})
    if (!pair.sides[side].values.isEmpty())
      add(side, shown.marks ? marksOf(shown.marks->nonFinite[side]) : std::vector<PictureMark>(),
          false);
  if (pair.hasBoth() && shown.marks)
    add(1, {{&shown.marks->different.bytes, kDifferenceColour}}, true);
  return drawn;
}

void PicturePanes::redraw() {
  // One that is under way is finished, or nothing would be drawn during a drag.
  isOutdated_ = isDrawing_ || !isVisible();
  if (isOutdated_ || !shown_.pair || !shown_.figures) return;
  const double ratio = devicePixelRatioF();
  const PictureView view{corner_.x(), corner_.y(), scale_ * ratio,
                         static_cast<int>(std::ceil(paneAt(0).width() * ratio)),
                         static_cast<int>(std::ceil(paneAt(0).height() * ratio))};
  isDrawing_ = true;
  drawing_.post([this, shown = shown_, shape = shape_, view](std::shared_ptr<Session>&,
                                                             const std::stop_token& stop) {
    return [this, drawn = draw(shown, shape, view, stop)] {
      drawn_ = drawn;
      isDrawing_ = false;
      if (isOutdated_) redraw();
      update();
    };
  });
}

void PicturePanes::paintKey(QPainter& painter) const {
  const Theme& theme = themeOf(palette());
  const double bottom = std::min<double>(
      paneAt(0).height(), (static_cast<double>(grid().height()) - corner_.y()) * scale_);
  QRectF rest(kPaneGap, kPaneTitleHeight + bottom, width() - 2 * kPaneGap, kPaneKeyHeight);
  const auto add = [&](bool isThere, std::uint32_t colour, const QString& text) {
    constexpr double kSwatch = 9;
    if (!isThere) return;
    painter.fillRect(QRectF(rest.left(), rest.center().y() - kSwatch / 2, kSwatch, kSwatch),
                     QColor(colour));
    rest.setLeft(rest.left() + kSwatch + 5);
    rest.setLeft(rest.left() + paintText(painter, rest, text, TextRole::Small, theme.muted) +
                 kPaneGap);
  };
  if (const PairMarks* marks = shown_.marks.get()) {
    const auto& [left, right] = marks->nonFinite;
    add(!marks->different.bytes.isEmpty(), kDifferenceColour,
        shown_.pair->kind == PairKind::BeforeAndAfter ? "changed" : "differs");
    add(!left.nans.isEmpty() || !right.nans.isEmpty(), kNanColour, "NaN");
    add(!left.infinities.isEmpty() || !right.infinities.isEmpty(), kInfinityColour, "infinite");
  }
  paintText(painter, rest,
            toQt(countText(grid().width()) + " × " + countText(grid().height())) +
                " · the wheel zooms, a drag pans, a double click shows the numbers",
            TextRole::Small, theme.muted, Qt::AlignRight);
}

void PicturePanes::paintEvent(QPaintEvent* /*event*/) {
  if (!shown_.pair) return;
  const ViewedPair& pair = *shown_.pair;
  const Theme& theme = themeOf(palette());
  QStringList titles(pair.titles[pair.main()]);
  if (pair.hasBoth()) {
    titles.prepend(pair.titles[0]);
    titles << (pair.kind == PairKind::BeforeAndAfter ? "Changed" : "Difference");
  }
  QPainter painter(this);
  for (int index = 0; index < titles.size(); ++index) {
    const QRect pane = paneAt(index);
    paintText(painter, QRectF(pane.left(), 0, pane.width(), kPaneTitleHeight), titles[index],
              TextRole::SmallStrong, theme.muted);
    if (index >= std::ssize(drawn_.images)) continue;
    const PictureView& old = drawn_.view;
    painter.setClipRect(pane);
    painter.drawImage(QRectF(pane.topLeft() + (QPointF(old.x, old.y) - corner_) * scale_,
                             QSizeF(old.width, old.height) * scale_ / old.scale),
                      drawn_.images[index]);
    painter.setClipping(false);
  }
  paintKey(painter);
}

void PicturePanes::resizeEvent(QResizeEvent* /*event*/) { zoom(1, {}); }

void PicturePanes::showEvent(QShowEvent* /*event*/) { zoom(1, {}); }

void PicturePanes::wheelEvent(QWheelEvent* event) {
  zoom(std::pow(1.25, event->angleDelta().y() / 120.0), withinPane(event->position()));
}

void PicturePanes::keyPressEvent(QKeyEvent* event) {
  constexpr double kStep = 48;
  const std::map<int, double> factors{
      {Qt::Key_Plus, 2}, {Qt::Key_W, 2}, {Qt::Key_Minus, 0.5}, {Qt::Key_S, 0.5}, {Qt::Key_Home, 0}};
  const std::map<int, QPointF> steps{{Qt::Key_Left, {-kStep, 0}},
                                     {Qt::Key_Right, {kStep, 0}},
                                     {Qt::Key_Up, {0, -kStep}},
                                     {Qt::Key_Down, {0, kStep}}};
  if (factors.contains(event->key()))
    zoom(factors.at(event->key()), QPointF(paneAt(0).width(), paneAt(0).height()) / 2);
  else if (steps.contains(event->key()))
    moveTo(corner_ + steps.at(event->key()) / scale_);
  else
    QWidget::keyPressEvent(event);
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> PicturePanes::pixelAt(QPointF point) const {
  const QPointF within = withinPane(point);
  if (!QRectF({}, paneAt(0).size()).contains(within)) return std::nullopt;
  const auto x = static_cast<std::uint64_t>(corner_.x() + within.x() / scale_);
  const auto y = static_cast<std::uint64_t>(corner_.y() + within.y() / scale_);
  return grid().has(x, y) ? std::optional(std::pair(x, y)) : std::nullopt;
}

void PicturePanes::mousePressEvent(QMouseEvent* event) { draggedFrom_ = event->position(); }

void PicturePanes::mouseMoveEvent(QMouseEvent* event) {
  constexpr std::size_t kMostNumbers = 4;
  if (event->buttons() != Qt::NoButton)
    return moveTo(corner_ +
                  (std::exchange(draggedFrom_, event->position()) - event->position()) / scale_);
  const auto pixel = pixelAt(event->position());
  if (!pixel) return onPointed({});
  const ValueType& type = shown_.type;
  const std::uint64_t offset = std::max(grid().offsetOf(pixel->first, pixel->second), type.start);
  const std::uint64_t index = (offset - type.start) / type.size;
  QStringList parts{
      QString("(%1, %2), element %3").arg(pixel->first).arg(pixel->second).arg(index)};
  for (const std::size_t side : {0, 1}) {
    const Contents& values = shown_.pair->sides[side].values;
    QStringList numbers;
    for (std::uint64_t each = index; each < type.countIn(values.size()) &&
                                     type.offsetOf(each) < offset + grid().bytesPerPixel();
         ++each)
      for (const Component& component :
           std::span(type.components).first(std::min(type.components.size(), kMostNumbers)))
        numbers << toQt(component.textOf(component.bitsIn(&values.bytes()[type.offsetOf(each)])));
    if (!numbers.isEmpty()) parts << shown_.pair->titles[side] + ": " + numbers.join(", ");
  }
  onPointed(dotted(parts));
}

void PicturePanes::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const auto pixel = pixelAt(event->position()))
    onChosen(grid().offsetOf(pixel->first, pixel->second));
}

void PicturePanes::leaveEvent(QEvent* /*event*/) { onPointed({}); }

}  // namespace bufscope
