#pragma once

#include <memory>

namespace bufscope::agent {

/// What others keep on an object, one value of each type, without the object knowing those types.
class Attachments {
 public:
  template <typename T>
  T* find() const {
    for (Node* node = first_.get(); node != nullptr; node = node->next.get())
      if (node->type == &Holder<T>::tag) return &static_cast<Holder<T>*>(node)->value;
    return nullptr;
  }

  /// Makes it from `arguments` if it is not there yet.
  template <typename T, typename... Arguments>
  T& get(Arguments&&... arguments) const {
    if (T* found = find<T>()) return *found;
    auto holder = std::make_unique<Holder<T>>(std::forward<Arguments>(arguments)...);
    T& value = holder->value;
    holder->type = &Holder<T>::tag;
    holder->next = std::move(first_);
    first_ = std::move(holder);
    return value;
  }

  void clear() { first_ = nullptr; }

 private:
  struct Node {
    virtual ~Node() = default;

    const void* type = nullptr;
    std::unique_ptr<Node> next;
  };

  template <typename T>
  struct Holder : Node {
    template <typename... Arguments>
    explicit Holder(Arguments&&... arguments) : value(std::forward<Arguments>(arguments)...) {}

    static inline char tag = 0;  ///< Its address stands for T, since there is no RTTI.
    T value;
  };

  /// A checker may keep notes on an object that it must not change.
  mutable std::unique_ptr<Node> first_;
};

}  // namespace bufscope::agent
