#include "app/gui/png_export.h"

#include <QFile>

#include "model/contents/lookup.h"
#include "model/data/error.h"
#include "model/session/open.h"
#include "views/contents/contents_export.h"
#include "views/timeline/timeline_image.h"

namespace bufscope {
namespace {

void exportBuffer(Session& session, CallId call, const ExportOptions& options,
                  const QString& file) {
  const SnapshotInfo snapshot = findSnapshot(session, call);
  const ChosenBuffer chosen =
      findBuffer(session, snapshot, options.buffer, options.isBefore, options.type);
  PictureShape shape = guessShape(snapshot, chosen.memory, chosen.type);
  if (const auto* format = std::ranges::find(kPixelFormatNames, options.pixels);
      format != kPixelFormatNames.end())
    shape.format = static_cast<PixelFormat>(format - kPixelFormatNames.begin());
  shape.width = std::min<std::uint64_t>(options.width.value_or(shape.width), UINT32_MAX);
  savePng(file, chosen.contents.loaded(), chosen.type, shape);
}

}  // namespace

void exportPng(const Invocation& invocation) {
  std::error_code ignored;
  if (std::filesystem::equivalent(invocation.session, invocation.output, ignored))
    throw Error("cannot write " + invocation.output + ": it is the session itself");

  const std::shared_ptr<Session> session =
      openSession(invocation.session, {.symbols = invocation.record.symbols});
  const ExportOptions& options = invocation.exported;
  const QString file = QFile::decodeName(invocation.output.c_str());
  if (options.call) return exportBuffer(*session, *options.call, options, file);
  const Overview overview = loadOverview(*session);
  const ImagePlan plan = planImage(*session, overview, {options.buffer, options.from, options.to});
  savePng(file, renderImage(*session, overview, plan, lightTheme()));
}

}  // namespace bufscope
