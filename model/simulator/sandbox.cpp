#include "model/simulator/sandbox.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"
#include "model/replay/job.h"

namespace bufscope::simulator {
namespace {

#if defined(__aarch64__)
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#endif

bool allowOnlyComputing() {
  // On ENOSYS, the C library falls back from clone3, whose flags a filter cannot see.
  const sock_filter refuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS);
  const sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  const auto load = [](std::uint32_t offset) {
    return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
  };
  std::vector<sock_filter> code{load(offsetof(seccomp_data, arch)),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 1, 0), refuse,
                                load(offsetof(seccomp_data, nr))};
  for (const std::uint32_t call :
       {SYS_brk, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_madvise, SYS_futex, SYS_rseq,
        SYS_set_robust_list, SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_clock_gettime, SYS_write,
        SYS_exit, SYS_exit_group})
    code.insert(code.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), allow});
  code.insert(
      code.end(),
      {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3), load(offsetof(seccomp_data, args)),
       BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 0, 1), allow, refuse});
  const sock_fprog program{static_cast<std::uint16_t>(code.size()), code.data()};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

std::string answerOf(const std::function<std::string()>& job, bool isForeign) try {
  if (!allowOnlyComputing() && isForeign)
    throw std::runtime_error("it comes from a file, and this system has no seccomp to confine it");
  return static_cast<char>(Outcome::Done) + job();
} catch (const std::exception& failure) {
  return static_cast<char>(Outcome::Failed) + std::string(failure.what());
}

}  // namespace

std::string runSandboxed(const std::function<std::string()>& job, bool isForeign) {
  auto [ours, theirs] = posix::makePipe();
  const pid_t child = fork();
  if (child < 0) posix::throwErrno("the simulator cannot start");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(kHelperSocket);
    _exit(posix::writeAll(theirs.get(), answerOf(job, isForeign)) ? 0 : 1);
  }
  theirs.reset();
  const std::string answer = posix::readAll(ours.get());
  if (const int status = posix::waitFor(child); status != 0 || answer.empty())
    throw std::runtime_error("Oclgrind crashed with " + helperEndText(status));
  if (answer.front() != static_cast<char>(Outcome::Done))
    throw std::runtime_error(answer.substr(1));
  return answer.substr(1);
}

}  // namespace bufscope::simulator
