#pragma once

#include <vector>

#include "model/data/finding.h"

namespace bufscope {

class Database;

/// See Session::findings().
std::vector<Finding> readFindings(Database& database);

}  // namespace bufscope
