// The entry points of cl_loader_layers. Loaders call one init function or the other, never both.
#include <cstring>
#include <string_view>

#include "capture/agent/base/linkage.h"
#include "capture/agent/base/opencl.h"

namespace {

constexpr cl_uint kLayerApiVersion = 0x4240;
constexpr cl_uint kLayerName = 0x4241;

cl_int initLayer(cl_uint entries, void* const* target, cl_uint* ownEntries, void* const** own) {
  if (target == nullptr || ownEntries == nullptr || own == nullptr) return CL_INVALID_VALUE;
  return bufscope_init_layer(entries, target, ownEntries, own) ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

}  // namespace

BUFSCOPE_EXPORT cl_int clGetLayerInfo(cl_uint query, size_t size, void* value, size_t* sizeOut) {
  static constexpr cl_uint kVersion = 100;
  static constexpr std::string_view kName = "bufscope";
  if (query != kLayerApiVersion && query != kLayerName) return CL_INVALID_VALUE;
  const void* answer = query == kLayerName ? static_cast<const void*>(kName.data()) : &kVersion;
  const size_t answerSize = query == kLayerName ? kName.size() + 1 : sizeof kVersion;
  if (value != nullptr && size < answerSize) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, answer, answerSize);
  if (sizeOut != nullptr) *sizeOut = answerSize;
  return CL_SUCCESS;
}

BUFSCOPE_EXPORT cl_int clInitLayer(cl_uint entries, void* const* target, cl_uint* ownEntries,
                                   void* const** own) {
  return initLayer(entries, target, ownEntries, own);
}

BUFSCOPE_EXPORT cl_int clInitLayerWithProperties(cl_uint entries, void* const* target,
                                                 cl_uint* ownEntries, void* const** own,
                                                 const cl_ulong* /*properties*/) {
  return initLayer(entries, target, ownEntries, own);
}
