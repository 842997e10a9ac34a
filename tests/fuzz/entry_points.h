#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

// Each takes any bytes. It returns if they were used or refused properly, and otherwise throws.
namespace bufscope::fuzz {

/// The plain bytes of a frame, through the tracker, the rules and the store.
void tryStream(std::string_view bytes);
/// What a stranger sends: to a server, to a channel that is past its greeting, and as an agent.
void tryHandshake(std::string_view bytes);
/// A suppression file, and a name to write an entry for.
void trySuppressions(std::string_view bytes);

struct EntryPoint {
  std::string_view name;  ///< Also that of its folder in tests/fuzz/finds.
  void (*attempt)(std::string_view);
};
inline constexpr std::array<EntryPoint, 3> kEntryPoints{
    {{"stream", tryStream}, {"handshake", tryHandshake}, {"suppressions", trySuppressions}}};

inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it is not so that ") + claim);
}

}  // namespace bufscope::fuzz
