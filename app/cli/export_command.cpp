#include "app/cli/commands.h"
#include "app/cli/destination.h"
#include "model/export/export.h"
#include "model/session/open.h"

namespace bufscope {

int exportTimeline(const Invocation& invocation) {
  const ExportOptions& options = invocation.exported;
  const auto session = openSession(invocation.session, {.symbols = invocation.record.symbols});
  Destination destination(invocation.output);
  const auto write = options.format == "csv" ? exportCsv : exportPerfetto;
  write(*session, {options.buffer, options.from.value_or(0), options.to.value_or(kOpenEnd)},
        [&destination](std::string_view text) { destination.write(text); });
  destination.finish();
  return 0;
}

}  // namespace bufscope
