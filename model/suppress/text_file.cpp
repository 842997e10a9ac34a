#include "model/suppress/text_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "capture/posix/files.h"
#include "model/data/error.h"
#include "model/data/unicode.h"
#include "model/data/wording.h"

namespace bufscope {

std::string readFileBytes(const std::string& file, std::size_t maxBytes) {
  const posix::Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 1 << 14> piece;
  ssize_t count = input ? 1 : -1;
  while (count > 0 && bytes.size() <= maxBytes) {
    count = TEMP_FAILURE_RETRY(read(input.get(), piece.data(), piece.size()));
    if (count > 0) bytes.append(piece.data(), count);
  }
  if (count < 0) throw Error(fmt::format("cannot read {}: {}", file, std::strerror(errno)));
  if (bytes.size() > maxBytes)
    throw Error(fmt::format("{} is larger than {}", file, bytesText(maxBytes)));
  return bytes;
}

std::vector<std::string> readTextLines(const std::string& file, std::size_t maxBytes) {
  constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
  const std::string bytes = readFileBytes(file, maxBytes);
  const TextEncoding encoding(bytes);
  const auto text = encoding.toUtf8(std::string_view(bytes).substr(encoding.markLength()));
  if (!text) throw Error(file + " could not be read as UTF-16; save it as UTF-8");
  if (text->find('\0') != std::string::npos)
    throw Error(file + " is not text, or is in an encoding that cannot be told; save it as UTF-8");

  std::vector<std::string> lines;
  for (std::string_view rest = *text; !rest.empty();) {
    // Files that are joined with cat have more marks.
    while (rest.starts_with(kUtf8Mark)) rest.remove_prefix(kUtf8Mark.size());
    rest.remove_prefix(lines.emplace_back(rest.substr(0, rest.find_first_of("\r\n"))).size());
    if (rest.starts_with('\r')) rest.remove_prefix(1);
    if (rest.starts_with('\n')) rest.remove_prefix(1);
  }
  return lines;
}

}  // namespace bufscope
