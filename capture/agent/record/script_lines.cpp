#include "capture/agent/record/script_lines.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <unordered_map>

#include "capture/agent/base/locks.h"
#include "capture/agent/record/record_builder.h"
#include "capture/wire/scripts.h"

namespace bufscope::agent {
namespace {

using FileTime = std::pair<std::int64_t, std::int64_t>;

FileTime fileTimeNow() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return {now.tv_sec, now.tv_nsec};
}

const FileTime loadedAt = fileTimeNow();

struct ScriptFile {
  std::string path;
  std::optional<std::uint64_t> digest;
};

struct KnownScripts {
  std::uint32_t epoch = 0;
  std::map<std::string, ScriptFile> files;  ///< By Python's name for them.
  std::unordered_map<std::uint64_t, std::uint32_t> lines;
  std::size_t linesInFiles = 0;
  bool hasOverflowed = false;
};

std::optional<std::uint64_t> digestOf(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return std::nullopt;
  wire::ScriptDigest digest;
  std::string piece(16 << 10, '\0');
  ssize_t size = 0;
  while ((size = TEMP_FAILURE_RETRY(read(file, piece.data(), piece.size()))) > 0)
    digest.add({piece.data(), static_cast<std::size_t>(size)});
  // A script may lock its own file, and closing any descriptor of it would drop that lock.
  struct flock lock {
    .l_type = F_WRLCK, .l_whence = SEEK_SET
  };
  if (fcntl(file, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) close(file);
  return size == 0 ? std::optional(digest.value()) : std::nullopt;
}

const ScriptFile& scriptFileNamed(KnownScripts& known, const std::string& name) {
  const auto [entry, isNew] = known.files.try_emplace(name, ScriptFile{name});
  ScriptFile& file = entry->second;
  if (!isNew) return file;
  if (!name.starts_with('/') || name.find("./") != std::string::npos)
    if (char* real = realpath(name.c_str(), nullptr)) {
      file.path = real;
      std::free(real);
    }
  file.digest = digestOf(file.path);
  return file;
}

/// A time in the future is that of another clock, as on a board that has none of its own.
bool wasSavedSinceStart(const struct stat& status) {
  const FileTime saved{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  return saved > loadedAt && saved <= fileTimeNow();
}

/// A program may compile code without end, and the desktop keeps each line. So no id is given
/// twice, and code that has no file cannot use up the room of the rest.
bool takeRoomForLine(KnownScripts& known, bool hasFile) {
  constexpr std::size_t kMostInFiles = 32'768;
  constexpr std::size_t kMostOthers = 2048;
  if (hasFile ? known.linesInFiles < kMostInFiles
              : known.lines.size() - known.linesInFiles < kMostOthers) {
    known.linesInFiles += hasFile ? 1 : 0;
    return true;
  }
  if (!std::exchange(known.hasOverflowed, true)) {
    RecordBuilder record;
    record.setText(
        "The program runs more lines of Python than bufscope keeps, as when it compiles code in a "
        "loop. Calls from the later ones are shown at their callers.");
    record.emit(wire::Kind::ScriptRemark);
  }
  return false;
}

/// 0 if there is no room.
std::uint32_t idOfLine(KnownScripts& known, const PythonFrame& frame, LineTableFormat format) {
  const std::string name = frame.file.encoded();
  const std::string function = frame.function.encoded();
  PythonPosition position = positionIn(frame.lineTable, format, frame.firstLine, frame.offset);
  const bool isGenerated = name.starts_with('<');
  if (isGenerated) position = {position.line};
  wire::ScriptDigest key;
  key.add({name.c_str(), name.size() + 1});
  key.add({function.c_str(), function.size() + 1});
  key.add({reinterpret_cast<const char*>(&position), sizeof position});
  if (const auto line = known.lines.find(key.value()); line != known.lines.end())
    return line->second;

  const auto seen = known.files.find(name);
  struct stat status {};
  const bool hasFile =
      !isGenerated &&
      stat((seen != known.files.end() ? seen->second.path : name).c_str(), &status) == 0 &&
      S_ISREG(status.st_mode) && static_cast<std::size_t>(status.st_size) <= wire::kMaxScriptBytes;
  if (!takeRoomForLine(known, hasFile)) return 0;
  const auto id = static_cast<std::uint32_t>(known.lines.size() + 1);
  known.lines[key.value()] = id;

  const ScriptFile file = hasFile ? scriptFileNamed(known, name) : ScriptFile{name};
  const std::string text = file.path + '\0' + function;
  RecordBuilder record;
  record.add(wire::Field::Id, id);
  for (const auto part : {position.line, position.column, position.lastLine, position.lastColumn})
    record.add(wire::Field::Offset, part);
  if (file.digest) record.add(wire::Field::Value, *file.digest);
  if (hasFile && wasSavedSinceStart(status)) record.add(wire::Field::Flags, wire::kScriptChanged);
  record.setText(text);
  record.emit(wire::Kind::ScriptLine);
  return id;
}

}  // namespace

ScriptLines::ScriptLines(Interpreter* interpreter, bool interrupted) {
  if (interpreter == nullptr) return;
  const std::lock_guard lock(stackMutex);
  KnownScripts& known = immortal<KnownScripts>();
  if (known.epoch != connectionEpoch()) known = {connectionEpoch()};
  PythonFrames frames(*interpreter, interrupted);
  for (PythonFrame frame; frames.next(frame);)
    if (const std::uint32_t id = idOfLine(known, frame, interpreter->layout.lineTableFormat))
      ids_[count_++] = id;
}

}  // namespace bufscope::agent
