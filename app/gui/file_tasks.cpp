#include "app/gui/file_tasks.h"

#include <QSaveFile>

#include "app/gui/paths.h"
#include "app/gui/recent_files.h"
#include "model/data/error.h"
#include "model/export/export.h"
#include "model/report/report.h"
#include "model/session/saving.h"
#include "views/timeline/timeline_image.h"

namespace bufscope {
namespace {

void throwIfCancelled(const TaskBar::Progress& progress) {
  if (progress.stop.stop_requested()) throw Cancelled();
}

QImage pictureOf(Session& session, const ExportRequest& request) {
  const Time duration = request.overview->summary.duration;
  const TimeRange range = request.range.value_or(TimeRange::ofRun(duration));
  // The view has a little room after the end of the run.
  const ImageOptions options{.from = std::min(range.from, duration - 1), .to = range.to};
  return renderImage(session, *request.overview, planImage(session, *request.overview, options),
                     *request.theme);
}

void writeExport(const SessionFile& source, const ExportRequest& request,
                 const TaskBar::Progress& progress) {
  QSaveFile file(request.destination);
  const auto require = [&file](bool succeeded) {
    if (!succeeded)
      throw Error(("cannot write " + file.fileName() + ": " + file.errorString()).toStdString());
  };
  require(file.open(QIODevice::WriteOnly));
  const std::shared_ptr<Session> session = source.open();
  if (request.format == ExportFormat::Png) {
    require(pictureOf(*session, request).save(&file, "PNG"));
  } else if (request.format == ExportFormat::Html) {
    const std::string page = htmlReport(Report(*session, request.overview->suppressions.entries));
    require(file.write(page.data(), static_cast<qint64>(page.size())) >= 0);
  } else {
    const TimeRange range = request.range.value_or(TimeRange{0, kOpenEnd});
    const auto write = request.format == ExportFormat::Csv ? exportCsv : exportPerfetto;
    write(*session, {.from = range.from, .to = range.to}, [&](std::string_view text) {
      throwIfCancelled(progress);
      require(file.write(text.data(), static_cast<qint64>(text.size())) >= 0);
      progress.bytes += text.size();
    });
  }
  throwIfCancelled(progress);
  require(file.commit());
}

void writeCopy(const SessionFile& source, const std::filesystem::path& destination,
               const TaskBar::Progress& progress) {
  const std::shared_ptr<Session> unchanged = source.open();
  std::error_code ignored;
  if (std::filesystem::equivalent(source.path, destination, ignored)) return;
  saveCopy(source.path, destination, progress.stop);
}

}  // namespace

TaskBar::Task exportTask(const SessionFile& source, const ExportRequest& request) {
  const QString name = shortPath(request.destination);
  return {"Exporting to " + name, "Exported to " + name,
          [source, request](const TaskBar::Progress& progress) {
            writeExport(source, request, progress);
          }};
}

TaskBar::Task saveTask(const SessionFile& source, const QString& destination) {
  const QString name = shortPath(destination);
  return {"Saving as " + name, "Saved as " + name,
          [source, destination](const TaskBar::Progress& progress) {
            writeCopy(source, toPath(destination), progress);
            rememberRecentFile(toPath(destination));
          }};
}

TaskBar::Task saveSoFarTask(const std::shared_ptr<Recording>& recording,
                            const QString& destination) {
  const QString name = shortPath(destination);
  return {"Saving the session so far as " + name, "Saved the session so far as " + name,
          [recording, file = recording->file(), destination](const TaskBar::Progress& progress) {
            saveSoFar(file, toPath(destination), {.stop = progress.stop});
            rememberRecentFile(toPath(destination));
          }};
}

}  // namespace bufscope
