#pragma once

#include <cerrno>

namespace bufscope::agent {

/// syscall(), for while libc's own has not been found: an allocator that is setting itself up must
/// not be entered again by dlsym.
#if defined(__x86_64__) || defined(__aarch64__) || defined(__arm__)
#define BUFSCOPE_HAS_RAW_SYSTEM_CALL
[[gnu::noinline]] inline long rawSystemCall(long number, long a, long b, long c, long d, long e,
                                            long f) {
#if defined(__x86_64__)
  register long fourth asm("r10") = d;
  register long fifth asm("r8") = e;
  register long sixth asm("r9") = f;
  long result = number;
  asm volatile("syscall"
               : "+a"(result)
               : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
#else
  register long first asm("r0") = a;
  register long second asm("r1") = b;
  register long third asm("r2") = c;
  register long fourth asm("r3") = d;
  register long fifth asm("r4") = e;
  register long sixth asm("r5") = f;
#if defined(__aarch64__)
  asm volatile("mov x8, %1; svc 0"
               : "+r"(first)
               : "r"(number), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "x8", "memory");
#else
  // r7 may be the frame pointer.
  asm volatile("mov ip, r7; mov r7, %1; svc 0; mov r7, ip"
               : "+r"(first)
               : "r"(number), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "ip", "memory");
#endif
  const long result = first;
#endif
  constexpr long kLastErrno = 4095;
  if (result >= 0 || result < -kLastErrno) return result;
  errno = static_cast<int>(-result);
  return -1;
}
#endif

}  // namespace bufscope::agent
