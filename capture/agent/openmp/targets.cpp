// Target constructs, and the choice of their device.
#include "capture/agent/openmp/managed_memory.h"
#include "capture/agent/openmp/recorded_call.h"

namespace bufscope::openmp {
namespace {

/// The map clauses of a construct, as GCC passes them.
struct Clauses {
  std::size_t count;
  void** addresses;
  std::size_t* sizes;
  unsigned short* kinds;
};

/// To, from or both, with any of the modifiers. The rest are pointers, values and deletions.
bool copies(unsigned kind) {
  constexpr unsigned kDirections = 0x03;
  constexpr unsigned kSpecial = 0x0c;
  constexpr unsigned kModifiers = 0x70;
  constexpr unsigned kAttachment = 0x50;
  return (kind & kDirections) != 0 && (kind & kSpecial) == 0 && (kind & kModifiers) != kAttachment;
}

constexpr unsigned kAllocates = 0x00;
/// is_device_ptr and has_device_addr.
constexpr unsigned kDevicePointer = 0x0d;
/// A pointer that the region uses with no clause. It leads to the device's copy, if there is one.
constexpr unsigned kPlainPointer = 0x0f;

/// Forwards a construct, whose first argument is its device.
template <wire::Api A, typename... Rest>
void offload(Origin origin, Clauses clauses, int device, Rest... rest) {
  const auto [function, libgomp] = findHidden(wire::infoOf(A).name, origin.returnAddress);
  RecordedCall call;
  if (libgomp) {
    if (const auto chosen = libgomp->device(device)) call.add(wire::Field::Index, *chosen);
    for (std::size_t i = 0; i < clauses.count; ++i) {
      const unsigned kind = clauses.kinds[i] & 0xff;
      const std::size_t copied = copies(kind) ? clauses.sizes[i] : 0;
      const bool outlasts = A != wire::Api::GOMP_target_ext;
      const auto block =
          blockAt(clauses.addresses[i], outlasts && (copied != 0 || kind == kAllocates));
      if (!block && !leadsToFreed(clauses.addresses[i])) continue;
      const bool passed =
          kind == kDevicePointer || (kind == kPlainPointer && !(block && block->wasMapped));
      if (copied == 0 && (outlasts || !passed)) continue;
      call.add(wire::Field::Pointer, clauses.addresses[i]);
      call.add(wire::Field::Size, copied);
    }
    call.begin(A, origin);
  }
  reinterpret_cast<void (*)(int, Rest...)>(function)(device, rest...);
}

template <typename Argument>
void setDevice(const char* name, Origin origin, std::int64_t device, Argument argument) {
  const auto [function, libgomp] = findHidden(name, origin.returnAddress);
  RecordedCall call;
  call.add(wire::Field::Value, device);
  if (libgomp) call.begin(wire::Api::omp_set_default_device, origin);
  reinterpret_cast<void (*)(Argument)>(function)(argument);
}

}  // namespace

BUFSCOPE_WRAPS(void, GOMP_target_ext, "GOMP_4.5", int device, void (*region)(void*),
               std::size_t count, void** addresses, std::size_t* sizes, unsigned short* kinds,
               unsigned flags, void** depend, void** arguments) {
  offload<wire::Api::GOMP_target_ext>(BUFSCOPE_ORIGIN(), {count, addresses, sizes, kinds}, device,
                                      region, count, addresses, sizes, kinds, flags, depend,
                                      arguments);
}

BUFSCOPE_WRAPS(void, GOMP_target_data_ext, "GOMP_4.5", int device, std::size_t count,
               void** addresses, std::size_t* sizes, unsigned short* kinds) {
  offload<wire::Api::GOMP_target_data_ext>(BUFSCOPE_ORIGIN(), {count, addresses, sizes, kinds},
                                           device, count, addresses, sizes, kinds);
}

BUFSCOPE_WRAPS(void, GOMP_target_enter_exit_data, "GOMP_4.5", int device, std::size_t count,
               void** addresses, std::size_t* sizes, unsigned short* kinds, unsigned flags,
               void** depend) {
  offload<wire::Api::GOMP_target_enter_exit_data>(BUFSCOPE_ORIGIN(),
                                                  {count, addresses, sizes, kinds}, device, count,
                                                  addresses, sizes, kinds, flags, depend);
}

BUFSCOPE_WRAPS(void, omp_set_default_device, "OMP_4.0", int device) {
  setDevice("omp_set_default_device", BUFSCOPE_ORIGIN(), device, device);
}

BUFSCOPE_WRAPS(void, omp_set_default_device_, "OMP_4.0", const std::int32_t* device) {
  setDevice("omp_set_default_device_", BUFSCOPE_ORIGIN(), *device, device);
}

BUFSCOPE_WRAPS(void, omp_set_default_device_8_, "OMP_4.0", const std::int64_t* device) {
  setDevice("omp_set_default_device_8_", BUFSCOPE_ORIGIN(), *device, device);
}

}  // namespace bufscope::openmp
