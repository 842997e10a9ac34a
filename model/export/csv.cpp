#include <fmt/format.h>

#include <unordered_map>
#include <utility>

#include "model/export/escaping.h"
#include "model/export/export.h"
#include "model/export/tracks.h"

namespace bufscope {
namespace {

constexpr std::string_view kHeader =
    "time_ns,duration_ns,track,kind,name,buffer,bytes,status,file,line,buffer_id,call,count,"
    "estimated\r\n";

template <typename Number>
std::string numberIf(bool known, Number value) {
  return known ? std::to_string(value) : std::string();
}

class CsvWriter {
 public:
  CsvWriter(Session& session, const ExportScope& scope, const Sink& sink)
      : session_(session), scope_(scope), sink_(sink) {}

  void write(const NamedTrack& track) {
    if (!std::exchange(begun_, true)) sink_(kHeader);
    const std::string name = csvField(track.name);
    const std::string buffer = track.buffer != nullptr ? csvField(track.buffer->name) : "";
    const std::string bufferId = numberIf(track.buffer != nullptr, track.id.owner);
    session_.forEachSpan(track.id, scope_.from, scope_.to, [&](const Span& span) {
      const bool isCount = span.kind == SpanKind::Level || span.kind == SpanKind::Gap;
      sink_(fmt::format("{},{},{},{},{},{},{},{},{},{},{},{},{:d}\r\n", span.start,
                        numberIf(span.end != kOpenEnd, span.end - span.start), name,
                        kindOf(span, track.id.kind), csvField(titleOf(session_, span)), buffer,
                        numberIf(hasBytes(span), span.value), numberIf(hasStatus(span), span.value),
                        placeOf(span.stack), bufferId,
                        numberIf(span.call != CallId{}, number(span.call)),
                        numberIf(isCount, span.value), span.estimated));
    });
  }

 private:
  /// Two fields: the file and the line.
  const std::string& placeOf(StackId stack) {
    std::string& place = places_[stack];
    if (!place.empty()) return place;
    const Frame* frame = session_.stack(stack).location();
    const bool known = frame != nullptr && !frame->file.empty();
    return place = known ? fmt::format("{},{}", csvField(frame->file), frame->line) : ",";
  }

  Session& session_;
  const ExportScope& scope_;
  const Sink& sink_;
  bool begun_ = false;
  std::unordered_map<StackId, std::string> places_;
};

}  // namespace

void exportCsv(Session& session, const ExportScope& scope, const Sink& sink) {
  CsvWriter writer(session, scope, sink);
  forEachTrack(session, scope, [&writer](const NamedTrack& track) { writer.write(track); });
}

}  // namespace bufscope
