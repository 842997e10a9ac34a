#include <fcntl.h>

#include "model/session/analysis.h"
#include "model/session/temporary_session.h"
#include "model/stream/frames.h"
#include "tests/fuzz/entry_points.h"

namespace bufscope::fuzz {

void tryStream(std::string_view bytes) {
  const TemporarySession place;
  require(posix::Descriptor(creat(place.file().c_str(), 0600)).get() >= 0, "a file can be made");
  // With an archive, no file that the stream names is opened.
  Analysis analysis(place.file(), SymbolArchive(), {});
  try {
    analysis.add(wire::FramePacker().pack(bytes));
    analysis.publish({});
    analysis.finish();
  } catch (const Damaged&) {
    throw;  // It cannot read what it has just written.
  } catch (const Error& refusal) {
    if (std::string_view(refusal.what()).starts_with("cannot write " + place.file().string()))
      throw;
  }
}

}  // namespace bufscope::fuzz
