#pragma once

#include <QDialog>

namespace bufscope {

/// Saves the editor's command when it is accepted, and lets the user forget located folders.
class EditorDialog : public QDialog {
 public:
  explicit EditorDialog(QWidget* parent);
};

}  // namespace bufscope
