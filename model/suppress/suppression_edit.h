#pragma once

#include <string>

#include "model/suppress/suppression.h"

// Changes to a suppression file that keep its other bytes, its encoding and its line ends. Each
// throws Error and leaves the file as it was if it has a bad line or cannot be written.
namespace bufscope {

/// `entry`, with `reason` as its comment, on one line whatever that holds.
std::string lineFor(const std::string& entry, std::string reason);

/// Creates the file if there is none. Returns the entry as it now stands there.
Suppression appendSuppression(const std::string& file, const std::string& line);
/// Takes the entry's line out of its file, even if that line has moved since it was read.
void removeSuppression(const Suppression& entry);

}  // namespace bufscope
