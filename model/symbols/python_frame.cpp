#include "model/symbols/python_frame.h"

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {
namespace {

constexpr std::string_view kPackageFolders[] = {"/site-packages/", "/dist-packages/"};
constexpr std::string_view kStandardFolders[] = {"/lib/python3.", "/lib64/python3."};
/// What the prompts call the code that is typed at them.
constexpr std::string_view kPromptFiles[] = {"<stdin", "<python-input", "<ipython-input"};
/// These are never the program, even where they are all that a stack has.
constexpr std::string_view kBindingPackages[] = {"pyopencl", "pytools", "cv2", "numpy"};
constexpr std::string_view kInterpreterFolders[] = {"Objects/", "Python/", "Modules/", "Include/"};

bool holdsAny(std::string_view text, std::span<const std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

/// `app` for a file in `site-packages/app`, and empty for one that is not installed.
std::string_view packageOf(const Frame& frame) {
  const std::string_view file = frame.file;
  for (const std::string_view folder : kPackageFolders)
    if (const std::size_t at = file.rfind(folder); at != file.npos) {
      const std::string_view rest = file.substr(at + folder.size());
      return rest.substr(0, rest.find('/'));
    }
  return {};
}

/// Whether it is the few lines that an installer puts in `bin`, beside the package's `lib`.
bool launches(const Frame& frame, const Frame& installed) {
  const std::string_view file = frame.file;
  const std::string_view folder = file.substr(0, file.size() - baseName(file).size());
  return frame.function == "<module>" && folder.ends_with("/bin/") && !file.ends_with(".py") &&
         installed.file.starts_with(std::string(folder.substr(0, folder.size() - 4)) + "lib");
}

template <typename Test>
std::vector<std::size_t> scriptFramesThat(std::span<const Frame> frames, Test test) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < frames.size(); ++i)
    if (isScriptFrame(frames[i]) && test(frames[i])) found.push_back(i);
  return found;
}

}  // namespace

bool isInterpreterModule(std::string_view path) {
  std::string_view name = baseName(path);
  if (name.starts_with("lib")) name = name.substr(3, name.find(".so") - 3);
  constexpr std::string_view kPython = "python";
  return name.starts_with(kPython) &&
         name.find_first_not_of("0123456789.tdm", kPython.size()) == name.npos;
}

bool runsPythonCode(const Frame& frame) {
  return frame.function.starts_with("_PyEval_") || frame.function.starts_with("PyEval_") ||
         frame.function.starts_with("_TAIL_CALL_");
}

bool mayBeInterpreters(const Frame& frame) {
  return frame.line == 0 || holdsAny(frame.file, kInterpreterFolders);
}

bool isPythonLibrary(const Frame& frame) {
  if (frame.file.starts_with('<')) return !holdsAny(frame.file, kPromptFiles);
  return holdsAny(frame.file, kPackageFolders) || holdsAny(frame.file, kStandardFolders);
}

std::vector<std::size_t> ownScriptFrames(std::span<const Frame> frames) {
  auto own = scriptFramesThat(frames, [](const Frame& frame) { return !isPythonLibrary(frame); });
  if (own.empty())  // As from `python -c`.
    own = scriptFramesThat(frames, [](const Frame& frame) { return frame.file == "<string>"; });
  if (own.size() > 1) return own;

  // The program may be an installed package itself.
  const auto installed = scriptFramesThat(frames, [](const Frame& frame) {
    const std::string_view package = packageOf(frame);
    return !package.empty() && std::ranges::count(kBindingPackages, package) == 0;
  });
  if (installed.empty()) return own;
  const Frame& outermost = frames[installed.back()];
  if (!own.empty() && !launches(frames[own.front()], outermost)) return own;
  return scriptFramesThat(
      frames, [&](const Frame& frame) { return packageOf(frame) == packageOf(outermost); });
}

}  // namespace bufscope
