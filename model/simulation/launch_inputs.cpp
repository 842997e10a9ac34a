#include "model/simulation/launch_inputs.h"

#include <fcntl.h>

#include <algorithm>

#include "capture/wire/chunk_hash.h"
#include "model/kernels/snapshot_info.h"
#include "model/replay/job_layout.h"

namespace bufscope {
namespace {

using wire::Field;

constexpr const char* kNoRoom = "the temporary folder has no room for its inputs";

}  // namespace

void LaunchInputs::addChunk(std::string_view bytes) {
  std::string hash = wire::hashOfChunk(bytes);
  if (bytes.size() > wire::kChunkBytes || chunks_.contains(hash)) return;
  if (!file_)
    file_ = posix::Descriptor(open((posix::TemporaryDirectory().path() / "inputs").c_str(),
                                   O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (pwrite(file_.get(), bytes.data(), bytes.size(), end_) != std::ssize(bytes)) return;
  chunks_[std::move(hash)] = {end_, bytes.size()};
  end_ += std::ssize(bytes);
}

void LaunchInputs::add(const wire::Record& record) {
  if (record.kind == wire::Kind::Chunk) return addChunk(record.text);
  if (record.kind != wire::Kind::Contents || (record.get(Field::Flags) & wire::kSimulated) == 0)
    return;
  const auto part = static_cast<wire::SnapshotPart>(record.get(Field::Type));
  if (part == wire::SnapshotPart::After) return;
  Hashes& launch = launches_[{record.process, record.get(Field::Id)}];
  if (part == wire::SnapshotPart::Code) {
    launch.code = record.text;
    launch.unknownCode = static_cast<wire::UnknownCode>(record.get(Field::Value));
    return;
  }
  std::string& hashes = launch.memories[record.get(Field::Index)];
  if (hashes.size() / wire::kHashBytes == record.get(Field::Offset)) hashes += record.text;
}

const std::string* LaunchInputs::hashesOf(const TracedLaunch& launch, std::size_t memory) const {
  const auto entry = launches_.find(launch.key);
  if (entry == launches_.end()) return nullptr;
  const auto hashes = entry->second.memories.find(memory);
  const std::uint64_t size = wire::chunksIn(launch.kept.memories[memory].size) * wire::kHashBytes;
  return hashes != entry->second.memories.end() && hashes->second.size() == size ? &hashes->second
                                                                                 : nullptr;
}

bool LaunchInputs::areIn(const TracedLaunch& launch) const {
  const auto entry = launches_.find(launch.key);
  if (entry == launches_.end() || !entry->second.code) return false;
  for (std::size_t memory = 0; memory < launch.memories.size(); ++memory)
    if (launch.kept.memories[memory].notKept == wire::NotKept::None &&
        hashesOf(launch, memory) == nullptr)
      return false;
  return true;
}

void LaunchInputs::write(std::string_view hashes, const std::filesystem::path& file,
                         std::uint64_t offset) const {
  const posix::Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  lseek(output.get(), static_cast<off_t>(offset), SEEK_SET);
  std::string bytes;
  for (std::size_t at = 0; at < hashes.size(); at += wire::kHashBytes) {
    const auto chunk = chunks_.find(std::string(hashes.substr(at, wire::kHashBytes)));
    if (chunk == chunks_.end())
      throw NotReplayable(
          "some of its inputs were lost on the way, or found no room in the temporary folder");
    bytes.resize(chunk->second.size);
    if (pread(file_.get(), bytes.data(), bytes.size(), chunk->second.offset) != std::ssize(bytes) ||
        !posix::writeAll(output.get(), bytes))
      throw NotReplayable(kNoRoom);
  }
}

ReplayJob LaunchInputs::writeJob(const TracedLaunch& launch,
                                 const std::filesystem::path& folder) const {
  if (!areIn(launch))
    throw NotReplayable("its inputs are missing: it never began, or --snapshot-limit was reached");
  const Hashes& hashes = launches_.at(launch.key);
  const std::string code = hashes.code.value_or("");
  const KernelSignature& kernel = *launch.command->kernel;
  if (code.empty() || !kernel.facts)
    throw NotReplayable(
        "its code is unknown. " +
        std::string(reasonOf(code.empty() ? hashes.unknownCode : kernel.unknownBecause)));
  for (const wire::KeptMemory& memory : launch.kept.memories)
    if (memory.notKept != wire::NotKept::None)
      throw NotReplayable("an argument could not be copied: " +
                          std::string(reasonOf(memory.notKept)));
  // Such a pointer has the device's address, whatever it leads to.
  if (kernel.facts->followsPointers) throw NotReplayable("it follows pointers that lie in memory");

  std::vector<ParameterKind> kinds;
  std::ranges::transform(kernel.facts->parameters, std::back_inserter(kinds),
                         &ParameterFacts::kind);
  ReplayJob job = layOutJob(launch.kept, kinds, false);
  write(code, folder / ReplayJob::kBuildFile, 0);
  for (std::size_t memory = 0; memory < job.places.size(); ++memory)
    write(*hashesOf(launch, memory), folder / ReplayJob::inputFile(job.places[memory].allocation),
          job.places[memory].offset);
  return job;
}

}  // namespace bufscope
