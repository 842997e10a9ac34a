// A program behind its own wrappers. Each argument adds a mistake or a caller. The tests find lines
// by the comments that end them.
#include <set>
#include <string>
#include <vector>

#include "tests/wrapped/programs/toolkit.h"

namespace {

std::set<std::string> wanted;

struct Pipeline {
  explicit Pipeline(Runtime& runtime)
      : scratch(runtime),  // name: scratch
        weights(makeFilled(runtime)) {}  // name: weights

  Buffer scratch;
  Buffer weights;
};

// Optimised, it ends in a jump and leaves no frame.
[[gnu::noinline]] void publish(Runtime& runtime, Buffer& from, const Buffer& to) {
  *from.map() = 4;
  copy(runtime, from, to);  // the last call of publish
}

void tenCallers(Runtime& runtime, Buffer& from, const Buffer& to) {
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
  fillAndCopyCarelessly(runtime, from, to);
}

}  // namespace

int main(int argc, char** argv) {
  wanted.insert(argv + 1, argv + argc);
  Runtime runtime;
  Buffer camera(runtime);  // name: camera
  Buffer lidar{runtime};  // name: lidar
  const Buffer radar = makeFilled(runtime);  // name: radar
  const auto result = makeOnHeap(runtime);  // name: result
  const Array<float> depth(runtime, 16);  // name: depth
  const Array<char> mask(runtime, 16);  // name: mask
  const Stage blur(runtime);  // name: blur.input blur.output
  const Stage sharpen(runtime);  // name: sharpen.input sharpen.output
  const Pipeline pipeline(runtime);
  std::vector<Buffer> pool;
  pool.reserve(30);
  for (int i = 0; i < 30; ++i) pool.emplace_back(runtime);  // name: pool[]

  for (int frame = 0; frame < 12; ++frame) {
    *camera.map() = frame;  // the camera's map
    if (!wanted.contains("camera")) camera.unmap();
    copy(runtime, camera, *result);  // the camera's copy
    if (wanted.contains("camera")) camera.unmap();
    if (!wanted.contains("no-lidar")) {
      *lidar.map() = frame;
      if (!wanted.contains("lidar")) lidar.unmap();
      copy(runtime, lidar, pipeline.scratch);  // the lidar's copy
      if (wanted.contains("lidar")) lidar.unmap();
    }
    if (!wanted.contains("no-radar")) copy(runtime, radar, blur.input);
    if (wanted.contains("extra")) copy(runtime, radar, sharpen.input);
    if (wanted.contains("fill")) pool[frame].map();
    clear(runtime, pool[frame]);  // the pool's fill
    if (wanted.contains("fill")) pool[frame].unmap();
    clear(runtime, blur.output);
    cl_event first = mark(runtime);  // the first event
    if (!wanted.contains("event")) clReleaseEvent(first);
    clReleaseEvent(mark(runtime));
    finish(runtime);  // the frame's wait
  }
  finish(runtime);  // the last wait

  if (wanted.contains("tail")) {
    publish(runtime, camera, *result);
    camera.unmap();
    publish(runtime, lidar, *result);
    lidar.unmap();
  }
  if (wanted.contains("hundred")) {
    tenCallers(runtime, pool[0], *result);
    tenCallers(runtime, pool[1], *result);
    tenCallers(runtime, pool[2], *result);
    tenCallers(runtime, pool[3], *result);
    tenCallers(runtime, pool[4], *result);
    tenCallers(runtime, pool[5], *result);
    tenCallers(runtime, pool[6], *result);
    tenCallers(runtime, pool[7], *result);
    tenCallers(runtime, pool[8], *result);
    tenCallers(runtime, pool[9], *result);
  }
  if (wanted.contains("one-more")) fillAndCopyCarelessly(runtime, lidar, blur.output);
  if (wanted.contains("lost")) {
    markCarelessly(runtime);
    for (int i = 0; i < 12; ++i) markCarelessly(runtime);
    for (int i = 0; i < 20; ++i) markCarelessly(runtime);
  }
  if (wanted.contains("more-lost"))
    for (int i = 0; i < 15; ++i) markCarelessly(runtime);
  if (wanted.contains("carried")) {
    copyThenMap(runtime, camera, *result);
    copyThenMap(runtime, camera, *result);
    copyThenMap(runtime, camera, *result);
    for (int i = 0; i < 3; ++i) camera.unmap();
  }
}
