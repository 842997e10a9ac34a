// Ends badly, or makes very many calls. Built against the loader and against the stand-in.
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/capture/programs/common.h"

static Setup cl;
static long rounds;
static atomic_long ownCount;
static atomic_long* returned = &ownCount;

static void say(const char* text) {
  puts(text);
  fflush(stdout);
}

static void handle(int number, void (*handler)(int)) {
  const struct sigaction action = {.sa_handler = handler};
  REQUIRE(sigaction(number, &action, NULL) == 0);
}

/// Eight calls a round, each counted once it has returned.
static void* churn(void* unused) {
#define COUNTED(call) ((call), ++*returned)
  for (long i = 0; i != rounds; ++i) {
    cl_mem buffer;
    cl_event event;
    COUNTED(buffer = makeBuffer(cl, 64));
    COUNTED(OK(clRetainMemObject(buffer)));
    COUNTED(event = clCreateUserEvent(cl.context, NULL));
    COUNTED(OK(clSetUserEventStatus(event, CL_COMPLETE)));
    COUNTED(OK(clReleaseEvent(event)));
    COUNTED(OK(clReleaseMemObject(buffer)));
    COUNTED(OK(clFlush(cl.queue)));
    COUNTED(OK(clReleaseMemObject(buffer)));
  }
  return unused;
}

static void inThreads(int count, void* (*job)(void*)) {
  pthread_t threads[8];
  for (int i = 0; i < count; ++i) REQUIRE(pthread_create(&threads[i], NULL, job, NULL) == 0);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

static void die(cl_mem buffer, void* how) {
  (void)buffer;
  if (is(how, "kill")) raise(SIGKILL);
  if (is(how, "segv")) raise(SIGSEGV);
  if (is(how, "abort")) abort();
  _exit(7);
}

static atomic_int hanging;

static void hang(cl_mem buffer, void* unused) {
  (void)buffer, (void)unused;
  if (++hanging == 3) say("ready");
  for (;;) pause();
}

static void* releaseInto(void (*destructor)(cl_mem, void*), void* data) {
  cl_mem buffer = makeBuffer(cl, 64);
  OK(clSetMemObjectDestructorCallback(buffer, destructor, data));
  OK(clReleaseMemObject(buffer));
  return NULL;
}

static void* hangInCall(void* unused) { return releaseInto(hang, unused); }

static volatile sig_atomic_t signalCount;

static void countSignal(int number) {
  (void)number;
  ++signalCount;
}

static void awaitSignals(void) {
  handle(SIGINT, countSignal);
  handle(SIGTERM, countSignal);
  say("ready");
  while (signalCount == 0) usleep(1000);
  for (int i = 0; i < 60; ++i) usleep(10000);  // For a second one, which must not come.
  printf("%d signal\n", signalCount);
}

static sigjmp_buf recovery;

static void recover(int number) {
  churn(NULL);
  siglongjmp(recovery, number);
}

// Crashes in the driver. A round is made in the handler, and one from deeper than the crashed call.
static void crashAndRecover(void) {
  cl_mem buffer = makeBuffer(cl, 64);
  rounds = 1;
  handle(SIGSEGV, recover);
  if (sigsetjmp(recovery, 1) == 0)
    clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 64, (void*)8, 0, NULL, NULL);
  churn(NULL);
  OK(clReleaseMemObject(buffer));
}

static cl_mem kept;

static void cleanUpAndExit(int number) {
  OK(clReleaseMemObject(kept));
  exit(number);
}

// Most of such a loop is spent in the agent, so that is where the signal tends to fall.
static void exitFromHandler(void) {
  kept = makeBuffer(cl, 64);
  handle(SIGALRM, cleanUpAndExit);
  ualarm(3000, 0);
  for (;;) clFlush(cl.queue);
}

int main(int argc, char** argv) {
  REQUIRE(argc > 1);
  const char* mode = argv[1];
  cl = setUp();
  if (is(mode, "die")) {
    rounds = 1000;
    churn(NULL);
    releaseInto(die, argv[2]);
  } else if (is(mode, "wild-event")) {
    cl_ulong time;
    clGetEventProfilingInfo((cl_event)8, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
  } else if (is(mode, "recover")) {
    crashAndRecover();
  } else if (is(mode, "alarm")) {
    exitFromHandler();
  } else if (is(mode, "hang")) {
    inThreads(3, hangInCall);
  } else if (is(mode, "signals")) {
    awaitSignals();
  } else if (is(mode, "threads")) {
    rounds = 1000000 / 8 / 8;
    inThreads(8, churn);
  } else if (is(mode, "endless")) {
    returned = mmap(NULL, sizeof *returned, PROT_WRITE, MAP_SHARED, open(argv[2], O_RDWR), 0);
    REQUIRE(returned != MAP_FAILED);
    rounds = -1;
    ((atomic_long*)returned)[1] = getpid();
    inThreads(3, churn);
  } else if (is(mode, "outlive")) {
    // Once the file exists, makes more calls than a ring holds.
    rounds = 100;
    churn(NULL);
    printf("%d\n", getppid());
    say("ready");
    while (access(argv[2], F_OK) != 0) usleep(1000);
    rounds = 50000;
    churn(NULL);
    say("finished");
  }
  tearDown(cl);
  return 0;
}
