#include "app/options/invocation.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "app/options/file_clash.h"
#include "app/options/help.h"
#include "capture/posix/quantities.h"

namespace bufscope {
namespace {

CLI::Option* addChoice(CLI::App& command, const std::string& name,
                       const std::vector<std::string>& choices, const std::string& description,
                       const std::function<void(const std::string&)>& take) {
  return command.add_option_function<std::string>(name, take, description)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// `take` throws std::runtime_error for a bad value.
void addQuantity(CLI::App& command, const char* name, const char* type, const char* description,
                 const std::function<void(const std::string&)>& take) {
  const auto checked = [take](const std::string& text) {
    try {
      take(text);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  command.add_option_function<std::string>(name, checked, description)->type_name(type);
}

/// In decimal, whatever it begins with.
std::uint64_t wholeNumber(const std::string& text, const std::string& option, std::uint64_t least) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least)
    throw std::runtime_error(
        fmt::format("{} cannot be '{}'; it takes a whole number from {}", option, text, least));
  return value;
}

void addSymbolOptions(CLI::App& command, SymbolOptions& symbols) {
  command
      .add_option_function<std::vector<std::string>>(
          "--sysroot",
          [&symbols](const std::vector<std::string>& folders) {
            for (const std::string& folder : folders)
              symbols.sysroots.push_back(std::filesystem::canonical(folder));
          },
          "A folder with the board's binaries or debug files (repeatable)")
      ->check(CLI::ExistingDirectory)
      ->allow_extra_args(false);
  command
      .add_option_function<std::vector<std::string>>(
          "--source-map",
          [&symbols](const std::vector<std::string>& maps) {
            for (const std::string& map : maps) {
              const std::size_t equals = map.find('=');
              if (equals == 0 || equals == std::string::npos ||
                  !std::filesystem::is_directory(map.substr(equals + 1)))
                throw CLI::ValidationError(
                    "--source-map", "'" + map + "' is not FROM=TO, where TO is a folder here");
              symbols.sourceMaps.emplace_back(map.substr(0, equals),
                                              std::filesystem::canonical(map.substr(equals + 1)));
            }
          },
          "Sources that were built in the folder FROM lie in TO (repeatable)")
      ->type_name("FROM=TO")
      ->allow_extra_args(false);
}

void addRemoteOptions(CLI::App& command, RecordOptions& record) {
  RemoteOptions& remote = record.remote;
  const CLI::Validator named(
      [](const std::string& text) { return text.empty() ? "it is empty" : ""; }, "");
  CLI::Option* connect = command
                             .add_option("--connect", remote.connect,
                                         "Use the board on which `bufscope-target serve` runs")
                             ->type_name("HOST:PORT")
                             ->check(named);
  command.add_option("--token-file", remote.tokenFile, "Its token (default: $BUFSCOPE_TOKEN)")
      ->needs(connect);
  command.add_option("--ssh", remote.ssh, "Use a board through ssh, as in pi@board")
      ->type_name("DEST")
      ->check(named)
      ->excludes(connect);
  command
      .add_option_function<int>(
          "--reconnect",
          [&remote](int seconds) { remote.reconnectTimeout = std::chrono::seconds(seconds); },
          "How long to try again when the link breaks (default 300)")
      ->check(CLI::Range(1, 1'000'000).description("SECONDS"));
  record.onLinkStatus = [](const LinkStatus& status) {
    if (!status.text.empty()) std::cerr << "bufscope: " + status.text + "\n";
  };
}

void addCaptureOptions(CLI::App& command, RecordOptions& record) {
  CaptureSettings& capture = record.capture;
  addChoice(command, "--check", {"calls", "contents", "access", "kernels"},
            "Check the calls alone, memory contents too (default), and then also the host's or the "
            "kernels' loads and stores",
            [&capture](const std::string& level) { capture.check = checkLevelNamed(level); });
  addQuantity(command, "--kernel-time", "TIME",
              "How long --check kernels may simulate one launch (default 10s)",
              [&record](const std::string& text) {
                record.kernelTime =
                    std::chrono::nanoseconds(posix::parseDuration(text, "--kernel-time"));
              });
  addChoice(
      command, "--emulate", {"noncoherent"},
      "Act like a strict driver that keeps its own copy of each buffer; --check access implies it",
      [&capture](const std::string& /*driver*/) { capture.emulated = true; });
  addChoice(command, "--inject", {"auto", "preload", "layer", "drop-in"},
            "How bufscope is loaded into the program (default auto)",
            [&capture](const std::string& way) { capture.inject = way; });
  addChoice(command, "--device-times", {"auto", "always", "never"},
            "Turn profiling on to get device times (default auto)",
            [&capture](const std::string& when) { capture.deviceTimes = when; });
  command.add_flag_callback(
      "--no-probe", [&capture] { capture.probes = false; },
      "Do not measure what the driver does with memory");
  addQuantity(command, "--budget", "PERCENT",
              "The share of the run that comparing contents may take; 100 compares everything "
              "(default 1.5, but check compares everything while that at most triples the run)",
              [&capture](const std::string& text) { capture.budget.emplace(text); });
  addQuantity(command, "--snapshots", "N|all",
              "Keep the first N launches at each call site, with their kernels' source and their "
              "buffers' contents",
              [&capture](const std::string& text) {
                capture.snapshots = posix::parseCountOrAll(text, "--snapshots");
              });
  addQuantity(command, "--snapshot-limit", "SIZE",
              "Stop keeping them past this many distinct bytes (default 2G)",
              [&capture](const std::string& text) {
                posix::parseSize(text, "--snapshot-limit", "64K");
                capture.snapshotLimit = text;
              });
  addQuantity(command, "--duration", "TIME",
              "Stop the program as Ctrl+C does after this long, as in 90s or 8h",
              [&capture](const std::string& text) {
                posix::parseDuration(text, "--duration");
                capture.duration = text;
              });
  command
      .add_flag_callback(
          "--detach", [&capture] { capture.detaches = true; },
          "End the capture after --duration, but leave the program running")
      ->needs("--duration");
  addQuantity(
      command, "--max-size", "SIZE",
      "Keep the session under this, as in 500M: all findings and totals, and the newest detail",
      [&record](const std::string& text) {
        record.maxSize = posix::parseSize(text, "--max-size", "4M");
      });
  command
      .add_option("--directory", record.directory,
                  "Where the program starts, here or on --ssh's board")
      ->type_name("DIR");
  command
      .add_option_function<std::vector<std::string>>(
          "--omit",
          [&record](const std::vector<std::string>& parts) {
            for (const std::string& part : parts) {
              if (part == "source") record.symbols.keepsSource = false;
              if (part == "output") record.omitsOutput = true;
            }
          },
          "Leave lines of source, or the program's output, out of the session (repeatable)")
      ->transform(CLI::IsMember({"source", "output"}, CLI::ignore_case))
      ->delimiter(',')
      ->allow_extra_args(false);
  addRemoteOptions(command, record);
  command
      .add_option_function<std::string>(
          "--spool-limit", [&capture](const std::string& size) { capture.spoolLimit = size; },
          "How much --ssh's board keeps while the link is down (default 64M)")
      ->type_name("SIZE")
      ->needs("--ssh");
  addSymbolOptions(command, record.symbols);
}

void addSuppressOption(CLI::App& command, ReportOptions& report) {
  command
      .add_option("--suppress", report.suppressionFiles,
                  "Suppress the findings that this file lists (repeatable)")
      ->allow_extra_args(false);
}

void addIncompleteOption(CLI::App& command, ReportOptions& report) {
  command.add_flag("--allow-incomplete", report.allowsIncomplete,
                   "Do not exit with 2 just because calls are missing from the capture");
}

void addReportOptions(CLI::App& command, ReportOptions& report,
                      const std::vector<std::string>& formats = {"text", "json", "sarif", "html"}) {
  addChoice(command, "--format", formats, "The report's format (default text)",
            [&report](const std::string& value) { report.format = value; });
  addChoice(command, "--fail-on", {"error", "warning", "note", "never"},
            "Exit with 1 on a finding of this severity or higher (default error)",
            [&report](const std::string& value) {
              report.failOn = value == "error"     ? Severity::Error
                              : value == "warning" ? Severity::Warning
                                                   : Severity::Note;
              if (value == "never") report.failOn.reset();
            });
  addIncompleteOption(command, report);
  command.add_option("--report-file", report.file, "Write the report to this file");
  addSuppressOption(command, report);
  command.add_option("--generate-suppressions", report.generatedSuppressions,
                     "Write a suppression file that covers the findings reported");
  command
      .add_option("--source-root", report.sourceRoot,
                  "What paths in SARIF and suppressions are relative to (default: the git root)")
      ->check(CLI::ExistingDirectory);
}

void addToleranceOption(CLI::App& command, ReportOptions& report) {
  addQuantity(command, "--tolerance", "ULPS",
              "How far floating-point results may differ, in units in the last place (default 32)",
              [&report](const std::string& text) {
                report.tolerance = wholeNumber(text, "--tolerance", 0);
              });
}

void addReplayOptions(CLI::App& command, Invocation& invocation) {
  ReportOptions& report = invocation.report;
  command
      .add_option("--device", invocation.device,
                  "A part of the device's or its platform's name (default: the first GPU, or else "
                  "the first)")
      ->type_name("NAME");
  addToleranceOption(command, report);
  addQuantity(
      command, "--time-limit", "TIME", "How long one launch and its build may take (default 60s)",
      [&invocation](const std::string& text) {
        invocation.timeLimit = static_cast<Time>(posix::parseDuration(text, "--time-limit"));
      });
  addChoice(command, "--format", {"text", "json"}, "The report's format (default text)",
            [&report](const std::string& value) { report.format = value; });
  command.add_option("--report-file", report.file, "Write the report to this file");
  command.add_flag("--allow-incomplete", report.allowsIncomplete,
                   "Do not exit with 2 just because no launch could be replayed");
}

void addSnapshotOptions(CLI::App& command, ExportOptions& exported) {
  addQuantity(command, "--call", "N", "The kept launch, by the number that report lists",
              [&exported](const std::string& text) {
                exported.call = CallId{wholeNumber(text, "--call", 1)};
              });
  command.add_flag("--before", exported.isBefore, "The buffer as it was before that launch")
      ->needs("--call");
  command
      .add_option("--type", exported.type,
                  "Read it as this, such as float4 (default: the kernel's argument)")
      ->type_name("TYPE")
      ->needs("--call");
  addChoice(command, "--pixels", {"grey", "rgb", "rgba", "bgr", "bgra", "yuyv", "nv12"},
            "How its PNG reads it (default: guessed)",
            [&exported](const std::string& value) { exported.pixels = value; })
      ->needs("--call");
  addQuantity(
      command, "--width", "PIXELS", "The width of its PNG (default: guessed)",
      [&exported](const std::string& text) { exported.width = wholeNumber(text, "--width", 1); });
}

void addExportOptions(CLI::App& command, ExportOptions& exported) {
  addChoice(command, "--format", {"perfetto", "csv", "png", "npy", "reproducer"},
            "The timeline; with --call and --buffer, a buffer as npy or png; with --call, a C "
            "program that repeats the launch",
            [&exported](const std::string& value) { exported.format = value; })
      ->required();
  command
      .add_option_function<std::uint32_t>(
          "--buffer", [&exported](std::uint32_t id) { exported.buffer = BufferId{id}; },
          "Only the buffer with this id")
      ->type_name("ID");
  const auto addTime = [&command](const char* name, std::optional<Time>& time, const char* text) {
    command
        .add_option_function<double>(
            name,
            [name, &time](double milliseconds) {
              if (std::isnan(milliseconds)) throw CLI::ValidationError(name, "not a number");
              time = std::llround(milliseconds * 1e6);
            },
            text)
        ->check(CLI::Range(0.0, 1e12).description("MS"));
  };
  addTime("--from", exported.from, "Begin this many milliseconds into the run");
  addTime("--to", exported.to, "End this many milliseconds into the run");
  addSnapshotOptions(command, exported);
}

void describeCommands(CLI::App& app, Invocation& invocation) {
  const auto add = [&](const char* name, Action action, const char* description) -> CLI::App& {
    return *app.add_subcommand(name, description)->callback([&invocation, action] {
      invocation.action = action;
    });
  };
  const auto addSession = [&invocation](CLI::App& command) {
    addSymbolOptions(command, invocation.record.symbols);
    return command.add_option("session", invocation.session, "A session or a raw capture");
  };
  addSession(app);
  addSuppressOption(app, invocation.report);

  CLI::App& run = add("run", Action::Run, "Open the window and watch a program live");
  addCaptureOptions(run, invocation.record);
  addSuppressOption(run, invocation.report);
  run.add_option("-o,--output", invocation.output, "Save the session here");

  CLI::App& record = add("record", Action::Record, "Record a program, with no window");
  addCaptureOptions(record, invocation.record);
  addIncompleteOption(record, invocation.report);
  record.add_option("-o,--output", invocation.output,
                    "The session file (default PROGRAM.bufscope)");

  CLI::App& check = add("check", Action::Check, "Record a program, then report to stderr");
  addCaptureOptions(check, invocation.record);
  addReportOptions(check, invocation.report);
  check.add_option("-o,--output", invocation.output, "Save the session here");

  CLI::App& report = add("report", Action::Report, "Print a session's findings");
  addSession(report)->required();
  addReportOptions(report, invocation.report);

  CLI::App& diff =
      add("diff", Action::Diff,
          "Compare two sessions: new findings, and the first launch whose results differ");
  diff.add_option("before", invocation.baseline, "The earlier session")->required();
  diff.add_option("after", invocation.session, "The later session")->required();
  addReportOptions(diff, invocation.report, {"text", "json", "sarif"});
  addToleranceOption(diff, invocation.report);
  addSymbolOptions(diff, invocation.record.symbols);

  CLI::App& replay =
      add("replay", Action::Replay,
          "Run a session's kept kernels on this machine's driver, and compare their results");
  addSession(replay)->required();
  addReplayOptions(replay, invocation);

  CLI::App& explain = add("explain", Action::Explain, "Explain a rule, or list them all");
  explain.add_option("rule", invocation.rule, "A rule's id");
  explain.add_flag("--markdown", invocation.markdown, "Print all rules as a manual page");

  CLI::App& probe = add("probe", Action::Probe, "Measure which memory is zero-copy on each device");
  addChoice(probe, "--format", {"text", "json"}, "The format (default text)",
            [&invocation](const std::string& value) { invocation.report.format = value; });
  probe.add_flag("--refresh", invocation.refresh, "Measure again what is cached");
  addRemoteOptions(probe, invocation.record);

  CLI::App& exported = add("export", Action::Export,
                           "Write a session's timeline, a buffer's contents or a reproducer");
  addSession(exported)->required();
  addExportOptions(exported, invocation.exported);
  exported
      .add_option("-o,--output", invocation.output, "The file to write, or a reproducer's folder")
      ->required();
}

/// The port launches nothing but what was named on the board.
void checkServed(const RecordOptions& record) {
  if (!record.command.empty() || !record.directory.empty())
    throw CLI::ValidationError(
        "with --connect, the program is the one that `bufscope-target serve` was given; --ssh can "
        "choose one");
  if (const auto rest = record.capture.withoutChecks().arguments(); !rest.empty())
    throw CLI::ValidationError("with --connect, give " + rest[0] + " to `bufscope-target serve`");
}

void checkExport(const ExportOptions& exported) {
  if (exported.to && exported.from.value_or(0) >= *exported.to)
    throw CLI::ValidationError("--to must be later than --from");
  const bool isReproducer = exported.format == "reproducer";
  const bool needsCall = exported.format == "npy" || isReproducer;
  if (needsCall && !exported.call)
    throw CLI::ValidationError("--format " + exported.format +
                               " needs --call; `bufscope report` lists the kept launches");
  if (exported.call && !needsCall && exported.format != "png")
    throw CLI::ValidationError("--call is for --format npy, png and reproducer");
  if (exported.call && (exported.from || exported.to))
    throw CLI::ValidationError("--from and --to are for the timeline, and not for --call");
  if ((exported.width || !exported.pixels.empty()) && (exported.format != "png" || !exported.call))
    throw CLI::ValidationError("--width and --pixels are for --format png with --call");
  if (isReproducer && (exported.buffer || exported.isBefore || !exported.type.empty()))
    throw CLI::ValidationError(
        "a reproducer has all buffers, so it takes no --buffer, --before or --type");
}

void checkTogether(const Invocation& invocation) {
  const bool launches = invocation.action == Action::Run || invocation.action == Action::Record ||
                        invocation.action == Action::Check;
  const bool served = !invocation.record.remote.connect.empty();
  if (served) checkServed(invocation.record);
  if (launches && !served && invocation.record.command.empty())
    throw CLI::ValidationError("name the program after \"--\", as in: -- ./app --its-option");
  if (!launches && !invocation.record.command.empty())
    throw CLI::ValidationError("only run, record and check take a program after \"--\"");
  checkExport(invocation.exported);
  if (const auto clash = findFileClash(invocation)) throw CLI::ValidationError(*clash);
}

}  // namespace

std::variant<Invocation, int> parseCommandLine(int argc, const char* const* argv) {
  Invocation invocation;
  // The program's own arguments are none of the parser's business.
  const auto* const separator = std::find(argv, argv + argc, std::string_view("--"));
  if (separator != argv + argc) invocation.record.command.assign(separator + 1, argv + argc);

  CLI::App app("Shows the life of each OpenCL buffer in a program, and the mistakes made with it.",
               "bufscope");
  app.set_version_flag("--version", "bufscope " BUFSCOPE_VERSION);
  app.require_subcommand(0, 1);
  setHelpLayout(app);
  describeCommands(app, invocation);
  try {
    app.parse(static_cast<int>(separator - argv), argv);
    checkTogether(invocation);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    const bool forgotSeparator = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr &&
                                 separator == argv + argc && !commands.empty() &&
                                 commands[0]->get_option_no_throw("--inject") != nullptr;
    std::cerr << "bufscope: " << error.what()
              << (forgotSeparator ? "; put \"--\" before the program" : "") << " (see bufscope "
              << (commands.empty() ? "" : commands[0]->get_name() + " ") << "--help)\n";
    return kFailureStatus;
  }
  return invocation;
}

}  // namespace bufscope
