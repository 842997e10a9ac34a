#pragma once

#include <string>
#include <string_view>

#include "capture/wire/record.h"

namespace bufscope {

/// Whether it holds contents that no session keeps.
bool isTransient(const wire::Record& record);

/// The frame without its transient records, and without its other chunks unless it `keepsChunks`.
std::string withoutChunks(std::string_view frame, bool keepsChunks);

}  // namespace bufscope
