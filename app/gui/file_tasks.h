#pragma once

#include <optional>

#include "app/gui/session_file.h"
#include "app/gui/task_bar.h"
#include "model/data/time_range.h"
#include "model/session/recording.h"
#include "views/shared/overview.h"
#include "views/shared/theme.h"

// Each replaces its destination only once all has been written, and leaves no partial file.
namespace bufscope {

enum class ExportFormat : std::uint8_t { Perfetto, Csv, Png, Html };

struct ExportRequest {
  ExportFormat format = ExportFormat::Perfetto;
  std::optional<TimeRange> range;  ///< Empty for the whole run.
  QString destination;
  std::shared_ptr<const Overview> overview;  ///< For a picture or a report.
  const Theme* theme = nullptr;
};

TaskBar::Task exportTask(const SessionFile& source, const ExportRequest& request);
TaskBar::Task saveTask(const SessionFile& source, const QString& destination);

/// While the program runs.
TaskBar::Task saveSoFarTask(const std::shared_ptr<Recording>& recording,
                            const QString& destination);

}  // namespace bufscope
