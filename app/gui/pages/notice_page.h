#pragma once

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QPlainTextEdit;
class QProgressBar;

namespace bufscope {

/// Stands in the inspector's place while there is a wait or after a failure.
class NoticePage : public QWidget {
 public:
  struct Notice {
    QString heading;
    QString advice;
    QList<QAction*> choices;  ///< A button each, with its icon text. The first gets the focus.
    bool waiting = false;     ///< Shows a progress bar.
    QString output;           ///< The program's last words.
  };

  NoticePage();

  void display(const Notice& notice);
  void setProgress(double fraction);

 private:
  QLabel* heading_;
  QLabel* advice_;
  QProgressBar* progress_;
  QLabel* outputTitle_;
  QPlainTextEdit* output_;
  QHBoxLayout* buttons_;
};

}  // namespace bufscope
