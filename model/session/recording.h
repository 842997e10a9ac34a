#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/data/entities.h"
#include "model/data/error.h"
#include "model/remote/remote_options.h"
#include "model/session/capture_settings.h"
#include "model/symbols/symbol_options.h"

namespace bufscope {

struct RecordOptions {
  std::vector<std::string> command;
  CaptureSettings capture;
  bool live = false;      ///< Publish several times a second, for a window that watches.
  std::string directory;  ///< Where the program starts. Empty for this process's own.
  /// All of the program's "NAME=value", in place of this process's own.
  std::optional<std::vector<std::string>> environment;
  /// The program's output goes into the session and nowhere else, and it has no input. It is not
  /// sent the signals of this process's terminal.
  bool keepsOutput = false;

  /// On a board, `environment` does not apply, and the output is always kept: unless `keepsOutput`,
  /// it is also shown here. Over TCP the board chooses all but the check level and emulation.
  RemoteOptions remote;
  LinkListener onLinkStatus;
  SymbolOptions symbols;
  std::chrono::nanoseconds kernelTime = kDefaultKernelTime;
  bool omitsOutput = false;   ///< Whatever the above say, the session gets none of it.
  std::uint64_t maxSize = 0;  ///< Of the session, in bytes. 0 for no limit.
  bool isForReport = false;   ///< The session will serve a report, and nothing else.
  /// Called while the analysis catches up with a program that has ended.
  std::function<void(double fraction)> onCatchingUp;
  /// Called when an error or a warning has come or gone while the program runs.
  std::function<void(const std::filesystem::path& session)> onFindings;
};

/// The run has left no session.
class RecordingFailed : public Error {
 public:
  RecordingFailed(const std::string& message, bool hasStarted, std::string lastOutput)
      : Error(message), started(hasStarted), output(std::move(lastOutput)) {}

  bool started;        ///< False if the program could not even be run.
  std::string output;  ///< The end of the program's output, if that was kept.
};

/// Runs a program under bufscope-target and analyses its stream into a session file.
class Recording {
 public:
  /// Starts the program. With an empty `output` the session is a temporary file, which goes with
  /// this object. Throws Error, before anything runs, if `output` cannot be written.
  Recording(const RecordOptions& options, const std::filesystem::path& output);
  ~Recording();

  /// The file being written. A Session may read it from now on.
  const std::filesystem::path& file() const;

  /// Where keep() leaves the session: `output`, unless another bufscope is writing that.
  const std::filesystem::path& destination() const;
  /// A sentence on that, or empty.
  const std::string& detourNotice() const;

  /// Analyses until the program has ended. Throws RecordingFailed if it could not be started, made
  /// no OpenCL call, or the session could not be written; the program has ended then too.
  Summary run();

  /// Interrupts the program as Ctrl+C does, and kills it if it still runs three seconds later.
  /// May be called from any thread.
  void stop();
  /// Ends the capture, and leaves the program running. May be called from any thread.
  void detach();
  /// Passes on a signal that this process received. Once the program has ended, one that asks to
  /// end stops the analysis. May be called from a signal handler.
  void relaySignal(int signal);

  /// After run(), and with no Session open on file(): moves the session to `output`, which only
  /// now replaces a file of that name. Does nothing if that is empty.
  void keep();
  /// After keep(): lets other runs replace it, which they otherwise may only when this has gone.
  void release();
  /// After run(): writes a copy of the session, replacing `destination` only on success.
  void saveAs(const std::filesystem::path& destination) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bufscope
