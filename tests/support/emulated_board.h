#pragma once

#include "tests/support/product.h"

namespace bufscope::test {

/// The bundle that resources/tools/target makes, under qemu, with Debian's libraries for that
/// architecture.
struct EmulatedBoard {
  std::string bundle() const { return BUFSCOPE_BUILD_DIR "/lib/bufscope/targets/" + name; }
  std::string root() const { return BUFSCOPE_BUILD_DIR "/cross/" + name + "/root"; }
  std::string program(const std::string& file) const {
    return BUFSCOPE_BUILD_DIR "/cross/" + name + "/programs/" + file;
  }

  bool isPrepared() const {
    return std::filesystem::exists(qemu) && std::filesystem::exists(program("lidar_pipeline"));
  }
  std::string needs() const {
    return qemu + ", or what `resources/tools/target --with-tests " + name + "` builds,";
  }

  /// The command that runs bufscope-target there, in environment().
  Words target() const {
    return {qemu, "-E", "LD_PRELOAD=" + program("libstand_in_binfmt.so"),
            bundle() + "/bin/bufscope-target"};
  }
  Environment environment() const {
    Environment variables = rusticl();
    variables.insert({{"STAND_IN_QEMU", qemu}, {"QEMU_LD_PREFIX", root()}, {"QEMU_CPU", cpu}});
    return variables;
  }

  std::string name;
  std::string qemu;
  std::string cpu;
};

inline const EmulatedBoard kAarch64{"aarch64", "/usr/bin/qemu-aarch64", "cortex-a72"};
inline const EmulatedBoard kArmhf{"armhf", "/usr/bin/qemu-arm", "cortex-a15"};

}  // namespace bufscope::test
