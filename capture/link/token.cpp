#include "capture/link/token.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>

#include "capture/posix/files.h"

namespace bufscope::link {

std::string makeToken() { return posix::randomHex(32); }

std::string cleanToken(std::string_view text, const std::string& origin) {
  constexpr std::string_view kSpace = " \t\r\n";
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) throw std::runtime_error(origin + " holds no token");
  text = text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
  if (text.size() > kMaxToken || text.find_first_of({"\r\n\0", 3}) != std::string_view::npos)
    throw std::runtime_error(origin +
                             " must hold a token alone: one line of UTF-8 text, of at most " +
                             std::to_string(kMaxToken) + " bytes");
  return std::string(text);
}

std::string findToken(const std::string& file) {
  if (file.empty()) {
    const char* value = std::getenv(kTokenVariable);
    return value != nullptr && *value != '\0' ? cleanToken(value, kTokenVariable) : "";
  }
  const posix::Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(16 * kMaxToken, '\0');
  if (input) {
    errno = 0;
    text.resize(posix::readUpTo(input.get(), text.data(), text.size()));
  }
  if (errno != 0) posix::throwErrno("cannot read the token file " + file);
  return cleanToken(text, file);
}

}  // namespace bufscope::link
