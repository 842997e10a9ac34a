#include "app/options/help.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sstream>
#include <utility>

namespace bufscope {
namespace {

std::string entry(const std::string& term, const std::string& meaning) {
  constexpr std::size_t kIndent = 26;
  constexpr std::size_t kWidth = 80;
  std::string text;
  std::string line = "  " + term;
  if (line.size() + 2 > kIndent) text = std::exchange(line, "") + "\n";
  line.resize(kIndent - 1, ' ');
  std::istringstream words(meaning);
  for (std::string word; words >> word; line += " " + word)
    if (line.size() >= kIndent && line.size() + 1 + word.size() > kWidth)
      text += std::exchange(line, std::string(kIndent - 1, ' ')) + "\n";
  return text + line + "\n";
}

/// CLI11 writes "TEXT", "TEXT:DIR" or "TEXT:{a,b}" unless an option names its own value.
std::string valueOf(const CLI::Option& option) {
  std::string name = option.get_type_name();
  const std::size_t colon = name.find(':');
  const std::string type = name.substr(0, colon);
  if (colon != std::string::npos &&
      (type == "TEXT" || type == "INT" || type == "UINT" || type == "FLOAT"))
    name.erase(0, colon + 1);
  if (!name.starts_with('{')) return name == "TEXT" ? "FILE" : name;
  std::ranges::replace(name, ',', '|');
  return name.substr(1, name.size() - 2);
}

std::string termOf(const CLI::Option& option) {
  if (option.get_positional()) {
    std::string name = option.get_name();
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return name;
  }
  std::string term;
  for (const std::string& letter : option.get_snames()) term += "-" + letter + ", ";
  term += "--" + option.get_lnames().front();
  return option.get_items_expected_max() == 0 ? term : term + " " + valueOf(option);
}

std::string usageOf(const CLI::App& command) {
  const bool isProgram = command.get_parent() == nullptr;
  std::string usage =
      "Usage: bufscope " + (isProgram ? "" : command.get_name() + " ") + "[OPTIONS]";
  for (const CLI::Option* option : command.get_options()) {
    const std::string term = termOf(*option);
    if (option->get_required())
      usage += " " + (option->get_snames().empty() ? term : term.substr(term.find("--")));
    else if (option->get_positional())
      usage += " [" + term + "]";
  }
  if (command.get_option_no_throw("--inject") != nullptr)
    usage += " -- PROGRAM [ARGUMENTS...]\n       bufscope " + command.get_name() +
             " [OPTIONS] --connect HOST:PORT";
  return usage + (isProgram ? "\n       bufscope COMMAND [OPTIONS] ...\n" : "\n");
}

std::string statusesOf(const std::string& command) {
  const std::string failed = entry("2", "bufscope could not do its job, and says why");
  const std::string incomplete =
      entry("2", "Calls are missing, or bufscope could not do its job; it says why");
  if (command == "record")
    return entry("the program's own", "128 + N if signal N ended it") + incomplete;
  if (command == "check")
    return entry("0", "No finding reaches --fail-on") +
           entry("1", "One does, or the program failed") + incomplete;
  if (command == "report")
    return entry("0", "No finding reaches --fail-on") + entry("1", "One does") + incomplete;
  if (command == "diff")
    return entry("0", "No new finding reaches --fail-on, and no result differs") +
           entry("1", "One does") +
           entry("2",
                 "Calls are missing, no snapshot could be compared, or bufscope could not do its "
                 "job; it says why");
  if (command == "replay")
    return entry("0", "No result differs") + entry("1", "One does") +
           entry("2", "No launch could be replayed, or bufscope could not do its job; it says why");
  return entry("0", "Success") + failed;
}

std::string environment() {
  return entry("BUFSCOPE_TOKEN", "The token for --connect, unless --token-file is given") +
         entry("BUFSCOPE_TARGET", "The bufscope-target to run (default: the one beside bufscope)") +
         entry("BUFSCOPE_BUNDLE", "The folder with bin/ and lib/ that --ssh copies to a board") +
         entry("BUFSCOPE_OPENCL_LIBRARY",
               "The real OpenCL library, for the probe, replay and --inject drop-in") +
         entry("BUFSCOPE_PROBE_SECONDS", "The probe's time limit (default 30)") +
         entry("BUFSCOPE_NO_TIME_LIMIT", "If set, opening a file may take any time") +
         entry("XDG_CACHE_HOME",
               "Holds bufscope/, with the probe's results and files fetched from boards (default "
               "~/.cache)") +
         entry("TMPDIR", "Where temporary sessions and spools go (default /tmp)") +
         entry("NO_COLOR", "If set, reports have no colour");
}

std::string helpOf(const CLI::App& command) {
  const bool isProgram = command.get_parent() == nullptr;
  std::string text = command.get_description() + (isProgram ? "" : ".") + "\n\n" + usageOf(command);
  if (isProgram) {
    text += "\nWith no command, it opens the window. Each command has its own --help.\n";
    text += "\nCommands:\n";
    for (const CLI::App* each : command.get_subcommands({}))
      text += entry(each->get_name(), each->get_description());
  }
  text += "\nOptions:\n";
  for (const bool positional : {true, false})
    for (const CLI::Option* option : command.get_options())
      if (option->get_positional() == positional && !option->get_group().empty())
        text += entry(termOf(*option), option->get_description());
  text += "\nExit status:\n" + statusesOf(command.get_name());
  return isProgram ? text + "\nEnvironment:\n" + environment() : text;
}

}  // namespace

void setHelpLayout(CLI::App& app) {
  app.formatter_fn([](const CLI::App* command, const std::string& /*name*/,
                      CLI::AppFormatMode /*mode*/) { return helpOf(*command); });
}

}  // namespace bufscope
