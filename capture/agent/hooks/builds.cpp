#include "capture/agent/hooks/builds.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "capture/agent/base/readable.h"
#include "capture/agent/driver/contexts.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/hooks/hooks.h"
#include "capture/agent/hooks/includes.h"

namespace bufscope::agent {
namespace {

using wire::Field;
using wire::ProgramPart;

constinit std::atomic<std::uint32_t> lastBuild = 0;

using Parts = std::vector<std::pair<ProgramPart, std::string_view>>;

BuildId emitBuild(RecordBuilder& record, BuildId build = ++lastBuild) {
  record.add(Field::Build, build);
  record.emit(wire::Kind::Build);
  return build;
}

BuildId recordParts(const Parts& parts) {
  // Well below what the smallest ring holds.
  constexpr std::size_t kPiece = 16 << 10;
  std::uint64_t total = 0;
  for (const auto& [part, text] : parts) total += text.size();
  if (total > wire::kMaxProgramBytes) return recordUnknownBuild(wire::UnknownCode::TooLarge);
  const BuildId build = ++lastBuild;
  RecordBuilder record;
  for (const auto& [part, text] : parts) {
    for (std::size_t offset = 0; offset == 0 || offset < text.size(); offset += kPiece) {
      record.add(Field::Build, build);
      record.add(Field::Type, part);
      record.add(Field::Offset, offset);
      record.setText(text.substr(offset, kPiece));
      record.emit(wire::Kind::ProgramPart);
    }
  }
  record.add(Field::Size, total);
  return emitBuild(record, build);
}

std::string macrosOf(const Route& route, const DeviceFacts& facts) {
  const auto getInfo = BUFSCOPE_REAL(route, clGetDeviceInfo);
  cl_device_id device = facts.device;
  std::string macros = queryText(getInfo, device, CL_DEVICE_EXTENSIONS);
  if (facts.version >= 300)
    for (const cl_name_version& feature :
         queryList<cl_name_version>(getInfo, device, CL_DEVICE_OPENCL_C_FEATURES))
      macros.append(" ").append(feature.name, strnlen(feature.name, sizeof feature.name));
  if (query<cl_bool>(getInfo, device, CL_DEVICE_IMAGE_SUPPORT).value_or(0) != 0)
    macros += " __IMAGE_SUPPORT__";
  if (query<cl_bool>(getInfo, device, CL_DEVICE_ENDIAN_LITTLE).value_or(1) != 0)
    macros += " __ENDIAN_LITTLE__";
  if (queryText(getInfo, device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE")
    macros += " __EMBEDDED_PROFILE__";
  const cl_uint bits = query<cl_uint>(getInfo, device, CL_DEVICE_ADDRESS_BITS).value_or(64);
  return macros + " __OPENCL_VERSION__=" + std::to_string(facts.version) + ' ' +
         std::string(wire::kAddressBits) + '=' + std::to_string(bits);
}

std::string sourceOf(const Route& route, cl_program program) {
  return queryText(BUFSCOPE_REAL(route, clGetProgramInfo), program, CL_PROGRAM_SOURCE);
}

/// Each with its name in place of a path.
std::vector<IncludedFile> headersOf(const Call& call) {
  std::vector<IncludedFile> headers;
  if (call.api() != wire::Api::clCompileProgram) return headers;
  const auto programs = listArgument<cl_program>(call, 4, 5);
  const auto names = listArgument<const char*>(call, 4, 6);
  for (std::size_t i = 0; i < std::min(programs.size(), names.size()); ++i)
    if (const auto name = readableString(names[i], PATH_MAX); name && programs[i] != nullptr)
      headers.push_back({std::string(*name), sourceOf(call.route(), programs[i])});
  return headers;
}

bool addHash(RecordBuilder& record, const void* binary, std::size_t size) {
  if (size == 0 || !isReadable(binary, size)) return false;
  const XXH128_hash_t hash = XXH3_128bits(binary, size);
  record.add(Field::Value, hash.high64);
  record.add(Field::Value, hash.low64);
  return true;
}

}  // namespace

BuildId recordSourceBuild(const Call& call, cl_context context, std::string_view options) {
  const std::string source = sourceOf(call.route(), call.argument<cl_program>(0));
  if (source.empty()) return 0;
  Parts parts{{ProgramPart::Source, source}, {ProgramPart::Options, options}};

  const auto chosen = listArgument<cl_device_id>(call, 1, 2);
  std::vector<std::string> devices;
  for (const DeviceFacts& facts : devicesOf(context))
    if (chosen.empty() || std::ranges::count(chosen, facts.device) > 0)
      devices.push_back(macrosOf(call.route(), facts));
  for (const std::string& macros : devices) parts.emplace_back(ProgramPart::Device, macros);

  const std::vector<IncludedFile> headers = headersOf(call);
  std::vector<std::string_view> texts{source};
  for (const IncludedFile& header : headers) {
    parts.emplace_back(ProgramPart::HeaderName, header.path);
    parts.emplace_back(ProgramPart::Contents, texts.emplace_back(header.contents));
  }

  std::array<char, PATH_MAX> room{};
  const std::string directory = getcwd(room.data(), room.size()) != nullptr ? room.data() : "/";
  const std::vector<IncludedFile> files = findIncludes(texts, options, directory);
  if (!files.empty()) parts.emplace_back(ProgramPart::Directory, directory);
  for (const IncludedFile& file : files) {
    parts.emplace_back(ProgramPart::FilePath, file.path);
    parts.emplace_back(ProgramPart::Contents, file.contents);
  }
  return recordParts(parts);
}

BuildId recordIl(const Call& call) {
  const auto* il = call.argument<const char*>(1);
  const auto size = call.argument<std::size_t>(2);
  return isReadable(il, size) ? recordParts({{ProgramPart::Il, {il, size}}}) : 0;
}

BuildId recordBinary(const Call& call) {
  const auto sizes = listArgument<std::size_t>(call, 1, 3);
  const auto binaries = listArgument<const void*>(call, 1, 4);
  RecordBuilder record;
  if (sizes.empty() || binaries.empty() || !addHash(record, binaries[0], sizes[0]))
    return recordUnknownBuild(wire::UnknownCode::Binary);
  return emitBuild(record);
}

BuildId recordLink(std::span<const BuildId> inputs) {
  RecordBuilder record;
  for (const BuildId input : inputs) record.add(Field::Parent, input);
  return emitBuild(record);
}

BuildId recordUnknownBuild(wire::UnknownCode why) {
  RecordBuilder record;
  record.add(Field::Type, why);
  return emitBuild(record);
}

void recordTakenBinaries(const Call& call, BuildId build) {
  const InfoRequest request(call);
  const void* const* binaries = request.answer<const void*>();
  if (binaries == nullptr || build == 0) return;
  const auto sizes = queryList<std::size_t>(BUFSCOPE_REAL(call.route(), clGetProgramInfo),
                                            call.argument<cl_program>(0), CL_PROGRAM_BINARY_SIZES);
  for (std::size_t i = 0; i < std::min(sizes.size(), request.size / sizeof(void*)); ++i) {
    RecordBuilder record;
    record.add(Field::Build, build);
    if (addHash(record, binaries[i], sizes[i])) record.emit(wire::Kind::Binary);
  }
}

}  // namespace bufscope::agent
