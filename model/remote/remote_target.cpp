#include "model/remote/remote_target.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "capture/link/token.h"
#include "capture/wire/stream_format.h"

namespace bufscope {
namespace {

using link::Message;
using link::Type;
using State = LinkStatus::State;

// Requests that only this class makes of its thread.
constexpr std::uint8_t kFetchRequest = 0x81;
constexpr std::uint8_t kFinishRequest = 0x82;

/// How long a link that is down gets to come back once the user, or the end, is waiting for it.
constexpr std::uint64_t kLastChance = 3 * wire::kSecond;
/// How long a port that refuses is tried: its server has most likely ended.
constexpr std::uint64_t kRefusalTimeout = 30 * wire::kSecond;
constexpr int kSilentAttempts = 10;
/// Anybody on the way can cause a fault, so one alone does not end a capture.
constexpr int kFaultyAttempts = 5;

/// The board's words go to a terminal.
std::string printable(std::string text) {
  text.resize(std::min<std::size_t>(text.size(), 1000));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
  return text;
}

}  // namespace

RemoteTarget::RemoteTarget(const RemoteOptions& options, const RemoteJob& job,
                           LinkListener listener)
    : options_(options),
      job_(job.bits),
      listener_(listener ? std::move(listener) : [](const LinkStatus&) {}),
      run_(std::stoull(posix::randomHex(16), nullptr, 16)) {
  if (options.ssh.empty()) {
    dialer_ = makeTcpDialer(options.connect);
    token_ = options.token.empty() ? link::findToken(options.tokenFile)
                                   : link::cleanToken(options.token, "the token");
    if (token_.empty())
      throw Error(
          fmt::format("--connect needs the token that `bufscope-target serve` has: set {} "
                      "as it printed, or give --token-file",
                      link::kTokenVariable));
  } else {
    token_ = link::makeToken();
    dialer_ = makeSshDialer({options.ssh, run_, token_, job.directory, job.arguments}, listener_);
  }
  std::tie(socket_, inner_) = posix::makeSocketPair();
  thread_ = std::thread([this] { work(); });
}

RemoteTarget::~RemoteTarget() {
  shutdown(socket_.get(), SHUT_RD);
  RemoteTarget::finish();
}

std::string RemoteTarget::finish() {
  request(kFinishRequest);
  if (thread_.joinable()) thread_.join();
  return failure_;
}

RemoteTarget::Piece RemoteTarget::fetch(const std::string& path, std::uint64_t offset,
                                        std::size_t size) {
  if (path.size() > link::kMaxRequest) return {};
  std::unique_lock lock(mutex_);
  wanted_ = Message{Type::Fetch, offset, size, path};
  request(kFetchRequest);
  answered_.wait(lock, [this] { return !wanted_ || ended_; });
  return std::exchange(piece_, {});
}

void RemoteTarget::work() {
  try {
    keepLinked();
  } catch (const std::exception& error) {
    if (!whole_) failure_ = error.what();
    if (received_ > 0 && !(whole_ && finishingAt_ != 0))
      listener_({State::GivenUp, fmt::format("Gave up on {}: {}", options_.name(), error.what())});
  }
  dialer_.reset();
  shutdown(inner_.get(), SHUT_WR);
  const std::lock_guard lock(mutex_);
  ended_ = true;
  answered_.notify_all();
}

void RemoteTarget::takeRequest(std::uint8_t request) {
  detaches_ |= request == wire::kDetachRequest;
  const bool finishes = request == kFinishRequest;
  if (finishes && finishingAt_ == 0) finishingAt_ = wire::now();
  const bool stops = request == wire::kStopRequest || request == SIGINT || request == SIGTERM ||
                     request == SIGHUP || request == SIGQUIT;
  if (!stops && !(finishes && !whole_)) return;
  stoppedAt_ = wire::now();
  // The first stops the program, and the second the probe.
  constexpr std::uint64_t kStopsForTheBoard = 2;
  if (++stops_ > kStopsForTheBoard || whole_ || (lastHeard_ == 0 && !alreadySent_.greeted))
    throw Error("stopped by the user");
}

bool RemoteTarget::waitFor(pollfd input, int milliseconds) {
  std::array<pollfd, 2> inputs{input, {inner_.get(), POLLIN, 0}};
  poll(inputs.data(), inputs.size(), milliseconds);
  std::uint8_t request = 0;
  if (inputs[1].revents != 0 && read(inner_.get(), &request, 1) == 1) takeRequest(request);

  const std::uint64_t now = wire::now();
  if ((stoppedAt_ > lastHeard_ && now - stoppedAt_ > kLastChance) ||
      (finishingAt_ != 0 && now - finishingAt_ > kLastChance))
    throw Error("the link is down, so the program may still be running there");
  if (downSince_ != 0 && std::chrono::nanoseconds(now - downSince_) > options_.reconnectTimeout)
    throw Error(fmt::format("the link did not come back in {} s. {}",
                            options_.reconnectTimeout.count(), cause_));
  return inputs[0].revents != 0;
}

void RemoteTarget::keepLinked() {
  const Dialer::Wait wait = [this](pollfd input) { return waitFor(input, 100); };
  int pause = 0;
  std::uint64_t refusedSince = 0;
  for (int silent = 0;;) {
    alreadySent_ = {};
    try {
      link::Channel channel(dialer_->dial(received_ == 0, wait), link::Role::Inspector, token_);
      refusedSince = 0;
      runConnection(channel);
      if (alreadySent_.done) return;
      if (channel.fault() != link::Fault::None)
        weighFault(channel);
      else if (lastHeard_ == 0 && (!channel.isBroken() || ++silent == kSilentAttempts))
        throw Error(dialer_->explainSilence());
    } catch (const Unreachable& failure) {
      cause_ = failure.what();
      refusedSince = !failure.refused ? 0 : refusedSince != 0 ? refusedSince : wire::now();
      if (lastHeard_ == 0 || (refusedSince != 0 && wire::now() - refusedSince > kRefusalTimeout))
        throw;
    }
    if (downSince_ == 0 && lastHeard_ != 0) {
      downSince_ = wire::now();
      listener_({State::Down,
                 "Lost the link to " + options_.name() +
                     ". The program runs on, and the board keeps its capture. Trying again."});
    }
    pause = alreadySent_.greeted ? 0 : std::clamp(2 * pause, 5, lastHeard_ != 0 ? 1000 : 50);
    waitFor({-1, 0, 0}, pause);
  }
}

void RemoteTarget::weighFault(const link::Channel& channel) {
  cause_ = faultText(channel);
  // What comes through ssh is the board's own word.
  if (!options_.ssh.empty() || ++faults_ == kFaultyAttempts) throw Error(cause_);
  if (channel.fault() == link::Fault::Changed) listener_({State::Down, cause_});
}

std::string RemoteTarget::faultText(const link::Channel& channel) const {
  const Message& greeting = channel.greeting();
  switch (channel.fault()) {
    case link::Fault::OtherVersion:
      return fmt::format(
          "{} has bufscope-target {} (protocol {}), and this is bufscope {} (protocol {}). Put the "
          "bufscope-target of this version on the board; --ssh does that by itself.",
          options_.name(), printable(greeting.text), greeting.second, BUFSCOPE_VERSION,
          link::kVersion);
    case link::Fault::Refusal:
      return options_.name() + " refused: " + printable(greeting.text);
    case link::Fault::WrongToken:
      return options_.name() +
             " refused: the token is wrong, or something on the way changes bytes";
    case link::Fault::Changed:
      return "Bytes were changed on the way to or from " + options_.name() + ", and were refused.";
    default:
      return dialer_->explainSilence();
  }
}

void RemoteTarget::runConnection(link::Channel& channel) {
  channel.send(received_ == 0 ? Message{Type::Start, run_, job_}
                              : Message{Type::Resume, run_, received_});
  while (!channel.isBroken() && wire::now() - channel.lastHeard() < link::kSilence) {
    if (alreadySent_.greeted) sendPending(channel);
    waitFor(channel.interest(), 200);
    channel.exchange();
    if (!channel.isSecure()) continue;
    if (!std::exchange(alreadySent_.greeted, true))
      listener_({State::Up, std::exchange(downSince_, 0) != 0 ? "The link is back." : ""});
    lastHeard_ = channel.lastHeard();
    while (const auto message = channel.next()) take(*message);
  }
  // So that a link that breaks again and again still gets somewhere.
  if (const auto part = channel.remainder(); part && part->type != Type::Refused) take(*part);
}

void RemoteTarget::sendPending(link::Channel& channel) {
  if (alreadySent_.done) return;
  if (alreadySent_.ack != received_ || channel.owesHeartbeat())
    channel.send({Type::Ack, alreadySent_.ack = received_});
  if (alreadySent_.stops != stops_) channel.send({Type::Stop, alreadySent_.stops = stops_});
  if (detaches_ && !std::exchange(alreadySent_.detach, true)) channel.send({Type::Detach});
  if (const std::lock_guard lock(mutex_); wanted_ && !std::exchange(alreadySent_.fetch, true))
    channel.send(*wanted_);
  if (finishingAt_ != 0 && whole_) {
    channel.send({Type::Done});
    alreadySent_.done = true;
  }
}

void RemoteTarget::takeData(const Message& data) {
  if (data.first != received_) throw Error(options_.name() + " sent its capture out of order");
  received_ += data.text.size();
  // If nobody reads any more, finish() is about to be called.
  for (std::string_view rest = data.text; !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(inner_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent <= 0) break;
    rest.remove_prefix(sent);
  }
}

void RemoteTarget::take(const Message& message) {
  faults_ = 0;
  if (message.type == Type::Refused) {
    throw Error(options_.name() + " refused: " + printable(message.text));
  } else if (message.type == Type::Data) {
    takeData(message);
  } else if (message.type == Type::End && message.first == received_) {
    whole_ = true;
    shutdown(inner_.get(), SHUT_WR);
  } else if (message.type == Type::Piece) {
    const std::lock_guard lock(mutex_);
    if (!wanted_ || wanted_->first != message.first) return;
    piece_ = {message.second, message.text};
    wanted_.reset();
    alreadySent_.fetch = false;
    answered_.notify_all();
  }
}

}  // namespace bufscope
