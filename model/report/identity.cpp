#include "model/report/identity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "model/data/wording.h"
#include "model/symbols/function_name.h"
#include "model/symbols/user_frame.h"

namespace bufscope {
namespace {

const Frame& frameOf(Session& session, StackId stack) {
  static const Frame kUnknown;
  const Frame* frame = session.stack(stack).location();
  return frame != nullptr ? *frame : kUnknown;
}

std::string callOf(Session& session, const Finding& finding) {
  const TrackId track{TrackKind::ThreadCalls, number(finding.thread)};
  for (const Span& span : session.spans(track, finding.time, finding.time, 0))
    if (span.call == finding.call) return session.label(span.label);
  return "";
}

void addSource(Identity& identity, Session& session, const Frame& frame) {
  constexpr int kNearbyLines = 12;
  Excerpt excerpt = session.excerpt(frame, kNearbyLines);
  int line = excerpt.firstLine;
  for (std::string& text : excerpt.lines) {
    std::erase_if(text, [](unsigned char byte) { return byte <= ' '; });
    if (line < frame.line && !text.empty()) identity.above = text;
    if (line == frame.line) identity.text = text;
    if (line > frame.line && identity.below.empty()) identity.below = text;
    identity.nearby.insert(text);
    ++line;
  }
}

std::string keyOf(Session& session, const BufferInfo& buffer) {
  if (buffer.hasOwnName) return buffer.name;
  return fmt::format("{} in {}", nameOf(buffer.kind), frameOf(session, buffer.createdAt).function);
}

/// FNV-1a, since std::hash may differ between builds.
std::uint64_t hashOf(const Identity& identity) {
  const bool hasPlace = !identity.file.empty() || !identity.function.empty();
  std::string parts =
      fmt::format("{}\n{}\n{}\n{}\n{}", identity.rule, identity.call,
                  hasPlace ? identity.file : identity.module, identity.function, identity.text);
  if (!identity.helper.empty()) parts.append("\n").append(identity.helper);
  if (identity.text.empty())
    for (const std::string& buffer : identity.buffers) parts.append("\n").append(buffer);
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : parts) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace

Identity identityAt(Session& session, const Finding& finding, std::size_t frame,
                    const std::map<BufferId, BufferInfo>& buffers) {
  const std::vector<Frame>& frames = session.stack(finding.stack).frames;
  Identity identity{.rule = finding.rule, .call = callOf(session, finding)};
  if (frame < frames.size()) {
    const std::size_t inner = findUserFrame(frames);
    if (inner < frame) identity.helper = unqualifiedName(frames[inner].function);
    identity.file = baseName(frames[frame].file);
    identity.function = frames[frame].function;
    identity.module = baseName(frames[frame].module);
    identity.offset = frames[frame].offset;
    addSource(identity, session, frames[frame]);
  }
  for (const BufferId id : finding.buffers)
    if (const auto buffer = buffers.find(id); buffer != buffers.end())
      identity.buffers.insert(keyOf(session, buffer->second));
  return identity;
}

std::map<FindingId, Identity> identify(Session& session, const std::vector<Finding>& findings,
                                       const std::map<BufferId, BufferInfo>& buffers) {
  std::vector<const Finding*> sorted;
  for (const Finding& finding : findings) {
    sorted.push_back(&finding);
    for (const Finding& caller : finding.callers) sorted.push_back(&caller);
  }
  std::ranges::stable_sort(sorted, {}, [&session](const Finding* finding) {
    const Frame& frame = frameOf(session, finding->stack);
    return std::tie(frame.file, frame.line, frame.column, frame.module, frame.offset);
  });

  std::map<FindingId, Identity> identities;
  std::map<std::uint64_t, int> alike;
  for (const Finding* finding : sorted) {
    Identity identity =
        identityAt(session, *finding, session.stack(finding->stack).userFrame, buffers);
    identity.position = identities.size();
    const std::uint64_t hash = hashOf(identity);
    identity.fingerprint = fmt::format("{:016x}:{}", hash, ++alike[hash]);
    identities[finding->id] = std::move(identity);
  }
  return identities;
}

}  // namespace bufscope
