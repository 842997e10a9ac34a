#pragma once

#include <filesystem>

#include "model/session/open.h"

namespace bufscope {

/// Writes what a session that is being recorded holds by now, as if the user had detached here.
/// `destination` is replaced only on success.
void saveSoFar(const std::filesystem::path& recording, const std::filesystem::path& destination,
               const OpenOptions& options);

/// The same for a finished session, as it is.
void saveCopy(const std::filesystem::path& session, const std::filesystem::path& destination,
              const std::stop_token& stop);

/// SQLite would take a log that an interrupted recording has left for that of a new file.
void removeLogs(const std::filesystem::path& file);

}  // namespace bufscope
