// The starts of CPython's structures, with runs of unneeded members as arrays. The compiler lays
// them out, so the offsets hold on any architecture. resources/tools/python_layout compares them
// with an interpreter's headers.
#include "capture/agent/record/python_layout.h"

#include <type_traits>

// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace bufscope::agent {
namespace {

struct PlainHead {
  std::intptr_t references;
  void* type;
};

struct FreeThreadedHead {
  std::uintptr_t thread;
  std::uint32_t flagsAndReferences[2];
  std::intptr_t sharedReferences;
  void* type;
};

template <typename Head>
struct SizedHead {
  Head head;
  std::intptr_t size;
};

template <typename Head>
void describeObjects(PythonLayout& layout, int minor) {
  struct Type {
    SizedHead<Head> head;
    const char* name;
    std::intptr_t size;
  };
  struct Bytes {
    SizedHead<Head> head;
    std::intptr_t hash;
    char bytes[1];
  };
  struct String {
    Head head;
    std::intptr_t length;
    std::intptr_t hash;
    std::uint32_t state;
  };
  layout.object = {offsetof(Head, type), offsetof(SizedHead<Head>, size), offsetof(Type, name),
                   offsetof(Type, size), offsetof(Bytes, bytes)};
  // Until 3.12, each kind of string has one more word, for its copy in wchar_t.
  const std::size_t wide = minor < 12 ? sizeof(void*) : 0;
  const std::size_t ascii = sizeof(String) + wide;
  const bool internedIsByte = std::is_same_v<Head, FreeThreadedHead> && minor >= 14;
  layout.string = {offsetof(String, length), offsetof(String, state), internedIsByte ? 8U : 2U,
                   ascii, ascii + 2 * sizeof(void*) + wide};
}

template <int Words, int Integers>
constexpr std::size_t frameOfThread() {
  struct Thread {
    void* words[Words];
    int integers[Integers];
    void* frame;
  };
  return offsetof(Thread, frame);
}

/// 3.9 and 3.10.
template <typename BeforeTraceFlags>
void describeFrameObjects(PythonLayout& layout) {
  struct Frame {
    SizedHead<PlainHead> head;
    void* previous;
    void* code;
    void* namespacesAndValues[5];
    BeforeTraceFlags traceOrDepth;
    char traceFlags[2];
    void* generator;
    int instruction;
  };
  struct Code {
    PlainHead head;
    int counts[6];
    int firstLine;
    void* tables[7];
    void* file;
    void* name;
    void* lineTable;
  };
  layout.thread.frame = 3 * sizeof(void*);
  layout.frame = {offsetof(Frame, previous), offsetof(Frame, code), offsetof(Frame, instruction)};
  layout.code = {offsetof(Code, firstLine), offsetof(Code, file), offsetof(Code, name),
                 offsetof(Code, lineTable)};
}

template <typename Head>
void describeCode(PythonLayout& layout, int minor) {
  struct Code {
    SizedHead<Head> head;
    void* tables[3];
    int counts[12];
    void* locals[2];
    void* file;
    void* name;
    void* qualifiedName;
    void* lineTable;
  };
  const std::size_t copies = layout.frame.copyIndex ? sizeof(void*) : 0;
  layout.code = {offsetof(Code, counts) + (minor == 11 ? 6 : 5) * sizeof(int),
                 offsetof(Code, file),
                 offsetof(Code, qualifiedName),
                 offsetof(Code, lineTable),
                 copies + 2 * sizeof(void*),
                 copies};
}

void describeFrames311(PythonLayout& layout) {
  struct Frame {
    void* functionAndNamespaces[4];
    void* code;
    void* object;
    void* previous;
    void* instruction;
    int stackTop;
    bool isEntry;
    char owner;
  };
  layout.frame = {offsetof(Frame, previous), offsetof(Frame, code), offsetof(Frame, instruction),
                  offsetof(Frame, owner)};
}

/// From 3.12 on.
template <typename StackTop, bool HasCopies = false>
void describeFrames(PythonLayout& layout) {
  struct Frame {
    void* code;
    void* previous;
    void* functionNamespacesAndObject[5];
    void* instruction;
    StackTop stackTop;
    std::uint16_t copyIndexAndReturnOffset[HasCopies ? 3 : 1];
    char owner;
  };
  layout.frame = {offsetof(Frame, previous), offsetof(Frame, code), offsetof(Frame, instruction),
                  offsetof(Frame, owner)};
  if (HasCopies) layout.frame.copyIndex = offsetof(Frame, copyIndexAndReturnOffset);
}

template <typename Head>
PythonLayout layoutWith(int minor) {
  PythonLayout layout{.lineTableFormat = LineTableFormat::Locations};
  describeObjects<Head>(layout, minor);
  switch (minor) {
    case 9:
      layout.lineTableFormat = LineTableFormat::Increments;
      describeFrameObjects<void*>(layout);
      return layout;
    case 10:
      layout.lineTableFormat = LineTableFormat::Ranges;
      describeFrameObjects<int>(layout);
      return layout;
    case 11:
      layout.thread = {frameOfThread<3, 7>(), sizeof(void*)};
      describeFrames311(layout);
      break;
    case 12:
      layout.thread = {frameOfThread<3, 7>(), 0};
      describeFrames<int>(layout);
      break;
    case 13:
      layout.thread.frame = frameOfThread<4, 9>();
      describeFrames<int>(layout);
      break;
    default:
      layout.thread.frame = minor == 14 ? frameOfThread<4, 9>() : frameOfThread<4, 10>();
      describeFrames<void*, std::is_same_v<Head, FreeThreadedHead>>(layout);
  }
  describeCode<Head>(layout, minor);
  return layout;
}

}  // namespace

std::optional<PythonLayout> pythonLayoutOf(int minor, bool freeThreaded) {
  if (minor < (freeThreaded ? 13 : kOldestPython) || minor > kNewestPython) return std::nullopt;
  return freeThreaded ? layoutWith<FreeThreadedHead>(minor) : layoutWith<PlainHead>(minor);
}

}  // namespace bufscope::agent
// NOLINTEND(modernize-avoid-c-arrays)
