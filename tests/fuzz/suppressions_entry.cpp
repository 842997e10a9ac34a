#include <sys/mman.h>

#include "capture/posix/files.h"
#include "model/data/error.h"
#include "model/suppress/suppression_file.h"
#include "tests/fuzz/entry_points.h"

namespace bufscope::fuzz {
namespace {

std::vector<Suppression> entriesIn(std::string_view bytes) {
  const posix::Descriptor file(memfd_create("suppressions", MFD_CLOEXEC));
  require(posix::writeAll(file.get(), bytes), "a file can be written");
  try {
    return readSuppressions("/proc/self/fd/" + std::to_string(file.get()));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void trySuppressions(std::string_view bytes) {
  const Subject usual{"event-leak", "/src/camera.c", "Camera::open", "/bin/camera", {"frame"}};
  for (const Suppression& entry : entriesIn(bytes)) {
    const Suppression again = parseSuppression(entry.text, "again", 1);
    require(again.text == entry.text && again.covers(usual) == entry.covers(usual),
            "an entry's text is that entry");
  }

  const std::string name(bytes.substr(0, bytes.find('\0')));
  const Subject named{.rule = "event-leak", .function = name, .buffers = {name}};
  const std::vector<Suppression> written = entriesIn(entryFor(named));
  require(written.size() == 1 && written[0].covers(named), "an entry covers what it was made for");
}

}  // namespace bufscope::fuzz
