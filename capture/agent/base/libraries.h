#pragma once

#include <cstdint>
#include <string_view>

// The agent's dealings with the dynamic linker. None leaves an error for the program's dlerror().
namespace bufscope::agent {

using Dlsym = void* (*)(void*, const char*);
/// The dlsym that the program would have called. Works before any constructor has run.
Dlsym nextDlsym();
/// The definition that the program itself binds to.
void* findFirst(const char* name);

bool isInAgent(const void* address);

/// A library that is loaded already.
class Library {
 public:
  static Library containing(const void* address);
  Library(const Library&) = delete;
  ~Library();

  const void* base() const { return base_; }
  /// The definition in it or its dependencies, unless that is the agent's.
  void* find(const char* name) const;
  /// Whether it has a definition of its own.
  bool defines(const char* name) const;
  /// Keeps it loaded, since wrappers will point into it.
  void pin() const;
  /// Whether it is an ICD loader, going by its file name.
  bool isLoader() const;

 private:
  Library(const void* base, const char* path);

  const void* base_;
  const char* path_;
  void* handle_;
};

/// The definition of `name` in any loaded OpenCL library, a loader first.
void* findAnywhere(const char* name);

/// The real dlclose.
int closeLibrary(void* handle);

}  // namespace bufscope::agent
