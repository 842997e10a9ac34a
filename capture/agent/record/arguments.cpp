#include "capture/agent/record/arguments.h"

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/queues.h"

namespace bufscope::agent {
namespace {

using wire::Field;
using wire::Shape;

constexpr std::size_t kMaxString = 4096;

template <typename Property>
void recordProperties(const void* list, RecordBuilder& record) {
  if (list == nullptr) return;
  // The value of this key is a list of devices, with a zero of its own at the end.
  constexpr Property kDeviceList = 0x2051;
  bool isKey = true;
  bool inList = false;
  for (std::size_t i = 0; i < kMaxProperties; ++i) {
    const auto value = readValue<Property>(static_cast<const Property*>(list) + i);
    if (!value || (isKey && *value == 0)) return;
    record.add(Field::Property, *value);
    inList = isKey ? *value == kDeviceList : inList && *value != 0;
    isKey = !isKey && !inList;
  }
}

}  // namespace

void recordList(Field field, const void* list, std::uint64_t length, RecordBuilder& record) {
  if (list == nullptr || length == 0) return;
  if (length > kMaxListLength || !isArgumentReadable(list, length * sizeof(std::uintptr_t)))
    return record.add(Field::Unreadable, field);
  for (std::size_t i = 0; i < length; ++i) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(list) + i * sizeof word, sizeof word);
    record.add(field, word);
  }
}

void recordArguments(const wire::ApiInfo& info, const std::uint64_t* arguments,
                     RecordBuilder& record) {
  std::uint64_t count = 0;
  const std::uint64_t* next = arguments;
  for (const wire::Parameter& parameter : info.parameters()) {
    const std::uint64_t value = *next++;
    const auto* pointer = reinterpret_cast<const char*>(static_cast<std::uintptr_t>(value));
    switch (parameter.shape) {
      case Shape::Value:
        record.add(parameter.field, value);
        break;
      case Shape::Count:
        count = value;
        break;
      case Shape::List:
        recordList(parameter.field, pointer, count, record);
        break;
      case Shape::Triple:
        recordList(parameter.field, pointer, 3, record);
        break;
      case Shape::Properties:
        recordProperties<std::uintptr_t>(pointer, record);
        break;
      case Shape::Properties64:
        recordProperties<std::uint64_t>(pointer, record);
        break;
      case Shape::String:
        record.setText(readableString(pointer, kMaxString).value_or(""));
        break;
      case Shape::CommandProperties:
        if (!commandsTakeProperties(arguments[0])) --next;
        break;
      case Shape::Unrecorded:
      case Shape::StatusOut:
      case Shape::EventOut:
      case Shape::NeededEventOut:
        break;
    }
  }
}

}  // namespace bufscope::agent
