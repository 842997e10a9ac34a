#pragma once

#include <functional>

#include "capture/serve/server.h"

namespace bufscope::serve {

/// Makes the options from the arguments of `serve`.
using OptionParser = std::function<ServeOptions(const std::vector<std::string>&)>;

/// `bufscope-target bridge`, which ssh runs: joins its stdin and stdout to the server of one run.
/// The first starts that server apart from the login, so that the program outlives a broken link.
int bridge(const OptionParser& parse);

}  // namespace bufscope::serve
