#include "model/query/blind_spots.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bufscope {

std::vector<std::string> blindSpots(const Summary& summary, const std::set<BufferKind>& kinds) {
  std::vector<std::string> spots;
  const auto add = [&spots](bool applies, const char* phrase) {
    if (applies) spots.emplace_back(phrase);
  };
  const bool compares = summary.check != "calls";
  const bool hasPointers = kinds.contains(BufferKind::Svm) || kinds.contains(BufferKind::Usm);
  add(!compares, "what the host does to memory");
  add(compares && summary.check != "access", "reads by the host");
  add(summary.check == "kernels", "the loads and stores of launches that were not simulated");
  add(summary.check == "access",
      "reads in a page that is shared, on a stack or already unprotected");
  add(compares, "writes that change no byte, or happen while a command may write the same memory");
  add(compares,
      "overruns within a stack frame or the program's own allocator, and frees by that allocator");
  add(true, "calls that bypass both the loader and LD_PRELOAD");
  add(hasPointers && summary.check != "kernels",
      "which bytes a kernel accesses through an SVM or USM pointer");
  add(kinds.contains(BufferKind::Usm), "which side or device touches device USM");
  add(kinds.contains(BufferKind::Managed),
      "managed memory that the host uses after its free, or a region through a stored pointer");
  add(kinds.contains(BufferKind::Import),
      "camera and cache requests of other processes, or that bypass libc");
  add(kinds.contains(BufferKind::Import) && summary.check != "access",
      "the CPU's use of a frame that the camera owns");
  return spots;
}

std::string blindSpotsText(const Summary& summary, const std::set<BufferKind>& kinds) {
  return fmt::format("These checks cannot see {}.", fmt::join(blindSpots(summary, kinds), "; "));
}

}  // namespace bufscope
