#pragma once

#include <list>

#include "capture/link/channel.h"
#include "capture/serve/served_run.h"
#include "capture/target/capture_run.h"

namespace bufscope::serve {

struct ServeOptions {
  target::CaptureOptions capture;
  std::string token;
  std::uint64_t spoolLimit = 64 << 20;
  bool once = false;  ///< End when a run has been delivered.
  /// Stop the program and end after this long with no inspector. 0 waits for ever.
  std::uint64_t reconnectTimeout = 0;
};

/// Runs one program for whoever has the token, and streams it. It waits for no peer, so none can
/// hold up another or the program.
class Server {
 public:
  Server(const ServeOptions& options, posix::Descriptor listener);

  /// Until it is told to end. Gives the exit status.
  int serve();

 private:
  struct Peer {
    Peer(posix::Descriptor socket, const std::string& token, std::string host)
        : channel(std::move(socket), link::Role::Board, token), name(std::move(host)) {}

    link::Channel channel;
    std::string name;
    std::uint64_t since = wire::now();
    bool leaving = false;
    /// The run that it watches, or is waiting to start once the last one has been stopped.
    std::optional<std::uint64_t> run;
    std::optional<std::uint64_t> jobToStart;
    std::uint64_t position = 0;
    bool toldOfEnd = false;
  };

  void waitForWork();
  void accept();
  void takeSignal(int signal);
  void servePeer(Peer& peer);
  void handleMessage(Peer& peer, const link::Message& message);
  void attach(Peer& peer, const link::Message& message);
  void start(std::uint64_t id, std::uint64_t job);
  void record(std::uint64_t job, int stream);
  void sendPiece(Peer& peer, const link::Message& request) const;
  void sendData(Peer& peer);
  void refuse(Peer& peer, const std::string& reason);
  bool isGone(const Peer& peer);
  bool watches(const Peer& peer) const { return run_ && peer.run == run_->id(); }
  bool isOver();
  void logRefusal(const Peer& peer, const std::string& reason);

  const ServeOptions& options_;
  target::Signals signals_;
  posix::Descriptor listener_;
  std::list<Peer> peers_;
  std::optional<ServedRun> run_;
  std::uint64_t stops_ = 0;
  std::uint64_t lastWatched_ = wire::now();
  std::uint64_t lastRefusal_ = 0;
  int endedBy_ = 0;  ///< A signal.
  bool abandoned_ = false;
  bool delivered_ = false;
};

}  // namespace bufscope::serve
