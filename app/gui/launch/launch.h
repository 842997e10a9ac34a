#pragma once

#include <QList>
#include <QStringList>

#include "model/session/recording.h"

class QSettings;

namespace bufscope {

/// A run as the user sets it up.
struct Launch {
  QString program;  ///< A path, which may be relative to `directory`, or a name in PATH.
  QStringList arguments;
  QString directory;        ///< Empty for bufscope's own.
  QStringList environment;  ///< Each "NAME=value" that is added to bufscope's own.
  QString driver;           ///< Empty for those that the program would find by itself.
  /// Dialogs show, and histories keep, the level, emulation and snapshots. A command line gives the
  /// rest.
  CaptureSettings capture;

  /// Of a program, or of python3 with that script.
  static Launch ofFile(const QString& file);
  /// What a session knows of its run, which leaves out the environment and the driver.
  static Launch of(const Summary& summary);
  static Launch of(const RecordOptions& options);
};

/// Without emulation where the level implies it.
CaptureSettings simplified(CaptureSettings capture);
QStringList argumentsOf(const CaptureSettings& capture);

/// Throws Error, with a sentence for the user, if the run could not start.
void checkLaunch(const Launch& launch);
RecordOptions recordOptionsOf(const Launch& launch);
/// The same run, for a shell.
QString commandLineOf(const Launch& launch);

// Within the settings' current group or array entry.
Launch readLaunch(const QSettings& settings);
void writeLaunch(QSettings& settings, const Launch& launch);

/// The last launch of each program, the latest first.
QList<Launch> launchHistory();
void rememberLaunch(const Launch& launch);

}  // namespace bufscope
