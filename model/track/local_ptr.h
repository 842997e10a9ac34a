#pragma once

#include <memory>

// Shared pointers whose counts are not atomic, by libstdc++'s lock policies. What the tracker makes
// stays on one thread, and a command's count alone changes some forty times.
namespace bufscope {

template <typename T>
using LocalPtr = std::__shared_ptr<T, __gnu_cxx::_S_single>;
template <typename T>
using WeakLocalPtr = std::__weak_ptr<T, __gnu_cxx::_S_single>;
template <typename T>
using EnableLocalFromThis = std::__enable_shared_from_this<T, __gnu_cxx::_S_single>;

template <typename T, typename... Arguments>
LocalPtr<T> makeLocal(Arguments&&... arguments) {
  return std::__make_shared<T, __gnu_cxx::_S_single>(std::forward<Arguments>(arguments)...);
}

}  // namespace bufscope
