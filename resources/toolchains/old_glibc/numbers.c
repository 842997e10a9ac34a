// From 2.38 on, the headers give these functions new names, under which they also read "0b101".
#include <stdarg.h>

#define STRTO(name, Number)                                                             \
  Number old_##name(const char* text, char** end, int base) __asm__(#name);             \
  Number new_##name(const char* text, char** end, int base) __asm__("__isoc23_" #name); \
  Number new_##name(const char* text, char** end, int base) { return old_##name(text, end, base); }

STRTO(strtol, long)
STRTO(strtoul, unsigned long)
STRTO(strtoll, long long)
STRTO(strtoull, unsigned long long)

int oldScan(const char* text, const char* format, va_list values) __asm__("__isoc99_vsscanf");
int newScan(const char* text, const char* format, ...) __asm__("__isoc23_sscanf");

int newScan(const char* text, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int found = oldScan(text, format, values);
  va_end(values);
  return found;
}
