#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "capture/wire/programs.h"

// What a program is built from, as the compiler's process is given it.
namespace bufscope {

/// Parts may follow one another for as many units as are linked.
void appendPart(std::string& input, wire::ProgramPart part, std::string_view text);

/// What one clBuildProgram, clCompileProgram or clCreateProgramWithIL was given.
struct BuildUnit {
  struct File {
    std::string_view path;
    bool isHeader = false;  ///< Of clCompileProgram. Its path is relative.
    std::string_view contents;
  };

  bool isIl = false;
  std::string_view code;
  std::string_view options;
  std::string_view directory = "/";
  std::vector<std::string_view> devices;
  std::vector<File> files;
};

/// They point into `input`.
std::vector<BuildUnit> unitsOf(std::string_view input);

}  // namespace bufscope
