#pragma once

#include <string>

#include "capture/posix/files.h"
#include "capture/probe/driver.h"

namespace bufscope::probe {

/// What Rusticl and Intel's driver say about copies when they are asked to. It takes over stderr.
class DriverWords {
 public:
  /// Before a driver is loaded, since Rusticl reads its flags once.
  DriverWords();

  /// A context's pfn_notify, for cl_intel_driver_diagnostics.
  static void CL_CALLBACK notify(const char* text, const void*, std::size_t, void*);

  /// Each thing said since this was last called, once, with addresses left out.
  std::string take();

 private:
  posix::Descriptor log_;
  off_t taken_ = 0;
};

}  // namespace bufscope::probe
