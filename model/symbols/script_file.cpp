#include "model/symbols/script_file.h"

#include <filesystem>

#include "capture/wire/scripts.h"
#include "model/symbols/regular_file.h"
#include "model/symbols/source_file.h"

namespace bufscope {
namespace {

/// Empty for any other kind of file: a capture can name whichever it likes.
std::string readScript(const std::string& path) {
  const RegularFile file(path);
  if (!file.isOpen() || file.size() > wire::kMaxScriptBytes) return {};
  std::string bytes(std::min<std::uint64_t>(file.size(), wire::kScriptStart), '\0');
  std::error_code error;
  if (!file.read(bytes) || !wire::isScript(std::filesystem::canonical(path, error).native(), bytes))
    return {};
  bytes.resize(file.size());
  return file.read(bytes) ? bytes : std::string();
}

}  // namespace

ScriptText findScript(const std::string& path, const std::string& mapped, std::uint64_t digest,
                      const SymbolOptions& options) {
  ScriptText text;
  const auto take = [&](const std::string& bytes) {
    if (bytes.empty()) return false;
    wire::ScriptDigest found;
    found.add(bytes);
    text.differs = found.value() != digest;
    if (!text.differs) text.lines = sourceLinesIn(bytes).value_or(std::vector<std::string>());
    return !text.differs;
  };
  if (take(readScript(mapped)) || (mapped != path && take(readScript(path)))) return text;
  for (const std::string& root : options.sysroots)
    if (take(readScript(root + path))) return text;
  if (options.fetchScript) take(options.fetchScript(path));
  return text;
}

}  // namespace bufscope
