#include "capture/serve/server.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "capture/link/address.h"
#include "capture/posix/signals.h"
#include "capture/target/probe_command.h"
#include "capture/wire/scripts.h"
#include "capture/wire/stream_format.h"

namespace bufscope::serve {
namespace {

using link::Message;
using link::Type;

/// How long a connection gets for its handshake, and to ask for a run.
constexpr std::uint64_t kGreetingTime = 5 * wire::kSecond;
/// Beyond this many connections that watch nothing, the oldest goes.
constexpr std::size_t kMaxStrangers = 64;
constexpr std::size_t kDataBytes = 64 << 10;

void log(const std::string& text) { std::fprintf(stderr, "bufscope-target: %s\n", text.c_str()); }

std::string faultText(const link::Channel& channel) {
  if (channel.fault() == link::Fault::WrongToken) return "the token is wrong";
  if (channel.fault() == link::Fault::Changed) return "bytes were changed on the way";
  if (channel.fault() != link::Fault::OtherVersion) return "it does not speak bufscope's protocol";
  // Protocol 2 has the token behind a NUL.
  const Message& hello = channel.greeting();
  std::string version = hello.text.substr(0, std::min<std::size_t>(hello.text.find('\0'), 32));
  std::erase_if(version, [](unsigned char letter) { return letter < ' ' || letter > '~'; });
  return "bufscope " + version + " speaks protocol " + std::to_string(hello.second) +
         ", and bufscope-target " BUFSCOPE_VERSION " speaks " + std::to_string(link::kVersion) +
         ". Use the same version on both";
}

}  // namespace

Server::Server(const ServeOptions& options, posix::Descriptor listener)
    : options_(options), listener_(std::move(listener)) {}

int Server::serve() {
  while (!isOver()) {
    waitForWork();
    while (const auto signal = signals_.next()) takeSignal(*signal);
    if (run_)
      run_->advance(
          std::ranges::any_of(peers_, [this](const Peer& peer) { return watches(peer); }));
    accept();
    for (Peer& peer : peers_) servePeer(peer);
    peers_.remove_if([this](const Peer& peer) { return isGone(peer); });
  }
  return endedBy_ != 0 ? 128 + endedBy_ : 0;
}

bool Server::isOver() {
  const bool watched =
      std::ranges::any_of(peers_, [](const Peer& peer) { return peer.run.has_value(); });
  if (watched) lastWatched_ = wire::now();
  if (options_.reconnectTimeout != 0 && wire::now() - lastWatched_ > options_.reconnectTimeout)
    return true;
  if (abandoned_ || (delivered_ && options_.once && !run_)) return true;
  return endedBy_ != 0 && !watched && !(run_ && run_->isRunning());
}

void Server::waitForWork() {
  constexpr int kLongestPause = 200;
  std::vector<pollfd> inputs{{listener_.get(), POLLIN, 0},
                             {signals_.descriptor(), POLLIN, 0},
                             {run_ ? run_->descriptor() : -1, POLLIN, 0}};
  for (const Peer& peer : peers_) inputs.push_back(peer.channel.interest());
  poll(inputs.data(), inputs.size(), kLongestPause);
}

void Server::takeSignal(int signal) {
  if (signal == SIGCHLD) return;
  if (run_) run_->request(static_cast<std::uint8_t>(signal));
  if (!posix::asksToEnd(signal)) return;
  abandoned_ = endedBy_ != 0;
  endedBy_ = signal;
}

void Server::accept() {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  posix::Descriptor socket(accept4(listener_.get(), address, &size, SOCK_CLOEXEC));
  if (!socket) return;
  const auto isStranger = [](const Peer& peer) { return !peer.run; };
  if (std::cmp_greater_equal(std::ranges::count_if(peers_, isStranger), kMaxStrangers))
    peers_.erase(std::ranges::find_if(peers_, isStranger));
  peers_.emplace_back(std::move(socket), options_.token, link::addressOf(address, size).host);
}

void Server::servePeer(Peer& peer) {
  peer.channel.exchange();
  // One that asks and does not read gets no more answers.
  while (!peer.leaving && peer.channel.unsent() < link::kMaxPiece) {
    const std::optional<Message> message = peer.channel.next();
    if (!message) break;
    handleMessage(peer, *message);
  }
  if (peer.leaving) return peer.channel.exchange();
  if (peer.jobToStart && !(run_ && run_->isRunning())) {
    try {
      start(*peer.run, *std::exchange(peer.jobToStart, std::nullopt));
    } catch (const std::runtime_error& error) {
      return refuse(peer, error.what());
    }
  }
  if (watches(peer)) sendData(peer);
  if (peer.run && peer.channel.owesHeartbeat()) peer.channel.send({Type::Data, peer.position});
}

bool Server::isGone(const Peer& peer) {
  if (peer.leaving) return true;
  const std::uint64_t now = wire::now();
  const bool late =
      peer.run ? now - peer.channel.lastHeard() > link::kSilence : now - peer.since > kGreetingTime;
  if (!late && !peer.channel.isBroken()) return false;
  if (peer.channel.fault() != link::Fault::None) logRefusal(peer, faultText(peer.channel));
  if (watches(peer))
    log("lost the link to " + peer.name + "; the capture is spooled until it is back");
  return true;
}

/// At most one a second, so that a scanner cannot flood the terminal.
void Server::logRefusal(const Peer& peer, const std::string& reason) {
  if (wire::now() - lastRefusal_ < wire::kSecond) return;
  lastRefusal_ = wire::now();
  log("refused " + peer.name + ": " + reason);
}

void Server::refuse(Peer& peer, const std::string& reason) {
  peer.channel.send({.type = Type::Refused, .text = reason});
  peer.channel.exchange();
  peer.leaving = true;
  peer.run.reset();
  logRefusal(peer, reason);
}

void Server::attach(Peer& peer, const Message& message) {
  const bool known = run_ && run_->id() == message.first;
  const bool resumes = message.type == Type::Resume;
  const std::uint64_t position = resumes ? message.second : 0;
  if (resumes && !known)
    return refuse(peer, "the run is gone: bufscope-target was restarted, or has begun another");
  if (known && (position < run_->spool().begin() || position > run_->spool().end()))
    return refuse(peer, "the run cannot be resumed from there");
  for (Peer& other : peers_) {
    if (&other == &peer || !other.run || other.channel.isBroken()) continue;
    if (other.run != message.first) return refuse(peer, "another inspector is connected");
    // The same inspector, on a connection whose end has not been noticed.
    other.leaving = true;
    other.run.reset();
  }
  if (!known && endedBy_ != 0) return refuse(peer, "bufscope-target is ending");
  if (!known && run_ && run_->isRunning()) {
    if ((message.second & link::kProbe) != 0)
      return refuse(peer, "the program is running, and a probe would disturb it");
    log("stopping the run that nobody watches");
    run_->request(wire::kStopRequest);
  }
  log(peer.name + (known ? " is back" : " has connected"));
  peer.run = message.first;
  peer.position = position;
  if (!known) peer.jobToStart = message.second;
}

void Server::handleMessage(Peer& peer, const Message& message) {
  if (!peer.run && (message.type == Type::Start || message.type == Type::Resume))
    return attach(peer, message);
  if (!peer.run) return refuse(peer, "it asked for no run");
  if (message.type == Type::Ack) {
    if (watches(peer)) run_->spool().dropBefore(std::min(message.first, peer.position));
  } else if (message.type == Type::Stop) {
    if (!watches(peer)) return refuse(peer, "it was stopped before the program began");
    if (message.first > stops_) run_->request(wire::kStopRequest);
    stops_ = std::max(stops_, message.first);
  } else if (message.type == Type::Detach) {
    if (watches(peer)) run_->request(wire::kDetachRequest);
  } else if (message.type == Type::Fetch && watches(peer)) {
    sendPiece(peer, message);
  } else if (message.type == Type::Done && watches(peer) && run_->isWhole()) {
    run_.reset();
    delivered_ = peer.leaving = true;
    if (!options_.once && endedBy_ == 0) log("the run is delivered; connect again for another");
  } else {
    refuse(peer, "it asked for something that is not offered");
  }
}

void Server::start(std::uint64_t id, std::uint64_t job) {
  stops_ = 0;
  run_.reset();
  run_.emplace(id, options_.spoolLimit, [this, job](int stream) { record(job, stream); });
}

/// In the child.
void Server::record(std::uint64_t job, int stream) {
  listener_.reset();
  peers_.clear();
  signals_.restore();
  target::StreamWriter writer(stream);
  if ((job & link::kProbe) != 0) return target::streamSurvey(writer, (job & link::kRefresh) != 0);

  target::CaptureOptions capture = options_.capture;
  wire::Checks& checks = capture.checks;
  if (const std::uint64_t level = job & link::kLevelMask)
    checks.level = static_cast<wire::CheckLevel>(level - 1);
  if ((job & link::kKernels) != 0) checks.level = wire::CheckLevel::Kernels;
  checks.emulated |= (job & link::kEmulate) != 0;
  checks.thorough |= (job & link::kThorough) != 0;
  if (const std::uint32_t budget = static_cast<std::uint32_t>(job) >> link::kBudgetShift)
    checks.budget = std::min(budget - 1, wire::kWholeBudget);
  if (const std::uint32_t snapshots = job >> link::kSnapshotsShift) checks.snapshots = snapshots;
  target::Signals signals;
  const target::RunResult result = target::captureRun(capture, signals, writer, stream);
  log(result.failure.empty() ? "the program ended with status " + std::to_string(result.status)
                             : result.failure);
}

void Server::sendPiece(Peer& peer, const Message& request) const {
  Message piece{Type::Piece, request.first};
  // The program names its modules and scripts, so each is looked at too.
  const bool isModule = run_->hasLoaded(request.text);
  const posix::Descriptor file(isModule || run_->hasRun(request.text)
                                   ? open(request.text.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                   : -1);
  struct stat status {};
  std::string start(wire::kScriptStart, '\0');
  std::error_code error;
  if (file && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) &&
      pread(file.get(), start.data(), start.size(), 0) > 0 &&
      (isModule
           ? start.starts_with("\177ELF")
           : wire::isScript(std::filesystem::canonical(request.text, error).native(), start))) {
    piece.text.resize(std::min<std::uint64_t>(request.second, link::kMaxPiece));
    const ssize_t size = pread(file.get(), piece.text.data(), piece.text.size(), request.first);
    piece.text.resize(std::max<ssize_t>(size, 0));
    piece.second = size > 0 || request.second == 0 ? status.st_size : 0;
  }
  peer.channel.send(piece);
}

void Server::sendData(Peer& peer) {
  RingFile& spool = run_->spool();
  while (peer.position < spool.end() && peer.channel.unsent() < kDataBytes) {
    const Message data{Type::Data, peer.position, 0, spool.read(peer.position, kDataBytes)};
    peer.position += data.text.size();
    peer.channel.send(data);
  }
  if (run_->isWhole() && peer.position == spool.end() && !std::exchange(peer.toldOfEnd, true))
    peer.channel.send({Type::End, peer.position});
}

}  // namespace bufscope::serve
