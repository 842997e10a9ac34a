#pragma once

#include <sys/types.h>

#include "model/session/recording.h"
#include "model/stream/source.h"

namespace bufscope {

/// A local bufscope-target, which runs the program and streams to this process.
class TargetProcess : public StreamSource {
 public:
  explicit TargetProcess(const RecordOptions& options);
  ~TargetProcess() override;

  void noteDetached() override;
  /// Waits until it has ended, which is after the program has.
  std::string finish() override;

 private:
  pid_t pid_ = 0;
};

}  // namespace bufscope
