#pragma once

#include <stdexcept>

namespace bufscope {

/// A failure that the user can act on. Its text is one plain message that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown out of a long job whose stop token was triggered.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace bufscope
