#pragma once

#include <vector>

#include "model/track/object_table.h"

// Which bytes a command touches, and how, from its call's arguments.
namespace bufscope {

/// For any call that enqueues or records a command.
std::vector<Use> usesOf(const Call& call, ObjectTable& objects);

}  // namespace bufscope
