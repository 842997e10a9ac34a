#pragma once

#include <QLabel>
#include <optional>

#include "views/shared/theme.h"

class QPainter;

namespace bufscope {

/// A label that never takes its text for markup.
QLabel* plainLabel(TextRole role, QPalette::ColorRole colour = QPalette::WindowText);
/// The same, wrapped and selectable.
QLabel* paragraphLabel(TextRole role, QPalette::ColorRole colour = QPalette::WindowText);

/// Draws one line, shortened to fit, and returns its width.
double paintText(QPainter& painter, const QRectF& area, const QString& text, TextRole role,
                 const QColor& colour, Qt::Alignment alignment = Qt::AlignLeft);

inline constexpr double kSeverityMarkSize = 14;
/// A triangle for an error, a diamond for a warning and a ring for a note.
void paintSeverityMark(QPainter& painter, QPointF centre, Severity severity, const Theme& theme);

/// One line that shortens itself instead of widening the window. With a severity, it has that
/// severity's mark and colour.
class LineLabel : public QLabel {
 public:
  explicit LineLabel(TextRole role, QPalette::ColorRole colour = QPalette::WindowText);

  void setLine(const QString& line, std::optional<Severity> severity = {});

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  int markWidth() const;

  TextRole role_;
  std::optional<Severity> severity_;
};

}  // namespace bufscope
