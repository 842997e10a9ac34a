#include "model/session/recording.h"

#include "capture/posix/output_file.h"
#include "capture/wire/stream_format.h"
#include "model/data/error.h"
#include "model/session/analysis.h"
#include "model/session/target_process.h"
#include "model/stream/frames.h"
#include "model/stream/spool.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

/// SQLite would take a log that an interrupted recording has left for that of the new file.
void removeLogs(const fs::path& file) {
  std::error_code ignored;
  for (const char* suffix : {"-wal", "-shm", "-journal"})
    fs::remove(file.string() + suffix, ignored);
}

/// The layers below report with the standard exceptions.
template <typename Job>
auto asError(Job job) {
  try {
    return job();
  } catch (const std::runtime_error& error) {
    throw Error(error.what());
  }
}

}  // namespace

struct Recording::State {
  State(const RecordOptions& options, const fs::path& destination)
      : period(options.live ? milliseconds(150) : milliseconds(500)),
        output(destination.empty() ? temporary.emplace().path() / "session.bufscope"
                                   : destination) {
    removeLogs(output.path());
    analysis.emplace(output.path(), std::nullopt);
    target.emplace(options);
  }
  State(const State&) = delete;
  ~State() {
    analysis.reset();
    if (!worthKeeping) removeLogs(output.path());
  }

  void analyse() {
    Spool spool(target->stream(), output.path().parent_path());
    FrameReader reader([&spool](void* into, std::size_t size) { return spool.read(into, size); },
                       "the output of bufscope-target");
    analysis->setStreamVersion(reader.version());
    for (auto frame = reader.next(); frame && analysis->add(*frame); frame = reader.next())
      analysis->publish(period);
  }

  void leave() {
    worthKeeping = true;
    output.leave();
  }

  milliseconds period;
  std::optional<posix::TemporaryDirectory> temporary;
  posix::OutputFile output;
  std::optional<Analysis> analysis;
  std::optional<TargetProcess> target;
  bool worthKeeping = false;
};

Recording::Recording(const RecordOptions& options, const fs::path& output)
    : state_(asError([&] { return std::make_unique<State>(options, output); })) {}

Recording::~Recording() = default;

const fs::path& Recording::file() const { return state_->output.path(); }

Summary Recording::run() {
  State& state = *state_;
  try {
    state.analyse();
    state.target->wait();
    Summary summary = state.analysis->finish();
    state.analysis.reset();
    state.leave();
    return summary;
  } catch (const std::runtime_error& error) {
    state.target->wait();  // The program runs on, unrecorded.
    std::string message = error.what();
    if (state.analysis->hasPublishedCalls() && !state.temporary) {
      state.leave();
      message += "; what was recorded until then is in " + file().string();
    }
    throw RecordingFailed(message, state.analysis->hasStarted(), state.analysis->lastOutput());
  }
}

void Recording::stop() { state_->target->request(wire::kStopRequest); }

void Recording::relaySignal(int signal) {
  state_->target->request(static_cast<std::uint8_t>(signal));
}

void Recording::keep() {
  if (state_->temporary) return;
  asError([this] {
    // Another reader, such as sqlite3, may have it open. The log then goes when that one closes.
    try {
      sealSession(file());
    } catch (const Error&) {
      if (state_->output.path() != state_->output.destination()) throw;
    }
    if (state_->output.path() != state_->output.destination())
      removeLogs(state_->output.destination());
    state_->output.commit();
  });
}

void Recording::saveAs(const fs::path& destination) const {
  asError([&] {
    posix::OutputFile copy(destination);
    Database(file(), Database::Mode::Write).run("VACUUM INTO ?", copy.path().string());
    removeLogs(destination);
    copy.commit();
  });
}

}  // namespace bufscope
