#include "capture/link/message.h"

#include <cstring>

namespace bufscope::link {

std::string encode(const Message& message) {
  std::string bytes(kHeaderBytes, static_cast<char>(message.type));
  const auto size = static_cast<std::uint32_t>(message.text.size());
  std::memcpy(&bytes[1], &size, sizeof size);
  std::memcpy(&bytes[5], &message.first, sizeof message.first);
  std::memcpy(&bytes[13], &message.second, sizeof message.second);
  return bytes + message.text;
}

std::size_t decodeHeader(const char* header, Message& message) {
  std::uint32_t size = 0;
  message.type = static_cast<Type>(header[0]);
  std::memcpy(&size, header + 1, sizeof size);
  std::memcpy(&message.first, header + 5, sizeof message.first);
  std::memcpy(&message.second, header + 13, sizeof message.second);
  return size;
}

}  // namespace bufscope::link
