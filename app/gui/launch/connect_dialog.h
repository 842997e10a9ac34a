#pragma once

#include "app/gui/launch/connection.h"
#include "app/gui/launch/run_dialog.h"

namespace bufscope {

/// Sets up a run on a board, through ssh or from `bufscope-target serve`.
class ConnectDialog : public RunDialog {
 public:
  ConnectDialog(QWidget* parent, const Connection& initial);

  /// Throws Error if the arguments cannot be split.
  Connection connection() const;

 private:
  bool isBlank() const override;
  QString commandLine() const override { return commandLineOf(connection()); }
  void verify() const override { checkConnection(connection()); }
  void remember() const override { rememberConnection(connection()); }

  bool overSsh() const;
  void fill(const Connection& connection);
  void showWay();
  /// Takes the address and the token from the command that the board printed.
  void takePastedCommand(const QString& text);

  QList<Connection> history_ = connectionHistory();
  Connection filled_;  ///< For what has no field.
  QComboBox* way_;
  QLabel* hint_;
  QComboBox* board_;
  QLineEdit* token_;
  QLineEdit* program_;
  QLineEdit* arguments_;
  QLineEdit* directory_;
  QLineEdit* sysroot_;
};

}  // namespace bufscope
