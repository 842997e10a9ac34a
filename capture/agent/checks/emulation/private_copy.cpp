#include "capture/agent/checks/emulation/private_copy.h"

#include "capture/agent/base/readable.h"
#include "capture/agent/base/safe_copy.h"
#include "capture/agent/driver/queries.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

/// Null if the array cannot be read, which is then for the driver to find out.
PagesPtr copyOf(const Rows& array) {
  if (!array.isSound() || !isReadable(reinterpret_cast<void*>(array.begin), 1)) return nullptr;
  // A driver may take the padding after the last row to be there too.
  PagesPtr copy = Pages::make(array.bounds().size() + array.slicePitch, array.begin);
  bool copied = copy != nullptr;
  array.forEachRun({0, array.bytes()}, [&](Range run, std::size_t /*place*/) {
    copied = copied && copySafely(copy->data() + (run.begin - array.begin), run);
  });
  return copied ? copy : nullptr;
}

}  // namespace

void createOverCopy(Creation& creation) {
  Call& call = creation.call;
  const MemoryRequest& request = creation.request;
  creation.forwarded = true;
  Rows array{request.pointer, request.size};
  // Only the driver knows the size of every format, so an image is made twice.
  if (request.isImage) {
    call.forward();
    if (call.result() == 0) return;
    array = shapeOf(call, request).rows.movedTo(request.pointer);
  }
  const std::uint64_t start = wire::now();
  const PagesPtr copy = creation.privateCopy = copyOf(array);
  const std::uint64_t end = wire::now();
  if (copy) call.replace(call.indexOf(wire::Field::Pointer), copy->start());
  if (!request.isImage) {
    call.forward();
  } else if (copy) {
    BUFSCOPE_REAL(call.route(), clReleaseMemObject)(call.result<cl_mem>());
    call.retry();
  }
  if (!copy) return;
  creation.copying = {.kind = wire::FactKind::Copy,
                      .flags = wire::kStores,
                      .memory = call.result(),
                      .size = array.bounds().size(),
                      .bytes = array.bytes(),
                      .since = start,
                      .until = end};
}

}  // namespace bufscope::agent
