#pragma once

#include <QStringList>
#include <optional>

#include "views/shared/overview.h"

namespace bufscope {

/// Knows which suppression files apply to a run: those given for all runs, and those remembered
/// for its program. It reads files, so only the worker uses it.
class SuppressionSource {
 public:
  void give(const QStringList& files);
  /// Both are remembered for the program of `run`.
  void use(const Summary& run, const QString& file);
  void drop(const Summary& run, const QString& file);
  /// The next of() reads the files again.
  void forgetContents() { program_.reset(); }

  const Suppressions& of(const Summary& run);

 private:
  QStringList given_;
  std::optional<QString> program_;
  Suppressions read_;
};

}  // namespace bufscope
