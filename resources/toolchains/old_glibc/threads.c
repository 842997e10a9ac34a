// The C++ library skips its atomic operations where 2.32 and later say that there is one thread.
const char isSingleThreaded __asm__("__libc_single_threaded") = 0;
