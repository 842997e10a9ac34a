#pragma once

#include "app/gui/launch/launch.h"

namespace bufscope {

/// A run on a board as the user sets it up.
struct Connection {
  bool overSsh = true;
  QString board;  ///< A destination for ssh, or the address of `bufscope-target serve`.
  QString token;  ///< Never remembered. If it is empty, `tokenFile` or the environment has it.
  QString tokenFile;
  QString sysroot;
  /// It has no environment or driver, and over TCP only a check level, which may be the board's.
  Launch launch;

  static Connection of(const RecordOptions& options);
};

/// Throws Error, with a sentence for the user, if it is plain that the run could not start.
void checkConnection(const Connection& connection);
RecordOptions recordOptionsOf(const Connection& connection);
/// The same run, for a shell. It leaves the token out.
QString commandLineOf(const Connection& connection);

/// The last connection to each board, the latest first.
QList<Connection> connectionHistory();
void rememberConnection(const Connection& connection);

}  // namespace bufscope
