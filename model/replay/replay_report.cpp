#include "model/diff/contents_json.h"
#include "model/diff/contents_report.h"
#include "model/replay/replay.h"
#include "model/report/json_report.h"
#include "model/report/plain_text.h"

namespace bufscope {

std::string textReplay(const Replay& replay, const Report& report, bool colour) {
  std::string text = contentsText(replay.contents, report, report, colour);
  for (const std::string& remark : replay.contents.remarks) text += wrapped("note: ", remark);
  for (const std::string& sentence : notComparedText(replay.contents))
    text += wrapped("not compared: ", sentence);
  return text + verdictText(replay.contents) + '\n';
}

std::string jsonReplay(const Replay& replay, const Report& report) {
  Json json{{"schema", kJsonSchema},
            {"before", runAsJson(report)},
            {"device",
             {{"name", replay.device.name},
              {"platform", replay.device.platform},
              {"driver_version", replay.device.driverVersion}}},
            {"remarks", replay.contents.remarks}};
  json.update(contentsAsJson(replay.contents, report, report));
  return jsonText(json) + '\n';
}

}  // namespace bufscope
