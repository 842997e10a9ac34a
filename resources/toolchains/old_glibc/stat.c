// Before 2.33, these were inline calls of functions that take the version of struct stat.
#ifdef __arm__
enum { kLayout = 3 };
#else
enum { kLayout = 0 };
#endif

#define STAT(name, versioned, File)                                     \
  int old_##name(int layout, File file, void* into) __asm__(versioned); \
  int new_##name(File file, void* into) __asm__(#name);                 \
  int new_##name(File file, void* into) { return old_##name(kLayout, file, into); }

STAT(stat, "__xstat", const char*)
STAT(stat64, "__xstat64", const char*)
STAT(lstat, "__lxstat", const char*)
STAT(lstat64, "__lxstat64", const char*)
STAT(fstat, "__fxstat", int)
STAT(fstat64, "__fxstat64", int)
