/* Optional annotations for bufscope. Copy this file into your project: it is C89 and C++, needs no
 * library, and does nothing when the program runs without the tool.
 *
 *   BUFSCOPE_NAME(buffer, "left camera");   names a cl_mem in reports and on the timeline
 *   BUFSCOPE_FRAME();                       marks the start of a frame
 *
 * Define BUFSCOPE_DISABLE to compile both away. Before glibc 2.34, link with -ldl.
 * SPDX-License-Identifier: MIT */
#ifndef BUFSCOPE_H
#define BUFSCOPE_H

#if defined(BUFSCOPE_DISABLE) || !defined(__linux__) || !defined(__GNUC__)

#define BUFSCOPE_NAME(buffer, name) ((void)sizeof(buffer), (void)sizeof(name))
#define BUFSCOPE_FRAME() ((void)0)

#else

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#define BUFSCOPE_NAME(buffer, name) bufscope_annotate_(1, (const void*)(buffer), (name))
#define BUFSCOPE_FRAME() bufscope_annotate_(2, NULL, NULL)

/* The agent is looked up at run time: a weak reference would be resolved to null when a program
 * that is not position-independent is linked. */
static __inline__ void bufscope_annotate_(int what, const void* object, const char* text) {
  static int absent;
  static void* found;
  union {
    void* address;
    void (*call)(int, const void*, const char*);
  } agent;
  if (__atomic_load_n(&absent, __ATOMIC_RELAXED)) return;
  agent.address = __atomic_load_n(&found, __ATOMIC_RELAXED);
  if (!agent.address) {
    const int saved_errno = errno;
    void* library;
    if (!getenv("BUFSCOPE_CHANNEL")) {
      __atomic_store_n(&absent, 1, __ATOMIC_RELAXED);
      return;
    }
    /* As a layer, the agent arrives only with the first OpenCL call, so a miss is not final. */
    library = dlopen("libbufscope-agent.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library) agent.address = dlsym(library, "bufscope_annotate");
    if (!agent.address) dlerror();
    errno = saved_errno;
    __atomic_store_n(&found, agent.address, __ATOMIC_RELAXED);
  }
  if (agent.address) agent.call(what, object, text);
}

#endif
#endif
