#include "capture/serve/served_run.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "capture/posix/spawn.h"
#include "capture/wire/stream_format.h"

namespace bufscope::serve {

ServedRun::ServedRun(std::uint64_t id, std::uint64_t spoolLimit,
                     const std::function<void(int)>& record)
    : id_(id), spool_(spoolLimit) {
  auto [ours, theirs] = posix::makeSocketPair();
  pid_ = fork();
  if (pid_ < 0) posix::throwErrno("cannot start the recorder");
  if (pid_ == 0) {
    ours.reset();
    try {
      record(theirs.get());
    } catch (const std::exception& error) {
      std::fprintf(stderr, "bufscope-target: %s\n", error.what());
    }
    _exit(0);
  }
  recorder_ = std::move(ours);
}

ServedRun::~ServedRun() {
  if (!isRunning()) return;
  request(wire::kStopRequest);
  recorder_.reset();
  posix::waitFor(pid_);
}

void ServedRun::request(std::uint8_t what) const {
  if (isRunning()) send(recorder_.get(), &what, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void ServedRun::take(std::string_view frame) {
  constexpr std::size_t kMaxModules = 4096;
  if (!gap_ && (!overdue_.empty() || !spool_.append(frame))) gap_.emplace();
  wire::decodeFrame(frame, [this](const wire::Record& record) {
    if (record.kind == wire::Kind::Module && modules_.size() < kMaxModules)
      modules_.emplace(record.textParts(1).front());
    if (record.kind == wire::Kind::ScriptLine && record.has(wire::Field::Value) &&
        scripts_.size() < kMaxModules)
      scripts_.emplace(record.textParts(1).front());
    detached_ |= record.kind == wire::Kind::RunEnd &&
                 (record.get(wire::Field::Flags) & wire::kDetached) != 0;
    if (record.kind == wire::Kind::Chunk) lastChunkAt_ = spool_.end();
    if (gap_) gap_->add(record);
  });
}

void ServedRun::takeFrames() {
  std::string_view rest = input_;
  if (spool_.end() == 0) {
    if (rest.size() < sizeof(wire::StreamHeader)) return;
    spool_.append(rest.substr(0, sizeof(wire::StreamHeader)));
    rest.remove_prefix(sizeof(wire::StreamHeader));
  }
  for (wire::FrameHeader header; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    const std::size_t size = sizeof header + header.packedBytes;
    if (rest.size() < size) break;
    take(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  input_.erase(0, input_.size() - rest.size());
}

void ServedRun::endGap() {
  // Not at the first free byte, or a slow link would cut the run into slivers.
  if (gap_ && overdue_.empty() && spool_.isAtMostHalfFull())
    overdue_ = packer_.pack(std::exchange(gap_, std::nullopt)->close());
  if (!overdue_.empty() && spool_.append(overdue_)) overdue_.clear();
}

void ServedRun::advance(bool isWatched) {
  isWatched_ = isWatched;
  endGap();
  if (!isRunning() || isHeldBack()) return;
  std::array<char, 1 << 17> bytes;
  const ssize_t size = recv(recorder_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size > 0) {
    input_.append(bytes.data(), size);
    takeFrames();
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
    recorder_.reset();
    detached_ ? posix::reapLater(pid_) : static_cast<void>(posix::waitFor(pid_));
  }
}

}  // namespace bufscope::serve
