#include "model/replay/job_plan.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "capture/posix/files.h"
#include "model/kernels/build_input.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

void checkKept(const SnapshotInfo& snapshot) {
  if (snapshot.code.empty())
    throw NotReplayable("the kernel's source was not kept. " +
                        std::string(reasonOf(snapshot.unknownCode)));
  for (std::size_t index = 0; index < snapshot.memories.size(); ++index)
    if (const std::string why = snapshot.whyMissing(index, wire::SnapshotPart::Before);
        !why.empty())
      throw NotReplayable("a buffer was not kept: " + why);
}

/// Gives the files of one unit names in one folder.
class Flattener {
 public:
  Flattener(const BuildUnit& unit, std::string prefix) : unit_(unit), prefix_(std::move(prefix)) {
    for (const std::string& word : wire::splitBuildOptions(unit.options)) {
      if (word.starts_with("-I"))
        folders_.push_back(fs::path(unit.directory) / word.substr(2));
      else
        options_ += (word.find(' ') != word.npos ? " \"" + word + '"' : ' ' + word);
    }
    folders_.emplace_back(unit.directory);
    for (std::size_t index = 0; index < unit.files.size(); ++index)
      files_.try_emplace(fs::path(unit.files[index].path).lexically_normal(), index);
  }

  /// Drivers differ in how they read quotes, so options with no folder stay as they are.
  std::string options() const {
    const std::string own = folders_.size() == 1 ? std::string(unit_.options) : options_;
    return unit_.files.empty() ? own : "-I . " + own;
  }
  std::string nameOf(std::size_t file) const { return fmt::format("{}-{}.h", prefix_, file); }

  std::string rewritten(std::string_view text, const fs::path& ownFolder) const {
    std::string result;
    std::size_t done = 0;
    for (const std::string_view name : wire::includedNames(text)) {
      const auto file = find(name, ownFolder);
      const auto start = static_cast<std::size_t>(name.data() - text.data());
      if (!file || start < done) continue;
      result.append(text.substr(done, start - done)) += nameOf(*file);
      done = start + name.size();
    }
    return result.append(text.substr(done));
  }

 private:
  std::optional<std::size_t> find(std::string_view name, const fs::path& ownFolder) const {
    std::vector<fs::path> folders{ownFolder, ""};
    folders.insert(folders.end(), folders_.begin(), folders_.end());
    for (const fs::path& folder : folders)
      if (const auto found = files_.find((folder / name).lexically_normal()); found != files_.end())
        return found->second;
    return std::nullopt;
  }

  const BuildUnit& unit_;
  std::string prefix_;
  std::string options_;
  std::vector<fs::path> folders_;
  std::map<fs::path, std::size_t> files_;
};

void writeCode(ReplayJob& job, const std::string& input, const fs::path& folder) {
  // Some drivers cache a program by its own text, whatever the files say that it includes.
  const auto digest = static_cast<std::uint32_t>(std::hash<std::string>()(input));
  for (const BuildUnit& unit : unitsOf(input)) {
    const std::string name = fmt::format("kernel-{:08x}-{}", digest, job.units.size());
    const Flattener flat(unit, name);
    job.units.push_back({name + (unit.isIl ? ".spv" : ".cl"), flat.options(), unit.isIl});
    writeFile(folder / job.units.back().file,
              Contents(unit.isIl ? std::string(unit.code) : flat.rewritten(unit.code, "")));
    for (std::size_t index = 0; index < unit.files.size(); ++index)
      writeFile(folder / flat.nameOf(index),
                Contents(flat.rewritten(unit.files[index].contents,
                                        fs::path(unit.files[index].path).parent_path())));
  }
  if (job.units.empty()) throw NotReplayable("the kernel's source was not kept");
}

}  // namespace

void writeFile(const fs::path& file, const Contents& contents, std::uint64_t offset) {
  constexpr std::uint64_t kStep = 32 * wire::kChunkBytes;
  const posix::Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  bool isWritten = output && lseek(output.get(), static_cast<off_t>(offset), SEEK_SET) >= 0;
  std::string room;
  for (std::uint64_t done = 0; isWritten && done < contents.size(); done += kStep)
    isWritten = posix::writeAll(output.get(),
                                contents.read(done, std::min(kStep, contents.size() - done), room));
  if (!isWritten) posix::throwErrno("cannot write " + file.string());
}

ReplayJob writeJob(Session& session, const SnapshotInfo& snapshot, const fs::path& folder) {
  checkKept(snapshot);
  std::vector<ParameterKind> kinds;
  std::ranges::transform(snapshot.parameters, std::back_inserter(kinds), &ParameterInfo::kind);
  ReplayJob job = layOutJob(snapshot.kept, kinds, snapshot.followsPointers);
  writeCode(job, session.snapshots().buildInputOf(snapshot), folder);
  for (std::size_t index = 0; index < job.places.size(); ++index)
    writeFile(folder / ReplayJob::inputFile(job.places[index].allocation),
              {session, snapshot, index, wire::SnapshotPart::Before}, job.places[index].offset);
  return job;
}

}  // namespace bufscope
