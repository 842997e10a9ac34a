#pragma once

#include <csignal>
#include <optional>

#include "capture/posix/files.h"

namespace bufscope::target {

/// Turns the signals that would end this process into input. The program shares its process group
/// and terminal, so Ctrl+C reaches both, and the recorder must outlive the program.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  ~Signals();

  int descriptor() const { return descriptor_.get(); }
  std::optional<int> next();
  /// Whether `signal` has been sent to the whole process group since this was last asked.
  bool wentToGroup(int signal);
  /// Gives a forked child the mask and dispositions that this process started with.
  void restore() const;

 private:
  void startWitness();

  sigset_t originalMask_{};
  struct sigaction originalChildAction_ {};
  posix::Descriptor descriptor_;
  /// A signal does not say who else got it. This idle child gets those sent to the group alone.
  pid_t witness_ = 0;
  posix::Descriptor toWitness_;
};

}  // namespace bufscope::target
