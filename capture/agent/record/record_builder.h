#pragma once

#include <array>
#include <vector>

#include "capture/agent/base/thread_state.h"
#include "capture/agent/record/channel.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {

/// Collects one record after another. Only long lists make it allocate.
class RecordBuilder {
 public:
  /// Values past wire::kMaxFields are dropped.
  template <typename T>
  void add(wire::Field field, T value) {
    if (count_ >= kInline) return spill(field, toWord(value));
    fields_[count_] = field;
    values_[count_++] = toWord(value);
  }

  /// `text` must live until emit().
  void setText(std::string_view text) { text_ = text.substr(0, wire::kMaxText); }

  /// What has been added so far.
  wire::Record view() const {
    const bool spilled = count_ > kInline;
    return {.fields = {spilled ? allFields_.data() : fields_.data(), count_},
            .values = {spilled ? allValues_.data() : values_.data(), count_}};
  }

  void emit(wire::Kind kind, wire::Api api = {}, std::uint32_t stack = 0) {
    emitAt(threadState().clock.now(), kind, api, stack);
  }

  void emitAt(std::uint64_t time, wire::Kind kind, wire::Api api = {}, std::uint32_t stack = 0) {
    agent::emit({.kind = kind,
                 .code = static_cast<std::uint16_t>(api),
                 .thread = threadState().id,
                 .stack = stack,
                 .time = time,
                 .fields = view().fields,
                 .values = view().values,
                 .text = text_});
    count_ = 0;
    text_ = {};
  }

 private:
  static constexpr std::size_t kInline = 32;

  [[gnu::noinline]] void spill(wire::Field field, std::uint64_t value) {
    if (count_ == wire::kMaxFields) return;
    if (count_ == kInline) {
      allFields_.assign(fields_.begin(), fields_.end());
      allValues_.assign(values_.begin(), values_.end());
    }
    allFields_.push_back(field);
    allValues_.push_back(value);
    ++count_;
  }

  std::size_t count_ = 0;
  std::string_view text_;
  std::array<wire::Field, kInline> fields_;
  std::array<std::uint64_t, kInline> values_;
  std::vector<wire::Field> allFields_;
  std::vector<std::uint64_t> allValues_;
};

}  // namespace bufscope::agent
