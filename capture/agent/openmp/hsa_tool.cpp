// What HSA_TOOLS_LIB names. libgomp finds HSA with dlsym, so only its tool interface sees the
// calls.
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

// Counted from 0.
constexpr std::size_t kCoreTable = 0;
constexpr std::size_t kAmdTable = 1;
constexpr std::size_t kSystemInfo = 2;
constexpr std::size_t kSetAttributes = 46;
constexpr std::size_t kPrefetch = 48;
constexpr int kSvmAccessibleByDefault = 0x202;

/// Null if the table is too short for it.
void** slotOf(void* table, std::size_t index) {
  auto* header = static_cast<TableHeader*>(table);
  if (header == nullptr || header->bytes < sizeof *header + (index + 1) * sizeof(void*))
    return nullptr;
  return reinterpret_cast<void**>(header + 1) + index;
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
  if (*slot == reinterpret_cast<void*>(wrapper)) return;
  real = reinterpret_cast<Function*>(*slot);
  *slot = reinterpret_cast<void*>(wrapper);
}

}  // namespace

/// It never fails, since the runtime would then tell the program's user.
BUFSCOPE_EXPORT bool OnLoad(void* tables, std::uint64_t /*version*/, std::uint64_t /*failures*/,
                            const char* const* /*failed*/) {
  void** core = slotOf(tables, kCoreTable);
  void** amd = slotOf(tables, kAmdTable);
  if (amd == nullptr || slotOf(*core, kSystemInfo) == nullptr || slotOf(*amd, kPrefetch) == nullptr)
    return true;
  realSystemInfo = reinterpret_cast<decltype(realSystemInfo)>(*slotOf(*core, kSystemInfo));
  replace(slotOf(*amd, kSetAttributes), realSetAttributes, setAttributes);
  replace(slotOf(*amd, kPrefetch), realPrefetch, prefetch);
  return true;
}

BUFSCOPE_EXPORT void OnUnload() {}

}  // namespace bufscope::openmp
