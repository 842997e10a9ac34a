#pragma once

#include "model/store/kernel_writer.h"

namespace bufscope {

/// Writes which bytes each simulated launch has read and written.
class TraceWriter : public Observer {
 public:
  TraceWriter(Database& database, KernelWriter& kernels) : database_(database), kernels_(kernels) {}

  void onTrace(const TracedLaunch& launch) override;

 private:
  Database& database_;
  KernelWriter& kernels_;
};

}  // namespace bufscope
