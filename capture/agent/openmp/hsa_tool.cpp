// What HSA_TOOLS_LIB names. libgomp finds HSA with dlsym, so only its tool interface sees the
// calls.
#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "capture/agent/openmp/recorded_call.h"
#include "capture/wire/openmp.h"

namespace bufscope::openmp {
namespace {

using wire::Field;

/// HSA's handles and statuses, as they are passed.
using Handle = std::uint64_t;
using Status = std::uint32_t;

struct Attribute {
  std::uint64_t name;
  std::uint64_t value;
};

/// Each of HSA's tables begins so, and goes on with pointers.
struct TableHeader {
  std::uint32_t major;
  std::uint32_t bytes;
  std::uint32_t step;
  std::uint32_t reserved;
};

constexpr std::size_t kAmdTable = 1;
constexpr int kSvmAccessibleByDefault = 0x202;

std::span<void*> slotsOf(void* table) {
  auto* header = static_cast<TableHeader*>(table);
  if (header == nullptr || header->bytes < sizeof *header) return {};
  return {reinterpret_cast<void**>(header + 1), (header->bytes - sizeof *header) / sizeof(void*)};
}

/// The slot that an exported function calls through, or null. Releases of ROCm have moved the
/// slots, so it is found by trying each: meanwhile no slot leads into the runtime, and the
/// arguments are ones that the runtime would refuse.
void** findSlot(std::span<void*> slots, void* exported) {
  constexpr Status kHit = 0x6873;
  const auto hit = +[]() -> Status { return kHit; };
  const auto miss = +[]() -> Status { return 0; };
  const std::vector<void*> kept(slots.begin(), slots.end());
  std::ranges::fill(slots, reinterpret_cast<void*>(miss));
  void** found = nullptr;
  for (std::size_t i = 0; i < slots.size() && found == nullptr && exported != nullptr; ++i) {
    slots[i] = reinterpret_cast<void*>(hit);
    if (reinterpret_cast<Status (*)(Handle, Handle, Handle, Handle, Handle, Handle)>(exported)(
            0, 0, 0, 0, 0, 0) == kHit)
      found = &slots[i];
  }
  std::ranges::copy(kept, slots.begin());
  return found;
}

Status (*realSystemInfo)(int, void*) = nullptr;
Status (*realSetAttributes)(void*, std::size_t, Attribute*, std::size_t) = nullptr;
Status (*realPrefetch)(void*, std::size_t, Handle, std::uint32_t, const Handle*, Handle) = nullptr;

Status setAttributes(void* start, std::size_t size, Attribute* attributes, std::size_t count) {
  bool openByDefault = false;
  realSystemInfo(kSvmAccessibleByDefault, &openByDefault);
  RecordedCall call;
  call.add(Field::Pointer, start);
  call.add(Field::Size, size);
  call.add(Field::Flags, openByDefault ? unsigned{wire::kOpenByDefault} : 0U);
  for (std::size_t i = 0; attributes != nullptr && i < count; ++i) {
    call.add(Field::Property, attributes[i].name);
    call.add(Field::Property, attributes[i].value);
  }
  call.begin(wire::Api::hsa_amd_svm_attributes_set, BUFSCOPE_ORIGIN());
  const Status status = realSetAttributes(start, size, attributes, count);
  call.add(Field::Status, status);
  return status;
}

Status prefetch(void* start, std::size_t size, Handle agent, std::uint32_t count,
                const Handle* waits, Handle completion) {
  RecordedCall call;
  call.add(Field::Pointer, start);
  call.add(Field::Size, size);
  call.begin(wire::Api::hsa_amd_svm_prefetch_async, BUFSCOPE_ORIGIN());
  const Status status = realPrefetch(start, size, agent, count, waits, completion);
  call.add(Field::Status, status);
  return status;
}

template <typename Function>
void replace(void** slot, Function*& real, Function* wrapper) {
  // The runtime loads its tools again after each shutdown.
  if (slot == nullptr || *slot == reinterpret_cast<void*>(wrapper)) return;
  real = reinterpret_cast<Function*>(*slot);
  *slot = reinterpret_cast<void*>(wrapper);
}

}  // namespace

/// It never fails, since the runtime would then tell the program's user.
BUFSCOPE_EXPORT bool OnLoad(void* tables, std::uint64_t /*version*/, std::uint64_t /*failures*/,
                            const char* const* /*failed*/) {
  Dl_info caller{};
  void* runtime = dladdr(__builtin_return_address(0), &caller) != 0
                      ? dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                      : nullptr;
  if (runtime == nullptr) return true;
  realSystemInfo =
      reinterpret_cast<decltype(realSystemInfo)>(dlsym(runtime, "hsa_system_get_info"));
  if (realSystemInfo != nullptr && slotsOf(tables).size() > kAmdTable) {
    const std::span slots = slotsOf(slotsOf(tables)[kAmdTable]);
    replace(findSlot(slots, dlsym(runtime, "hsa_amd_svm_attributes_set")), realSetAttributes,
            setAttributes);
    replace(findSlot(slots, dlsym(runtime, "hsa_amd_svm_prefetch_async")), realPrefetch, prefetch);
  }
  dlclose(runtime);
  dlerror();
  return true;
}

BUFSCOPE_EXPORT void OnUnload() {}

}  // namespace bufscope::openmp
