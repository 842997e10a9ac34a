#pragma once

#include <QImage>
#include <QWidget>

#include "views/contents/viewed_pair.h"
#include "views/shared/query_runner.h"

namespace bufscope {

/// Both sides as pictures, and where they differ. They zoom and pan together, and are drawn on a
/// thread of their own, only as far as they are seen.
class PicturePanes : public QWidget {
 public:
  PicturePanes();

  void setShown(const Shown& shown, const PictureShape& shape);
  bool isDrawn() const { return runner_.idle(); }

  /// Told of the pixel under the pointer, in words, and of its first byte if it is double-clicked.
  std::function<void(const QString&)> onPointed;
  std::function<void(std::uint64_t offset)> onChosen;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  struct Drawn {
    PictureView view;
    std::vector<QImage> images;
  };

  static Drawn draw(const Shown& shown, const PictureShape& shape, const PictureView& view,
                    const std::stop_token& stop);
  PixelGrid grid() const;
  int paneCount() const { return shown_.pair && shown_.pair->hasBoth() ? 3 : 1; }
  QRect paneAt(int index) const;
  /// From a pane's corner.
  QPointF withinPane(QPointF point) const;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> pixelAt(QPointF point) const;
  double fittingScale() const;
  void zoom(double factor, QPointF anchor);
  void moveTo(QPointF corner);
  void redraw();
  void paintKey(QPainter& painter) const;

  Shown shown_;
  PictureShape shape_;
  double scale_ = 1;
  bool fits_ = true;
  QPointF corner_;
  QPointF draggedFrom_;
  Drawn drawn_;
  bool isDrawing_ = false;
  bool isOutdated_ = false;
  QueryRunner runner_;
  QueryChannel drawing_{runner_};
};

/// Whole, pixel for pixel, with NaN and infinities marked. Throws Error if it is too large.
QImage wholePicture(const Contents& contents, const ValueType& type, const PictureShape& shape);

}  // namespace bufscope
