#pragma once

#include <memory>
#include <string>
#include <vector>

#include "capture/wire/api.h"
#include "model/data/ids.h"
#include "model/track/local_ptr.h"

namespace bufscope {

/// One call of the program's, as far as a finding needs to point at it.
struct Moment {
  CallId call{};  ///< Rises with the order in which calls began.
  Time time = 0;
  ThreadId thread{};
  StackId stack{};
  wire::Api api{};
  ProcessId process{};

  std::string_view function() const {
    const char* name = wire::infoOf(api).name;
    return name != nullptr ? name : "an extension function";
  }
};

struct Command;
struct Object;

/// A call with its inputs, or a callback, from its beginning until it returns.
struct Call : Moment {
  wire::Action action() const { return wire::infoOf(api).action; }
  wire::Record inputs() const { return {.fields = fields, .values = values, .text = text}; }

  bool isCallback = false;
  bool blocks = false;
  /// It is made inside the callback of an event, or of a memory object's destruction.
  bool isInCallback = false;
  bool wokeThread = false;  ///< As wire::kWokeThread, for a callback.
  std::vector<wire::Field> fields;
  std::vector<std::uint64_t> values;
  std::string text;

  Time end = kOpenEnd;
  std::int32_t status = 0;

  LocalPtr<Command> command;       ///< What it enqueues.
  LocalPtr<Object> subject;        ///< What a callback is about, or what the call frees.
  std::uint64_t finishesUpTo = 0;  ///< For clFinish: the queue's length when it began.
};

}  // namespace bufscope
