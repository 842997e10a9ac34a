#include "model/suppress/suppression_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "model/rules/rule_kind.h"
#include "model/suppress/text_file.h"

namespace bufscope {
namespace {

constexpr std::size_t kMaxLineBytes = 4096;
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
constexpr std::array<std::pair<std::string_view, std::string Suppression::*>, 5> kKeys{
    {{"rule", &Suppression::rule},
     {"file", &Suppression::file},
     {"function", &Suppression::function},
     {"module", &Suppression::module},
     {"buffer", &Suppression::buffer}}};

class LineParser {
 public:
  LineParser(std::string_view line, const std::string& origin, int number)
      : rest_(line), entry_{.origin = origin, .line = number} {}

  /// Its text is empty if the line is blank or a comment.
  Suppression parse() {
    if (rest_.size() > kMaxLineBytes)
      refuse(fmt::format("the line is longer than {}", counted(kMaxLineBytes, "byte")));
    skipSpace();
    const std::string_view whole = rest_;
    while (!rest_.empty() && !rest_.starts_with('#')) {
      takeCondition();
      entry_.text = whole.substr(0, whole.size() - rest_.size());
      skipSpace();
    }
    if (take('#')) skipSpace();
    entry_.comment = rest_.substr(0, rest_.find_last_not_of(" \t") + 1);
    checkRule();
    return std::move(entry_);
  }

 private:
  [[noreturn]] void refuse(std::string reason) const {
    std::ranges::replace_if(
        reason, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
    throw Error(fmt::format("{}:{}: {}", entry_.origin, entry_.line, reason));
  }

  bool take(char character) {
    if (!rest_.starts_with(character)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  char takeAny() {
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  std::size_t spaceAhead() const {
    if (rest_.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
    return rest_.starts_with(' ') || rest_.starts_with('\t') ? 1 : 0;
  }

  void skipSpace() {
    while (const std::size_t size = spaceAhead()) rest_.remove_prefix(size);
  }

  bool atWordEnd() const { return rest_.empty() || spaceAhead() > 0 || rest_.starts_with('#'); }

  void takeCondition() {
    std::string key;
    while (!atWordEnd() && !rest_.starts_with('=')) key += takeAny();
    skipSpace();
    if (!take('='))
      refuse(
          fmt::format("expected KEY=PATTERN, as in rule=event-leak, but found '{}'; "
                      "a pattern with spaces needs quotes",
                      key));
    const std::string name = inLowerCase(key);
    const auto* const known =
        std::ranges::find_if(kKeys, [&name](const auto& each) { return each.first == name; });
    if (known == kKeys.end())
      refuse(fmt::format("unknown key '{}'; the keys are rule, file, function, module and buffer",
                         key));
    std::string& pattern = entry_.*known->second;
    if (!pattern.empty()) refuse(fmt::format("'{}' is given twice; write a line for each", name));
    skipSpace();
    pattern = rest_.starts_with('"') || rest_.starts_with('\'') ? takeQuoted() : takeBare();
    if (pattern.empty()) refuse(fmt::format("'{}' has no pattern", name));
  }

  /// The backslash of an escape stays, for fnmatch.
  void takeCharacter(std::string& pattern) {
    pattern += takeAny();
    if (pattern.back() != '\\') return;
    if (rest_.empty() || std::isalnum(static_cast<unsigned char>(rest_.front())) != 0)
      refuse("a backslash goes only before punctuation or a space; write paths with /");
    pattern += takeAny();
  }

  std::string takeQuoted() {
    const char quote = takeAny();
    std::string pattern;
    while (!take(quote)) {
      if (rest_.empty()) refuse("a quote is not closed");
      takeCharacter(pattern);
    }
    if (!atWordEnd()) refuse("a space must follow the closing quote");
    return pattern;
  }

  std::string takeBare() {
    if (rest_.starts_with("“") || rest_.starts_with("‘"))
      refuse("the pattern has curly quotes; write straight ones");
    std::string pattern;
    while (!atWordEnd()) {
      if (rest_.starts_with('"')) refuse("quotes go around the whole pattern");
      if (rest_.starts_with('='))
        refuse(
            fmt::format("unexpected '=' after '{}'; conditions are separated by spaces, each has "
                        "a pattern, and a pattern with '=' needs quotes",
                        pattern));
      takeCharacter(pattern);
    }
    if (pattern.ends_with(',') || pattern.ends_with(';'))
      refuse(fmt::format("conditions are separated by spaces, not by '{}'", pattern.back()));
    return pattern;
  }

  /// A misspelt id and one from a later version look alike, so the author has to say which it is.
  void checkRule() {
    std::string& rule = entry_.rule;
    rule = inLowerCase(rule);
    std::ranges::replace(rule, '_', '-');
    if (rule.empty() || rule.find_first_of("*?[") != std::string::npos || findRule(rule) != nullptr)
      return;
    refuse(
        fmt::format("there is no rule '{0}'; 'bufscope explain' lists them. If a later version "
                    "has it, write rule={0}*",
                    rule));
  }

  std::string_view rest_;
  Suppression entry_;
};

}  // namespace

Suppression parseSuppression(const std::string& line, const std::string& origin, int number) {
  return LineParser(line, origin, number).parse();
}

std::vector<Suppression> readSuppressions(const std::string& file) {
  std::vector<Suppression> entries;
  int number = 0;
  bool coversAllCallers = false;
  for (const std::string& line : readTextLines(file, kMaxSuppressionFileBytes)) {
    if (line.starts_with(kFirstGeneratedHeading)) coversAllCallers = true;
    if (line.starts_with(kGeneratedHeading)) coversAllCallers = false;
    Suppression entry = parseSuppression(line, file, ++number);
    entry.coversAllCallers = coversAllCallers && !entry.rule.empty() && !entry.function.empty();
    if (!entry.text.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace bufscope
