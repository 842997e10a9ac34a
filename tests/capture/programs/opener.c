// Not linked to OpenCL: opener MODE LIBRARY...
#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>

#include "tests/capture/programs/work.h"

static void* load(const char* path, int flags) {
  void* library = dlopen(path, RTLD_LAZY | flags);
  REQUIRE(library);
  return library;
}

static cl_icd_dispatch lookUp(void* library) {
  cl_icd_dispatch table = {0};
#define LOOK_UP(name) REQUIRE(table.name = dlsym(library, #name));
  WORK_FUNCTIONS(LOOK_UP)
  return table;
}

// What a loader does with the layer in OPENCL_LAYERS.
static void workThroughLayer(void* driver, const char* entry) {
  typedef cl_int Init(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**, void*);
  const cl_icd_dispatch target = lookUp(driver);
  const cl_icd_dispatch* layered = NULL;
  cl_uint entries = 0;
  Init* init = dlsym(load(getenv("OPENCL_LAYERS"), 0), entry);
  REQUIRE(init);
  OK(init(sizeof target / sizeof(void*), &target, &entries, &layered, NULL));
  work(layered);
}

static void callANewerFunction(void* library) {
  cl_icd_dispatch cl = lookUp(library);
  cl_platform_id platform;
  cl_device_id device;
  cl.clCreateCommandQueueWithProperties = dlsym(library, "clCreateCommandQueueWithProperties");
  OK(cl.clGetPlatformIDs(1, &platform, NULL));
  OK(cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  cl_context context = cl.clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  OK(cl.clReleaseCommandQueue(cl.clCreateCommandQueueWithProperties(context, device, NULL, NULL)));
  OK(cl.clReleaseContext(context));
}

static void tell(const char* what, const void* found) {
  const char* error = dlerror();
  printf("%s: %s, %s\n", what, found ? "found" : "missing", error ? error : "no error");
}

static void askTheLinker(const char* path) {
  tell("next puts", dlsym(RTLD_NEXT, "puts"));
  tell("next nonsense", dlsym(RTLD_NEXT, "nonsense"));
  printf("next main is the program's: %d\n", dlsym(RTLD_NEXT, "main") != NULL);
  printf("OpenCL before loading: %d", dlsym(RTLD_DEFAULT, "clFinish") != NULL);
  printf(" %d\n", dlerror() != NULL);
  void* library = load(path, RTLD_GLOBAL);
  tell("clFinish", dlsym(library, "clFinish"));
  tell("default clFinish", dlsym(RTLD_DEFAULT, "clFinish"));
  tell("a function it lacks", dlsym(library, "clCreatePipe"));
  tell("a function nobody has", dlsym(library, "clNonsense"));
  const cl_icd_dispatch table = lookUp(library);
  work(&table);
  tell("after the calls", library);
  printf("closed: %d\n", dlclose(library));
  tell("after closing", NULL);
}

int main(int argc, char** argv) {
  REQUIRE(argc > 2);
  const char* mode = argv[1];
  if (is(mode, "dlsym")) {
    const cl_icd_dispatch table = lookUp(load(argv[2], RTLD_LOCAL));
    work(&table);
  } else if (is(mode, "newer")) {
    callANewerFunction(load(argv[2], RTLD_LOCAL));
  } else if (is(mode, "layer")) {
    workThroughLayer(load(argv[2], RTLD_LOCAL), argv[3]);
  } else if (is(mode, "linker")) {
    askTheLinker(argv[2]);
  } else {
    // Each plugin is closed before the next, which then tends to get its addresses.
    for (int i = 2; i < argc; ++i) {
      void* plugin = load(argv[i], is(mode, "deepbind") ? RTLD_DEEPBIND : RTLD_LOCAL);
      ((void (*)(void))dlsym(plugin, "run"))();
      dlclose(plugin);
    }
  }
  return 0;
}
