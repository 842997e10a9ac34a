#include "model/symbols/user_frame.h"

#include <algorithm>
#include <cctype>
#include <string_view>

#include "model/symbols/function_name.h"
#include "model/symbols/python_frame.h"

namespace bufscope {
namespace {

// clang-format off
/// How the file name of a wrapper's module starts.
constexpr std::string_view kModuleNames[] = {
    "libbufscope", "libOpenCL",
    // Drivers.
    "libpocl", "libRusticlOpenCL", "libMesaOpenCL", "liboclgrind", "libmali", "libMali",
    "libGLES_mali", "libnvidia-opencl", "libcuda.so", "libamdocl", "libigdrcl", "libintelocl",
    "libPVROCL", "libVivanteOpenCL", "libCB.so", "libhsa-runtime",
    // Runtimes.
    "libc.so", "libc-2.", "libpthread", "libdl.so", "ld-linux", "ld-musl", "libstdc++", "libc++",
    "libgcc_s", "libffi", "libasan", "libtsan", "libgomp", "_ctypes.", "_cffi_backend."};

/// The name of a wrapper's source file.
constexpr std::string_view kFileNames[] = {
    "opencl.hpp", "cl2.hpp", "cl.hpp", "clpp11.hpp", "bufscope.h"};

/// Part of the path of a wrapper's source file.
constexpr std::string_view kFilePaths[] = {
    "/include/c++/", "/boost/compute/", "/opencl/runtime/"};

/// How the qualified name of a wrapper's function starts.
constexpr std::string_view kFunctionNames[] = {
    "cl::", "boost::compute::", "pyopencl::", "std::", "__gnu_cxx::", "__libc_",
    // OpenCV's stubs, which load each entry point on first use.
    "OPENCL_FN_", "opencl_fn",
    // The classes of clpp11.hpp.
    "clblast::Buffer<", "clblast::Context::", "clblast::Event::", "clblast::Kernel::",
    "clblast::Program::", "clblast::Queue::"};

/// The leading words of OpenCL's entry points. A function named like one forwards to it.
constexpr std::string_view kEntryPoints[] = {
    "clBuildProgram", "clCloneKernel", "clCommand", "clCompileProgram", "clCreate", "clEnqueue",
    "clFinalizeCommandBuffer", "clFinish", "clFlush", "clGet", "clImportMemory", "clLinkProgram",
    "clRelease", "clRetain", "clSet", "clSVM", "clUnload", "clWaitForEvents", "clDeviceMemAlloc",
    "clHostMemAlloc", "clSharedMemAlloc", "clMemFree", "clMemBlockingFree"};

/// Where libraries that the user did not write are installed.
constexpr std::string_view kSystemDirectories[] = {
    "/usr/lib", "/lib/", "/lib32/", "/lib64/", "/usr/local/lib", "/nix/store/"};
constexpr std::string_view kPackageDirectories[] = {"/site-packages/", "/dist-packages/"};
// clang-format on

using Patterns = std::span<const std::string_view>;

bool startsWithAny(std::string_view text, Patterns patterns) {
  return std::ranges::any_of(patterns, [&](auto pattern) { return text.starts_with(pattern); });
}

bool containsAny(std::string_view text, Patterns patterns) {
  return std::ranges::any_of(
      patterns, [&](auto pattern) { return text.find(pattern) != std::string_view::npos; });
}

std::string_view fileName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool isNamedLikeEntryPoint(std::string_view function) {
  const std::string_view name = unqualifiedName(function);
  // Whole words only, so that a user's clSetup() is not taken for one.
  return std::ranges::any_of(kEntryPoints, [&](std::string_view words) {
    return name.starts_with(words) &&
           (name == words || std::isupper(static_cast<unsigned char>(name[words.size()])));
  });
}

bool isInstalledLibrary(const Frame& frame) {
  return startsWithAny(frame.module, kSystemDirectories) ||
         containsAny(frame.module, kPackageDirectories);
}

/// The native frames come first. They are the user's unless a package is what Python called.
std::vector<std::size_t> findScriptPath(std::span<const Frame> frames) {
  const auto native = frames.first(std::ranges::find_if(frames, isScriptFrame) - frames.begin());
  const auto called = std::find_if_not(native.rbegin(), native.rend(), isWrapperFrame);
  std::vector<std::size_t> path;
  if (called != native.rend() && !isInstalledLibrary(*called) &&
      !fileName(called->module).starts_with("cv2."))
    path = findUserPath(native);
  for (const std::size_t index : ownScriptFrames(frames)) {
    const auto isRepeat = [&](auto known) { return keyOf(frames[known]) == keyOf(frames[index]); };
    if (std::ranges::none_of(path, isRepeat)) path.push_back(index);
    if (frames[index].function == "main") break;
  }
  if (path.empty()) path.push_back(native.size());
  return path;
}

bool hasScript(std::span<const Frame> frames) {
  return !frames.empty() && isScriptFrame(frames.back());
}

}  // namespace

bool wantsDebugInfo(const Frame& frame) {
  return frame.file.empty() && !frame.module.empty() && !isWrapperFrame(frame) &&
         !isInstalledLibrary(frame) && !frame.module.starts_with("/usr/bin/");
}

bool isPyOpenClFrame(const Frame& frame) {
  return frame.module.find("/pyopencl/_cl.") != std::string::npos;
}

const Frame* libraryFrameOf(const Stack& stack) {
  if (stack.location() == nullptr || stack.location()->line == 0) return nullptr;
  for (std::size_t i = stack.userFrame; i-- > 0;)
    if (!isScriptFrame(stack.frames[i]) && !isWrapperFrame(stack.frames[i]))
      return &stack.frames[i];
  return nullptr;
}

bool isWrapperFrame(const Frame& frame) {
  if (isScriptFrame(frame)) return isPythonLibrary(frame);
  return startsWithAny(fileName(frame.module), kModuleNames) || isInterpreterModule(frame.module) ||
         isPyOpenClFrame(frame) || std::ranges::count(kFileNames, fileName(frame.file)) != 0 ||
         containsAny(frame.file, kFilePaths) || startsWithAny(frame.function, kFunctionNames) ||
         isNamedLikeEntryPoint(frame.function);
}

std::size_t findUserFrame(std::span<const Frame> frames) {
  if (hasScript(frames)) return findScriptPath(frames).front();
  const auto caller = std::ranges::find_if_not(frames, isWrapperFrame);
  if (caller == frames.end()) return 0;
  if (caller->line == 0 && isInstalledLibrary(*caller)) {
    const auto withSource = std::find_if(caller, frames.end(), [](const Frame& frame) {
      return frame.line > 0 && !isWrapperFrame(frame) && !isInstalledLibrary(frame);
    });
    if (withSource != frames.end()) return withSource - frames.begin();
  }
  return caller - frames.begin();
}

std::vector<std::size_t> findUserPath(std::span<const Frame> frames) {
  if (frames.empty()) return {};
  if (hasScript(frames)) return findScriptPath(frames);
  std::vector<std::size_t> path{findUserFrame(frames)};
  const Frame& inner = frames[path.front()];
  // Without lines, only the symbols of the user's own binary tell callers from an interpreter's.
  const bool hasSymbols = !inner.function.empty() && !isInstalledLibrary(inner) &&
                          !inner.module.starts_with("/usr/bin/");
  for (std::size_t i = path.front() + 1; i < frames.size(); ++i) {
    const Frame& frame = frames[i];
    if (frames[i - 1].function == "main") break;
    const bool isPlaced =
        inner.line > 0
            ? frame.line > 0 && (frame.module == inner.module || !isInstalledLibrary(frame))
            : hasSymbols && !frame.function.empty() && frame.module == inner.module;
    const auto isRepeat = [&](std::size_t known) { return keyOf(frames[known]) == keyOf(frame); };
    if (isPlaced && !isWrapperFrame(frame) && std::ranges::none_of(path, isRepeat))
      path.push_back(i);
  }
  return path;
}

}  // namespace bufscope
