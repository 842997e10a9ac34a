#include "capture/agent/memory/creation.h"

#include <algorithm>

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/wire/image_format.h"
#include "capture/wire/properties.h"

namespace bufscope::agent {
namespace {

using wire::Api;
using wire::Field;

}  // namespace

namespace {

/// From 0, and without the padding after the last row.
Rows rowsOfImage(const cl_image_desc& image, const void* formatPointer) {
  const auto format = readValue<cl_image_format>(formatPointer).value_or(cl_image_format());
  const cl_mem_object_type type = image.image_type;
  Rows rows{0, image.image_width *
                   wire::ImageFormat{format.image_channel_order, format.image_channel_data_type}
                       .elementSize()};
  if (type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE2D_ARRAY)
    rows.rows = image.image_height;
  if (type == CL_MEM_OBJECT_IMAGE3D) rows.slices = image.image_depth;
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    rows.slices = image.image_array_size;
  rows.rowPitch = std::max(rows.rowBytes, image.image_row_pitch);
  rows.slicePitch = std::max(rows.rowPitch * rows.rows, image.image_slice_pitch);
  return rows;
}

}  // namespace

MemoryRequest::MemoryRequest(const Call& call) {
  const wire::Record inputs = call.inputs();
  flags = inputs.get(Field::Flags);
  pointer = inputs.get(Field::Pointer);
  size = inputs.get(Field::Size);
  parent = reinterpret_cast<cl_mem>(inputs.get(Field::Parent));
  const Api api = call.api();
  hostRows = {0, size == SIZE_MAX ? 0 : size};
  std::optional<cl_image_desc> image;
  std::size_t format = 2;
  if (api == Api::clCreateImage || api == Api::clCreateImageWithProperties) {
    format = call.indexOf(Field::Pointer) - 2;
    image = readValue<cl_image_desc>(call.argument<void*>(format + 1)).value_or(cl_image_desc());
  } else if (api == Api::clCreateImage2D || api == Api::clCreateImage3D) {
    const bool isFlat = api == Api::clCreateImage2D;
    const auto word = [&](std::size_t index) { return call.argument<std::size_t>(index); };
    image.emplace().image_type = isFlat ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    image->image_width = word(3);
    image->image_height = word(4);
    image->image_depth = isFlat ? 1 : word(5);
    image->image_row_pitch = word(isFlat ? 5 : 6);
    image->image_slice_pitch = isFlat ? 0 : word(7);
  }
  if (image) {
    parent = image->buffer;
    rowPitch = image->image_row_pitch;
    slicePitch = image->image_slice_pitch;
    isImage = true;
    hostRows = rowsOfImage(*image, call.argument<void*>(format));
  }
  importsHostMemory =
      api == Api::clImportMemoryARM && wire::armImportType(inputs) == wire::kArmHost;
  isForeign = call.info().action == wire::Action::CreateShared || api == Api::clImportMemoryARM ||
              api == Api::clCreatePipe || inputs.has(Field::Property) ||
              pointsElsewhere(call.argument<cl_context>(0), flags);
  if (hostRows.isSound() && rowPitch == 0 && slicePitch == 0) bytes = hostRows.bytes();
  hostRows.begin = pointer;
  const bool takesHostMemory =
      isForeign ? importsHostMemory : (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  if (pointer == 0 || !takesHostMemory || !hostRows.isSound()) hostRows = {};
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
