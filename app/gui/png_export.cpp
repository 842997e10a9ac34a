#include "app/gui/png_export.h"

#include <QFile>
#include <QSaveFile>

#include "model/data/error.h"
#include "model/session/open.h"
#include "views/timeline/timeline_image.h"

namespace bufscope {

void exportPng(const Invocation& invocation) {
  std::error_code ignored;
  if (std::filesystem::equivalent(invocation.session, invocation.output, ignored))
    throw Error("cannot write " + invocation.output + ": it is the session itself");

  const std::shared_ptr<Session> session =
      openSession(invocation.session, {.symbols = invocation.record.symbols});
  const Overview overview = loadOverview(*session);
  const ExportOptions& options = invocation.exported;
  const ImagePlan plan = planImage(*session, overview, {options.buffer, options.from, options.to});
  const QImage image = renderImage(*session, overview, plan, lightTheme());

  QSaveFile file(QFile::decodeName(invocation.output.c_str()));
  if (!file.open(QIODevice::WriteOnly) || !image.save(&file, "PNG") || !file.commit())
    throw Error("cannot write " + invocation.output + ": " + file.errorString().toStdString());
}

}  // namespace bufscope
