#pragma once

#include <cstdint>

#include "capture/agent/record/record_builder.h"
#include "capture/wire/api.h"

namespace bufscope::agent {

inline constexpr std::size_t kMaxListLength = 8192;
inline constexpr std::size_t kMaxProperties = 64;

/// Adds `length` words, or a Field::Unreadable.
void recordList(wire::Field field, const void* list, std::uint64_t length, RecordBuilder& record);

/// Adds a call's inputs to its record, as the API table describes them.
void recordArguments(const wire::ApiInfo& info, const std::uint64_t* arguments,
                     RecordBuilder& record);

}  // namespace bufscope::agent
