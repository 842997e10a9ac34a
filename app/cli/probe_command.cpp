#include "app/cli/commands.h"
#include "capture/posix/files.h"
#include "model/report/probe_report.h"
#include "model/session/probing.h"

namespace bufscope {

int probeDevices(const Invocation& invocation) {
  const probe::Survey survey =
      surveyDevices(invocation.record.remote, invocation.refresh, invocation.record.onLinkStatus);
  const std::string text =
      invocation.report.format == "json" ? probeJson(survey) : probe::surveyText(survey);
  if (!posix::writeAll(STDOUT_FILENO, text)) posix::throwErrno("cannot write the results");
  return survey.hasMeasurements() ? 0 : kFailureStatus;
}

}  // namespace bufscope
