// What libFuzzer calls. resources/tools/fuzz links it, and names the entry point in BUFSCOPE_FUZZ.

#include <algorithm>
#include <cstdlib>

#include "tests/fuzz/entry_points.h"
#include "tests/fuzz/records.h"

namespace {

const bufscope::fuzz::EntryPoint& chosenEntryPoint() {
  const char* name = std::getenv("BUFSCOPE_FUZZ");
  for (const bufscope::fuzz::EntryPoint& each : bufscope::fuzz::kEntryPoints)
    if (name != nullptr && each.name == name) return each;
  throw std::invalid_argument("BUFSCOPE_FUZZ names no entry point");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosenEntryPoint().attempt({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  using namespace bufscope::fuzz;
  const auto attempt = chosenEntryPoint().attempt;
  if ((attempt != tryStream && attempt != trySnapshots) || seed % 8 == 0)
    return LLVMFuzzerMutate(data, size, room);
  std::mt19937_64 random(seed);
  Records records = recordsOfPlain({reinterpret_cast<const char*>(data), size});
  if (attempt == trySnapshots && seed % 4 != 0) {
    for (OwnedRecord& record : records)
      if (record.kind >= bufscope::wire::Kind::KernelFacts &&
          record.kind != bufscope::wire::Kind::Chunk && random() % 4 == 0 && !record.text.empty())
        record.text[random() % record.text.size()] =
            static_cast<char>(random() % 2 == 0 ? random() : random() % 8);
    return plainOf(records).copy(reinterpret_cast<char*>(data), room);
  }
  // A run is slow, and a stream has room for many changes that do not meet.
  for (std::uint64_t changes = 1 + random() % 48; changes > 0; --changes) mutate(records, random);
  return plainOf(records).copy(reinterpret_cast<char*>(data), room);
}
// NOLINTEND(readability-identifier-naming)
