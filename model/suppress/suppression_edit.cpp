#include "model/suppress/suppression_edit.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "capture/posix/files.h"
#include "model/data/error.h"
#include "model/data/unicode.h"
#include "model/data/wording.h"
#include "model/suppress/suppression_file.h"
#include "model/suppress/text_file.h"

namespace bufscope {
namespace {

/// A file's bytes, and where its lines lie in them.
class RawText {
 public:
  struct Line {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t next = 0;  ///< After its line end, if it has one.
  };

  explicit RawText(std::string content) : bytes(std::move(content)), encoding_(bytes) {
    const std::string cr = encoded("\r");
    const std::string lf = encoded("\n");
    const auto has = [this](std::size_t at, const std::string& unit) {
      return bytes.compare(at, unit.size(), unit) == 0;
    };
    std::size_t at = encoding_.markLength();
    while (at + lf.size() <= bytes.size()) {
      Line& line = lines.emplace_back(Line{at});
      while (at + lf.size() <= bytes.size() && !has(at, cr) && !has(at, lf)) at += lf.size();
      line.end = at;
      if (has(at, cr)) at += cr.size();
      if (has(at, lf)) at += lf.size();
      line.next = at;
    }
  }

  std::string encoded(std::string_view text) const {
    if (auto converted = encoding_.fromUtf8(text)) return std::move(*converted);
    throw Error("the entry cannot be written as UTF-16; save the file as UTF-8");
  }

  std::string lineEnd() const {
    for (auto line = lines.rbegin(); line != lines.rend(); ++line)
      if (line->next > line->end) return bytes.substr(line->end, line->next - line->end);
    return encoded("\n");
  }

  bool endsWithinLine() const { return !lines.empty() && lines.back().end == lines.back().next; }

  std::string bytes;
  std::vector<Line> lines;

 private:
  TextEncoding encoding_;
};

[[noreturn]] void refuseWrite(const std::string& file, int cause) {
  throw Error(fmt::format("cannot write {}: {}", file, std::strerror(cause)));
}

bool existsAsRegularFile(const std::string& file) {
  struct stat status = {};
  if (stat(file.c_str(), &status) != 0) return false;
  if (!S_ISREG(status.st_mode)) throw Error(file + " is not a regular file");
  return true;
}

/// In one step, so that a full disk cannot leave half of the user's file.
void replaceFile(const std::string& file, const std::string& bytes) {
  std::error_code error;
  const std::string target = std::filesystem::canonical(file, error);
  if (error) refuseWrite(file, error.value());
  struct stat status = {};
  if (stat(target.c_str(), &status) != 0 || access(target.c_str(), W_OK) != 0)
    refuseWrite(file, errno);
  std::string draft = target + ".XXXXXX";
  const posix::Descriptor output(mkostemp(draft.data(), O_CLOEXEC));
  if (!output) refuseWrite(file, errno);
  if (posix::writeAll(output.get(), bytes) && fchmod(output.get(), status.st_mode & 0777) == 0 &&
      fsync(output.get()) == 0 && rename(draft.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  unlink(draft.c_str());
  refuseWrite(file, cause);
}

}  // namespace

std::string lineFor(const std::string& entry, std::string reason) {
  std::ranges::replace_if(
      reason, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  reason.erase(0, reason.find_first_not_of(' '));
  reason.erase(reason.find_last_not_of(' ') + 1);
  return reason.empty() ? entry : entry + "  # " + reason;
}

Suppression appendSuppression(const std::string& file, const std::string& line) {
  const bool exists = existsAsRegularFile(file);
  if (exists) readSuppressions(file);
  const RawText text(exists ? readFileBytes(file, kMaxSuppressionFileBytes) : "");
  Suppression entry = parseSuppression(line, file, static_cast<int>(text.lines.size()) + 1);
  if (entry.text.empty() || line.find_first_of("\r\n") != std::string::npos)
    throw Error("an entry is one line with at least one condition");

  // A file with no last line end stays so, and taking the entry out gives the old bytes again.
  const std::string added = text.endsWithinLine() ? text.lineEnd() + text.encoded(line)
                                                  : text.encoded(line) + text.lineEnd();
  if (text.bytes.size() + added.size() > kMaxSuppressionFileBytes)
    throw Error(fmt::format("{} would be larger than {}; choose another file", file,
                            bytesText(kMaxSuppressionFileBytes)));
  const posix::Descriptor output(
      open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (!output) refuseWrite(file, errno);
  const off_t size = lseek(output.get(), 0, SEEK_END);
  if (posix::writeAll(output.get(), added)) return entry;
  // Half an entry would cover more than the whole.
  const int cause = errno;
  if (ftruncate(output.get(), size) != 0)
    throw Error(
        fmt::format("cannot write {}: {}; check its last line", file, std::strerror(cause)));
  refuseWrite(file, cause);
}

void removeSuppression(const Suppression& entry) {
  const std::string& file = entry.origin;
  if (!existsAsRegularFile(file)) throw Error(file + " is no longer there");
  std::size_t number = 0;
  for (const Suppression& each : readSuppressions(file))
    if (each.text == entry.text && (number == 0 || each.line == entry.line)) number = each.line;
  RawText text(readFileBytes(file, kMaxSuppressionFileBytes));
  if (number == 0 || number > text.lines.size())
    throw Error(fmt::format("{} no longer has the entry {}", file, entry.text));

  const RawText::Line& line = text.lines[number - 1];
  const std::size_t from =
      line.end == line.next && number > 1 ? text.lines[number - 2].end : line.begin;
  replaceFile(file, text.bytes.erase(from, line.next - from));
}

}  // namespace bufscope
