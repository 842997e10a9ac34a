#include "app/cli/commands.h"
#include "app/cli/destination.h"
#include "app/cli/progress.h"
#include "model/contents/lookup.h"
#include "model/contents/npy.h"
#include "model/data/wording.h"
#include "model/export/export.h"
#include "model/replay/replay.h"
#include "model/session/open.h"

namespace bufscope {

int exportSnapshot(const Invocation& invocation) {
  const ExportOptions& options = invocation.exported;
  const auto session =
      openShowingProgress(invocation.session, {.symbols = invocation.record.symbols});
  const SnapshotInfo snapshot = findSnapshot(*session, options.call.value_or(CallId{}));
  if (options.format == "reproducer") {
    writeReproducer(*session, snapshot, invocation.output);
    return 0;
  }
  const ChosenBuffer chosen =
      findBuffer(*session, snapshot, options.buffer, options.isBefore, options.type);
  Destination destination(invocation.output);
  writeNpy(chosen.contents, chosen.type, snapshot.kept.memories[chosen.memory],
           [&destination](std::string_view bytes) { destination.write(bytes); });
  destination.finish();
  return 0;
}

int exportTimeline(const Invocation& invocation) {
  const ExportOptions& options = invocation.exported;
  const auto session =
      openShowingProgress(invocation.session, {.symbols = invocation.record.symbols});
  Destination destination(invocation.output);
  const auto write = options.format == "csv" ? exportCsv : exportPerfetto;
  Progress progress("exporting");
  std::uint64_t written = 0;
  write(*session, {options.buffer, options.from.value_or(0), options.to.value_or(kOpenEnd)},
        [&](std::string_view text) {
          destination.write(text);
          constexpr int kStepBits = 20;
          if ((written + text.size()) >> kStepBits != written >> kStepBits)
            progress.show(bytesText(written));
          written += text.size();
        });
  destination.finish();
  return 0;
}

}  // namespace bufscope
