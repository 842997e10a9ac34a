#pragma once

#include <QPushButton>

namespace bufscope {

/// A wide button with a title, a line under it and a word in the corner, all plain text.
class CardButton : public QPushButton {
 public:
  enum class Look : std::uint8_t { Card, Row };

  CardButton(Look look, QString title, QString line, QString corner);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return {160, sizeHint().height()}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Look look_;
  QString title_;
  QString line_;
  QString corner_;
};

}  // namespace bufscope
