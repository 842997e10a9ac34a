#pragma once

#include "capture/wire/record.h"

namespace bufscope::wire {

/// The fields that describe one side of a transfer, or a map.
struct Side {
  Field memory;
  Field offset;
  Field rowPitch = Field::None;
  Field slicePitch = Field::None;
};
inline constexpr Side kSource{Field::Source, Field::SourceOffset, Field::SourceRowPitch,
                              Field::SourceSlicePitch};
inline constexpr Side kDestination{Field::Destination, Field::DestinationOffset,
                                   Field::DestinationRowPitch, Field::DestinationSlicePitch};
inline constexpr Side kMapped{Field::Memory, Field::Offset};

}  // namespace bufscope::wire
