#pragma once

#include <cstdint>

namespace bufscope::wire {

/// Why the agent has left something unjudged. The numbers are part of the file format, and
/// model/data/unjudged.cpp has the words.
enum class Limit : std::uint8_t {
  None = 0,
  CommandsInFlight = 1,
  ForeignMemory = 2,
  CommandBuffer = 3,
  TakenByExtension = 4,
  ReachedByPointer = 5,
  BuffersOverOneArray = 6,
  OpenMaps = 7,
  UnknownLayout = 8,
  OldMapPointers = 9,
  ChangedRanges = 10,
  ChangeNearUse = 11,
  FreesUnseen = 12,
  ReadNotHeldBack = 13,
  LoadsNotCompared = 14,
  DmaBufNotWatched = 15,
  DeviceMappings = 16,
  ContextCallbacks = 17,
  CallInSignalHandler = 18,
  QueuedSvmFree = 19,
  UnversionedOpenMp = 20,
  FrameNotUnwound = 21,
  FrameNotGuarded = 22,
  HeapUnknown = 23,
};

}  // namespace bufscope::wire
