#pragma once

namespace CLI {
class App;
}

namespace bufscope {

/// Sets how --help looks, for `app` and the commands added to it afterwards. The manual page and
/// the shell's completion are made from that text.
void setHelpLayout(CLI::App& app);

}  // namespace bufscope
