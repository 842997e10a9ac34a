#pragma once

#include <QObject>

#include "model/session/recording.h"

namespace bufscope {

/// Catches SIGINT and SIGTERM and hands them to the event loop. A process needs only one.
class SignalWatcher : public QObject {
  Q_OBJECT

 public:
  SignalWatcher();

  /// It may be called before there is an application, so that no signal is missed while Qt starts.
  static void installHandlers();
  /// Has the handler itself pass each signal to `recording`, or to none if that is null.
  static void relayTo(Recording* recording);

 signals:
  /// `relayed` says whether a recording was told.
  void received(int signal, bool relayed);
};

}  // namespace bufscope
