#pragma once

#include <cstdint>

#include "capture/wire/record.h"

// The vocabulary of the API table: what each parameter is, and how it is recorded.
namespace bufscope::wire {

/// A parameter's size in the calling convention.
enum class Width : std::uint8_t { Word, Bits32, Bits64 };

enum class Shape : std::uint8_t {
  Value,           ///< Recorded as it is.
  Unrecorded,      ///< Left to the call's hook, if it has one.
  Count,           ///< The length of the lists after it.
  List,            ///< Points to that many words.
  Triple,          ///< Points to x, y and z.
  Properties,      ///< Points to keys and values up to a zero key, each a word.
  Properties64,    ///< The same, each 64 bits.
  String,          ///< Recorded as the record's text.
  StatusOut,       ///< errcode_ret.
  EventOut,        ///< May be null, and then the agent asks for an event of its own.
  NeededEventOut,  ///< Null is an error, which the program must get.
  /// The properties that cl_khr_command_buffer 0.9.5 put before a recorded command's own
  /// parameters. Older drivers' calls lack it, so all that follows is passed on as words.
  CommandProperties,
};

struct Parameter {
  Field field{};
  Shape shape{};
  Width width = Width::Word;
};

namespace parameters {

inline constexpr Parameter Platform{Field::Platform};
inline constexpr Parameter Device{Field::Device};
inline constexpr Parameter Context{Field::Context};
inline constexpr Parameter Queue{Field::Queue};
inline constexpr Parameter Memory{Field::Memory};
inline constexpr Parameter Program{Field::Program};
inline constexpr Parameter Kernel{Field::Kernel};
inline constexpr Parameter Event{Field::Event};
inline constexpr Parameter Sampler{Field::Sampler};
inline constexpr Parameter CommandBuffer{Field::CommandBuffer};
inline constexpr Parameter Parent{Field::Parent};
inline constexpr Parameter From{Field::Source};
inline constexpr Parameter To{Field::Destination};

inline constexpr Parameter Offset{Field::Offset};
inline constexpr Parameter Size{Field::Size};
inline constexpr Parameter FromOffset{Field::SourceOffset};
inline constexpr Parameter FromRow{Field::SourceRowPitch};
inline constexpr Parameter FromSlice{Field::SourceSlicePitch};
inline constexpr Parameter ToOffset{Field::DestinationOffset};
inline constexpr Parameter ToRow{Field::DestinationRowPitch};
inline constexpr Parameter ToSlice{Field::DestinationSlicePitch};
inline constexpr Parameter Origin{Field::Offset, Shape::Triple};
inline constexpr Parameter FromOrigin{Field::SourceOffset, Shape::Triple};
inline constexpr Parameter ToOrigin{Field::DestinationOffset, Shape::Triple};
inline constexpr Parameter Region{Field::Size, Shape::Triple};
inline constexpr Parameter Pointer{Field::Pointer};
inline constexpr Parameter FromPointer{Field::SourcePointer};
inline constexpr Parameter Argument{Field::Value};

inline constexpr Parameter Blocking{Field::Blocking, Shape::Value, Width::Bits32};
inline constexpr Parameter Flags{Field::Flags, Shape::Value, Width::Bits64};
inline constexpr Parameter Index{Field::Index, Shape::Value, Width::Bits32};
inline constexpr Parameter Query{Field::Query, Shape::Value, Width::Bits32};
inline constexpr Parameter Number{Field::Value, Shape::Value, Width::Bits32};

inline constexpr Parameter Count{Field::Count, Shape::Count, Width::Bits32};
inline constexpr Parameter Waits{Field::Wait, Shape::List};
inline constexpr Parameter Memories{Field::Memory, Shape::List};
inline constexpr Parameter Queues{Field::Queue, Shape::List};
inline constexpr Parameter Pointers{Field::Pointer, Shape::List};
inline constexpr Parameter WorkSize{Field::WorkSize, Shape::List};
inline constexpr Parameter WorkOffset{Field::WorkOffset, Shape::List};
inline constexpr Parameter GroupSize{Field::GroupSize, Shape::List};
inline constexpr Parameter Properties{Field::Property, Shape::Properties};
inline constexpr Parameter Properties64{Field::Property, Shape::Properties64};
inline constexpr Parameter CommandProperties{Field::None, Shape::CommandProperties};
inline constexpr Parameter Text{Field::None, Shape::String};

inline constexpr Parameter Error{Field::Status, Shape::StatusOut};
inline constexpr Parameter EventOut{Field::Event, Shape::EventOut};
inline constexpr Parameter NeededEventOut{Field::Event, Shape::NeededEventOut};
/// A function pointer. Its user data is the parameter after it.
inline constexpr Parameter Notify{Field::Callback, Shape::Unrecorded};
inline constexpr Parameter Any{Field::None, Shape::Unrecorded};
inline constexpr Parameter Any32{Field::None, Shape::Unrecorded, Width::Bits32};
inline constexpr Parameter Any64{Field::None, Shape::Unrecorded, Width::Bits64};

// What a function returns, if none of the above.
inline constexpr Parameter Status{Field::Status, Shape::Value, Width::Bits32};
inline constexpr Parameter Nothing{Field::None, Shape::Unrecorded, Width::Bits32};

}  // namespace parameters
}  // namespace bufscope::wire
