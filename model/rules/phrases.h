#pragma once

#include <string>

#include "model/track/objects.h"

// How findings name the program's objects and commands.
namespace bufscope {

/// "'frame'", or "the buffer at camera.c:41" for one with no name.
std::string named(const Memory& memory);
/// As above for memory; "the kernel 'blur'", "queue 2", "the event".
std::string named(const Object& object);
/// "kernel 'blur'", or "clEnqueueReadBuffer".
std::string named(const Command& command);
/// "reads", "writes", "may write" or "uses".
std::string_view verbOf(const Command& command, const Use& use);
/// "bytes 4096 to 8191", counted from the start of `memory`.
std::string rangeText(const Memory& memory, const Region& region);
/// The name of the kernel parameter behind a use, or "argument 2".
std::string parameterText(const Command& command, const Use& use);
/// A sentence, with a space in front, for a use without code.
std::string unknownCodeText(const Command& command, const Use& use);
/// "clReleaseEvent".
std::string_view releaseFunctionOf(ObjectType type);
/// The same, or "clSVMFree" and its like.
std::string_view releaseFunctionOf(const Object& object);
std::string_view unmapFunctionOf(const Memory& memory);
/// Null unless it is SVM, USM or managed memory.
const Memory* asAllocation(const Object& object);
/// With its first letter in upper case, to begin a sentence.
std::string capitalised(std::string text);

}  // namespace bufscope
