#pragma once

#include <QList>
#include <QString>

namespace bufscope {

/// The manual is built into the program, laid out as in the repository.
inline constexpr const char* kManualFolder = ":/manual/docs/";

struct ManualPage {
  QString title;
  QString file;  ///< Relative to kManualFolder.
  QString markdown;
};

/// The README, and then the pages in the order of its table.
const QList<ManualPage>& manualPages();

/// What a link calls that heading, as on GitHub: "the-budget" for "The budget".
QString anchorOf(const QString& heading);

}  // namespace bufscope
