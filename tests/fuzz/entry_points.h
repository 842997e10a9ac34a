#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

// Each takes any bytes. It returns if they were used or refused properly, and otherwise throws.
namespace bufscope {
class Session;
}  // namespace bufscope

namespace bufscope::fuzz {

/// The plain bytes of a frame, through the tracker, the rules and the store.
void tryStream(std::string_view bytes);
/// The same, and then all that reads its snapshots.
void trySnapshots(std::string_view bytes);
/// Compares, draws and exports each. Throws Error for a damaged session.
void useSnapshots(Session& session);
/// What a stranger sends: to a server, to a channel that is past its greeting, and as an agent.
void tryHandshake(std::string_view bytes);
/// A suppression file, and a name to write an entry for.
void trySuppressions(std::string_view bytes);

struct EntryPoint {
  std::string_view name;  ///< Also that of its folder in tests/fuzz/finds.
  void (*attempt)(std::string_view);
};
inline constexpr std::array<EntryPoint, 4> kEntryPoints{{{"stream", tryStream},
                                                         {"snapshots", trySnapshots},
                                                         {"handshake", tryHandshake},
                                                         {"suppressions", trySuppressions}}};

inline void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("it is not so that ") + claim);
}

}  // namespace bufscope::fuzz
