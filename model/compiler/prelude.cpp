#include "model/compiler/prelude.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace bufscope {
namespace {

using Names = std::set<std::string, std::less<>>;

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool startsWithAny(std::string_view word, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [word](auto start) { return word.starts_with(start); });
}

/// Whether a condition may differ between OpenCL C 1.2 and the later versions.
bool tellsVersionsApart(std::string_view line) {
  static const llvm::Regex kAlike(
      "defined[ (]*__OPENCL_C_VERSION__|def +__OPENCL_C_VERSION__|"
      "__OPENCL_C_VERSION__ *(<|>=) *(1[012]0|CL_VERSION_1_[012])");
  std::string rest(line);
  while (rest.find("__OPENCL_C_VERSION__") != std::string::npos) {
    if (!kAlike.match(rest)) return true;
    rest = kAlike.sub("", rest);
  }
  return false;
}

/// The macros that a text's directives name, whether or not those lines are compiled.
struct MacroUse {
  void add(std::string_view text) {
    std::string line;
    for (std::size_t at = 0; at <= text.size(); ++at) {
      const std::string_view rest = text.substr(at);
      if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
        at = text.find('\n', at);
      } else if (rest.starts_with("/*")) {
        at = std::min(text.find("*/", at + 2), text.size() - 2) + 1;
        line += ' ';
      } else if (rest.starts_with("//")) {
        at = std::min(text.find('\n', at), text.size()) - 1;
      } else if (rest.empty() || rest.front() == '\n') {
        addLine(std::exchange(line, {}));
      } else {
        line += rest.front();
      }
    }
  }

  void addLine(std::string_view line) {
    const std::size_t hash = line.find_first_not_of(" \t\r");
    if (hash == std::string_view::npos || line[hash] != '#') return;
    std::vector<std::string> words(1);
    for (const char letter : line) {
      if (llvm::isAlnum(letter) || letter == '_')
        words.back() += letter;
      else if (!words.back().empty())
        words.emplace_back();
    }
    const bool isCondition = startsWithAny(words[0], {"if", "elif"});
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (i == 1 && words[0] == "define") defined.insert(words[i]);
      if (isCondition || words[i - 1] == "defined") tested.insert(words[i]);
    }
    dependsOnVersion |= isCondition && tellsVersionsApart(line);
  }

  Names defined;
  Names tested;
  bool dependsOnVersion = false;
};

bool isDeviceMacro(std::string_view name) {
  return startsWithAny(name, {"cl_", "cles_", "__opencl_c_"}) ||
         isAmong(name, {"__IMAGE_SUPPORT__", "__ENDIAN_LITTLE__", "__EMBEDDED_PROFILE__",
                        "__OPENCL_VERSION__"});
}

/// Whether drivers may differ in it.
bool isDriverMacro(std::string_view name) {
  const bool isAlikeEverywhere =
      isAmong(name, {"__OPENCL_C_VERSION__", "__OPENCL_CPP_VERSION__", "__FAST_RELAXED_MATH__",
                     "__cplusplus", "__LINE__", "__FILE__", "__APPLE__", "__MACOSX", "__MINGW32__",
                     "__CYGWIN__", "__CUDACC__", "__CUDACC_RTC__", "__CUDA_ARCH__", "__HIPCC__",
                     "__HIP_DEVICE_COMPILE__", "__METAL_VERSION__"});
  return !isAlikeEverywhere &&
         startsWithAny(name, {"__", "FP_FAST_", "CL_DEVICE_", "POCL_", "LLVM_", "_VIV_"});
}

/// Empty if the device does not define it.
std::optional<std::string> valueOn(std::string_view device, std::string_view name) {
  llvm::SmallVector<llvm::StringRef> macros;
  llvm::SplitString({device.data(), device.size()}, macros);
  for (const llvm::StringRef macro : macros)
    if (const auto [own, value] = macro.split('='); std::string_view(own) == name)
      return value.empty() ? "1" : value.str();
  return std::nullopt;
}

/// Testing a poisoned macro is an error, but only on a line that is compiled.
std::string macrosFor(const BuildUnit& unit, const MacroUse& use, const Prelude& prelude) {
  const bool hasFeatures = std::ranges::count(prelude.options, "-cl-std=CL3.0") > 0;
  std::string text;
  for (const std::string& name : use.tested) {
    bool varies = isDriverMacro(name) && !use.defined.contains(name);
    if (name == "__OPENCL_C_VERSION__") varies = !prelude.choosesVersion && use.dependsOnVersion;
    if (isDeviceMacro(name)) {
      std::set<std::optional<std::string>> values;
      for (const std::string_view device : unit.devices) values.insert(valueOn(device, name));
      varies = values.size() != 1 || (name.starts_with("__opencl_c_") && !hasFeatures);
      text += fmt::format("#undef {}\n", name);
      if (!varies && *values.begin())
        text += fmt::format("#define {} {}\n", name, **values.begin());
    }
    if (varies) text += fmt::format("#pragma GCC poison {}\n", name);
  }
  return text;
}

}  // namespace

std::optional<Prelude> preludeFor(const BuildUnit& unit) {
  Prelude prelude;
  std::string definitions;
  for (const std::string& word : wire::splitBuildOptions(unit.options)) {
    const std::string value = word.substr(std::min<std::size_t>(word.size(), 2));
    if (word.starts_with("-D")) {
      const std::size_t equals = value.find('=');
      definitions += fmt::format("#define {} {}\n", value.substr(0, equals),
                                 equals == std::string::npos ? "1" : value.substr(equals + 1));
    } else if (word.starts_with("-U")) {
      definitions += fmt::format("#undef {}\n", value);
    } else if (word.starts_with("-I")) {
      prelude.options.push_back("-I" +
                                (std::filesystem::path("/") / unit.directory / value).string());
    } else if (isAmong(word, {"-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0",
                              "-cl-std=CL3.0", "-cl-std=CLC++", "-cl-std=CLC++1.0",
                              "-cl-std=CLC++2021"})) {
      prelude.options.push_back(word);
      prelude.choosesVersion = true;
    } else if (isAmong(word, {"-cl-fast-relaxed-math", "-cl-single-precision-constant"})) {
      prelude.options.push_back(word);
    } else if (startsWithAny(word, {"-cl-std", "-Wp,"}) ||
               !startsWithAny(word, {"-cl-", "-w", "-W", "-g", "-O", "-nv-", "-fkernel-",
                                     "-fno-kernel-", "-fbin-", "-fno-bin-", "-qcom-", "-ze-"})) {
      return std::nullopt;
    }
  }
  MacroUse use;
  use.add(definitions);
  use.add(unit.code);
  for (const BuildUnit::File& file : unit.files) use.add(file.contents);
  prelude.text = macrosFor(unit, use, prelude) + definitions;
  prelude.has32BitAddresses =
      !unit.devices.empty() && valueOn(unit.devices.front(), wire::kAddressBits) == "32";
  return prelude;
}

}  // namespace bufscope
