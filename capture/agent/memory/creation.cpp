#include "capture/agent/memory/creation.h"

#include <algorithm>

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/wire/properties.h"

namespace bufscope::agent {
namespace {

using wire::Api;
using wire::Field;

}  // namespace

MemoryRequest::MemoryRequest(const Call& call) {
  const wire::Record inputs = call.inputs();
  flags = inputs.get(Field::Flags);
  pointer = inputs.get(Field::Pointer);
  size = inputs.get(Field::Size);
  parent = reinterpret_cast<cl_mem>(inputs.get(Field::Parent));
  const Api api = call.api();
  if (api == Api::clCreateImage || api == Api::clCreateImageWithProperties) {
    const auto descriptor =
        readValue<cl_image_desc>(call.argument<void*>(call.indexOf(Field::Pointer) - 1))
            .value_or(cl_image_desc());
    parent = descriptor.buffer;
    rowPitch = descriptor.image_row_pitch;
    slicePitch = descriptor.image_slice_pitch;
    isImage = true;
  } else if (api == Api::clCreateImage2D || api == Api::clCreateImage3D) {
    rowPitch = call.argument(api == Api::clCreateImage2D ? 5 : 6);
    slicePitch = api == Api::clCreateImage3D ? call.argument(7) : 0;
    isImage = true;
  }
  importsHostMemory =
      api == Api::clImportMemoryARM && wire::armImportType(inputs) == wire::kArmHost;
  isForeign = call.info().action == wire::Action::CreateShared || api == Api::clImportMemoryARM ||
              api == Api::clCreatePipe || inputs.has(Field::Property) ||
              pointsElsewhere(call.argument<cl_context>(0), flags);
}

View shapeOf(const Call& call, const MemoryRequest& request) {
  const auto memory = call.result<cl_mem>();
  const auto getInfo = BUFSCOPE_REAL(call.route(), clGetMemObjectInfo);
  View view{.rows = {0, request.size}, .flags = request.flags};
  if (call.api() == Api::clCreateSubBuffer) {
    const auto& region = *call.argument<const cl_buffer_region*>(3);
    view.rows = {region.origin, region.size};
  }
  if (call.api() == Api::clImportMemoryARM && request.size == SIZE_MAX)
    view.rows.rowBytes = query<std::size_t>(getInfo, memory, CL_MEM_SIZE).value_or(0);
  if (!request.isImage) return view;

  const auto size = [&](cl_image_info name) {
    const auto getImageInfo = BUFSCOPE_REAL(call.route(), clGetImageInfo);
    return std::max<std::size_t>(query<std::size_t>(getImageInfo, memory, name).value_or(0), 1);
  };
  const auto type = query<cl_mem_object_type>(getInfo, memory, CL_MEM_TYPE);
  view.elementSize = size(CL_IMAGE_ELEMENT_SIZE);
  view.rowsAreLayers = type == cl_mem_object_type{CL_MEM_OBJECT_IMAGE1D_ARRAY};
  const bool slicesAreLayers = type == cl_mem_object_type{CL_MEM_OBJECT_IMAGE2D_ARRAY};
  Rows& rows = view.rows;
  rows.rowBytes = size(CL_IMAGE_WIDTH) * view.elementSize;
  rows.rows = size(view.rowsAreLayers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
  rows.slices = size(slicesAreLayers ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH);
  rows.rowPitch =
      std::max({rows.rowBytes, request.rowPitch, view.rowsAreLayers ? request.slicePitch : 0});
  if (request.parent != nullptr) rows.rowPitch = std::max(rows.rowPitch, size(CL_IMAGE_ROW_PITCH));
  rows.slicePitch = std::max(rows.rowPitch * rows.rows, request.slicePitch);
  return view;
}

}  // namespace bufscope::agent
