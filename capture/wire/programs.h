#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What a capture says of programs. The numbers are part of the file format.
namespace bufscope::wire {

/// A build's code comes first, and the rest belongs to that.
enum class ProgramPart : std::uint8_t {
  Source = 1,
  Il = 2,
  Options = 3,
  /// The macros that one device defines, as NAME or NAME=VALUE with spaces between.
  Device = 4,
  Directory = 5,   ///< The working directory, if any file is included.
  FilePath = 6,    ///< Of a file that it may include. Contents follows.
  HeaderName = 7,  ///< Of a header that clCompileProgram was given. Contents follows.
  Contents = 8,
};

/// Stands among a device's macros.
inline constexpr std::string_view kAddressBits = "address_bits";
/// All parts of one build.
inline constexpr std::size_t kMaxProgramBytes = 32 << 20;

/// Why a kernel's code was not read. model/data/unjudged.cpp has the words.
enum class UnknownCode : std::uint8_t {
  NotRecorded = 0,
  Binary = 1,
  BuiltIn = 2,
  TooLarge = 3,
  NoCompiler = 4,
  DoesNotCompile = 5,
  DriverMacro = 6,
  Option = 7,
  TooCostly = 8,
  Specialized = 9,
  Mismatch = 10,
  NoTranslator = 11,
  Omitted = 12,  ///< Only from a snapshot, by --omit source.
};

/// What its #include lines name, as parts of `text`.
inline std::vector<std::string_view> includedNames(std::string_view text) {
  constexpr std::string_view kDirective = "include";
  constexpr std::size_t kNone = std::string_view::npos;
  std::vector<std::string_view> names;
  for (std::size_t hash = text.find('#'); hash != kNone; hash = text.find('#', hash + 1)) {
    const std::size_t word = text.find_first_not_of(" \t", hash + 1);
    if (word == kNone || !text.substr(word).starts_with(kDirective)) continue;
    const std::size_t open = text.find_first_not_of(" \t", word + kDirective.size());
    if (open == kNone || (text[open] != '"' && text[open] != '<')) continue;
    const std::size_t close = text.find_first_of("\">\n", open + 1);
    if (close != kNone) names.emplace_back(text.substr(open + 1, close - open - 1));
  }
  return names;
}

/// At white space outside double quotes, which are dropped.
inline std::vector<std::string> splitBuildOptions(std::string_view options) {
  std::vector<std::string> words;
  bool quoted = false;
  bool inWord = false;
  for (const char letter : options) {
    const bool separates = !quoted && static_cast<unsigned char>(letter) <= ' ';
    if (!separates && !inWord) words.emplace_back();
    inWord = !separates;
    if (letter == '"')
      quoted = !quoted;
    else if (inWord)
      words.back() += letter;
  }
  // "-D X" is "-DX".
  std::vector<std::string> joined;
  for (std::string& word : words) {
    if (!joined.empty() &&
        (joined.back() == "-D" || joined.back() == "-U" || joined.back() == "-I"))
      joined.back() += word;
    else
      joined.push_back(std::move(word));
  }
  return joined;
}

}  // namespace bufscope::wire
