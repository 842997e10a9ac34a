#pragma once

#include "capture/posix/files.h"

namespace bufscope {

/// The place for a session that nobody asked to keep, in a folder that only this user can enter.
class TemporarySession {
 public:
  TemporarySession();
  TemporarySession(const TemporarySession&) = delete;
  ~TemporarySession();

  /// It does not exist yet.
  std::filesystem::path file() const;

  /// For main(): a signal that ends the process first removes all of these. Signals that are
  /// ignored stay so.
  static void removeOnSignals();

 private:
  posix::TemporaryDirectory directory_;
};

}  // namespace bufscope
