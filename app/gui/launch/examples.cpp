#include "app/gui/launch/examples.h"

#include <QStandardPaths>

#include "app/gui/paths.h"
#include "capture/posix/files.h"
#include "model/remote/bundle.h"

namespace bufscope {

QList<Example> installedExamples() {
  QStringList folders;
  for (const std::filesystem::path& folder :
       {posix::programDirectory(), findTarget().parent_path()})
    folders << fromPath(folder) << fromPath(folder.parent_path() / "lib/bufscope/examples");

  const Example::Variant buggy{"Run", "Watch it make its mistakes", {}};
  const Example::Variant fixed{
      "Run fixed", "The same work, done right", {.arguments = {"--fixed"}}};
  QList<Example> examples{
      {"sensor_pipeline",
       "An obstacle detector that runs a kernel on a mapped buffer and leaks an event in each "
       "frame, yet gets the right answer. Start here.",
       {buggy, fixed}},
      {"lidar_pipeline",
       "Uses a map and an unmap to “sync” its host memory. It works on most laptops, and loses "
       "every scan where the driver keeps a copy.",
       {buggy,
        {"Run as on a board",
         "Emulate a driver that keeps a copy",
         {.capture = {.emulated = true}}},
        fixed}},
      {"mali_camera",
       "A camera keeps writing through a mapped pointer after the unmap. Checking each access "
       "finds the exact line.",
       {{buggy.title, buggy.effect, {.capture = {.check = wire::CheckLevel::Access}}},
        {fixed.title,
         fixed.effect,
         {.arguments = {"--fixed"}, .capture = {.check = wire::CheckLevel::Access}}}}},
      {"edge_pipeline",
       "One of six kernels depends on the driver. See the Contents tab.",
       {{buggy.title, "Keep snapshots of it", {.capture = {.snapshots = 2}}},
        {fixed.title, fixed.effect, {.arguments = {"--fixed"}, .capture = {.snapshots = 2}}}}}};

  for (Example& example : examples) {
    const QString program = QStandardPaths::findExecutable(example.name, folders);
    for (Example::Variant& variant : example.variants) variant.launch.program = program;
  }
  examples.removeIf(
      [](const Example& example) { return example.variants.first().launch.program.isEmpty(); });
  return examples;
}

}  // namespace bufscope
