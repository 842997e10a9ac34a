#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace bufscope {

inline std::string bytesIn(const std::filesystem::path& file) {
  std::ifstream input(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(input), {}};
}

inline void putBytes(const std::filesystem::path& file, const std::string& bytes) {
  std::ofstream(file, std::ios::binary) << bytes;
}

}  // namespace bufscope
