#pragma once

#include <QStringList>
#include <filesystem>

namespace bufscope {

/// The sessions last opened or saved that are still there, the latest first.
QStringList recentFiles();
void rememberRecentFile(const std::filesystem::path& file);
void forgetRecentFiles();

}  // namespace bufscope
