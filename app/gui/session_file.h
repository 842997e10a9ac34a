#pragma once

#include <filesystem>
#include <memory>

#include "model/query/session.h"

namespace bufscope {

/// A finished and analysed session, for work that goes on beside the document or outlasts it.
struct SessionFile {
  std::filesystem::path path;
  std::shared_ptr<const void> owner;  ///< Keeps a temporary file from being removed.
  Summary summary;

  /// Throws Error if the file now holds another run.
  std::shared_ptr<Session> open() const;
};

}  // namespace bufscope
