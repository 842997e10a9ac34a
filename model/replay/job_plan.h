#pragma once

#include <filesystem>

#include "model/contents/contents.h"
#include "model/replay/job_layout.h"

namespace bufscope {

/// Writes the launch's code and inputs into `folder`, which exists. The code's #include lines then
/// name files of that folder. Throws NotReplayable, or Error.
ReplayJob writeJob(Session& session, const SnapshotInfo& snapshot,
                   const std::filesystem::path& folder);

void writeFile(const std::filesystem::path& file, const Contents& contents,
               std::uint64_t offset = 0);

}  // namespace bufscope
