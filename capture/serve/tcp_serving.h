#pragma once

#include "capture/serve/server.h"

namespace bufscope::serve {

/// `bufscope-target serve`: settles the token, listens, prints the command for the desktop, and
/// serves. Gives the exit status.
int serveOnTcp(ServeOptions options, const std::string& address, const std::string& tokenFile);

}  // namespace bufscope::serve
