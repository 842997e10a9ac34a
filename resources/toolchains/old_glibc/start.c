// Before 2.34, a program's constructors were run by a function that it passed to glibc. Today's
// start-up code passes none, and every glibc still calls one that it is given.
#include <stddef.h>

typedef void (*Constructor)(int, char**, char**);

extern const Constructor firstConstructor[] __asm__("__init_array_start");
extern const Constructor lastConstructor[] __asm__("__init_array_end");
int realStart(void* main, int count, char** arguments, Constructor init, void* fini,
              void* linkersFini, void* stackEnd) __asm__("__real___libc_start_main");
int start(void* main, int count, char** arguments, Constructor init, void* fini, void* linkersFini,
          void* stackEnd) __asm__("__wrap___libc_start_main");

static void construct(int count, char** arguments, char** environment) {
  for (const Constructor* each = firstConstructor; each != lastConstructor; ++each)
    (*each)(count, arguments, environment);
}

int start(void* main, int count, char** arguments, Constructor init, void* fini, void* linkersFini,
          void* stackEnd) {
  return realStart(main, count, arguments, init != NULL ? init : construct, fini, linkersFini,
                   stackEnd);
}
