#include "model/compiler/clang.h"

#include <fcntl.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <set>
#include <system_error>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"
#include "model/compiler/prelude.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;
using wire::UnknownCode;

constexpr const char* kBitcodeFile = "unit.bc";
constexpr const char* kMessageFile = "messages";
// In the virtual file system.
constexpr std::string_view kOwnFolder = "/.bufscope";

posix::Descriptor createFile(const std::string& name) {
  posix::Descriptor file(open(name.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file) posix::throwErrno(name);
  return file;
}

fs::path writeFile(const std::string& name, std::string_view contents) {
  if (!posix::writeAll(createFile(name).get(), contents)) posix::throwErrno(name);
  return fs::absolute(name);
}

/// A virtual file system with nothing behind it.
class Overlay {
 public:
  void add(const fs::path& path, std::string_view contents) {
    link(path, writeFile("file-" + std::to_string(files_.size()), contents));
  }

  void link(const fs::path& path, const fs::path& real) {
    const std::string name = ("/" / path).lexically_normal();
    if (names_.insert(name).second)
      files_.push_back({{"type", "file"}, {"name", name}, {"external-contents", real.string()}});
  }

  fs::path write() const {
    const nlohmann::json overlay{
        {"version", 0}, {"fallthrough", false}, {"use-external-names", false}, {"roots", files_}};
    return writeFile("overlay.json",
                     overlay.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

 private:
  nlohmann::json files_ = nlohmann::json::array();
  std::set<std::string> names_;
};

/// Empty if it succeeded. `missing` is the answer if there is no such program.
std::optional<UnknownCode> runTool(const std::vector<std::string>& command, UnknownCode missing) {
  const posix::Descriptor messages = createFile(kMessageFile);
  const posix::Descriptor bitcode = createFile(kBitcodeFile);
  int status = 0;
  try {
    status = posix::waitFor(posix::spawn(
        command,
        {.descriptors = {{bitcode.get(), STDOUT_FILENO}, {messages.get(), STDERR_FILENO}}}));
  } catch (const std::system_error&) {
    return missing;
  }
  if (status == 0) return std::nullopt;
  const std::string text = posix::readAll(posix::Descriptor(open(kMessageFile, O_RDONLY)).get());
  const auto says = [&text](const char* words) { return text.find(words) != std::string::npos; };
  if (says("poisoned identifier")) return UnknownCode::DriverMacro;
  const bool hitLimit = status == 128 + SIGKILL || status == 128 + SIGXCPU ||
                        status == 128 + SIGXFSZ || says("out of memory") || says("bad_alloc");
  return hitLimit ? UnknownCode::TooCostly : UnknownCode::DoesNotCompile;
}

bool hasSpecializationConstants(std::string_view il) {
  constexpr std::size_t kHeaderBytes = 20;
  constexpr std::uint32_t kOpSpecConstantTrue = 48;
  constexpr std::uint32_t kOpSpecConstant = 50;
  std::uint32_t word = 0;
  for (std::size_t at = kHeaderBytes; at + sizeof word <= il.size();
       at += sizeof word * std::max(word >> 16, 1U)) {
    std::memcpy(&word, il.data() + at, sizeof word);
    if ((word & 0xffff) >= kOpSpecConstantTrue && (word & 0xffff) <= kOpSpecConstant) return true;
  }
  return false;
}

std::optional<UnknownCode> translate(std::string_view il) {
  if (hasSpecializationConstants(il)) return UnknownCode::Specialized;
  return runTool({BUFSCOPE_SPIRV_TRANSLATOR, "-r", writeFile("unit.spv", il), "-o", "-"},
                 UnknownCode::NoTranslator);
}

/// Writes kBitcodeFile, or says why not.
std::optional<UnknownCode> compileToBitcode(const BuildUnit& unit, Addresses addresses) {
  if (unit.isIl) return translate(unit.code);
  const std::optional<Prelude> prelude = preludeFor(unit);
  if (!prelude) return UnknownCode::Option;

  const fs::path own(kOwnFolder);
  Overlay overlay;
  for (const char* header : {"opencl-c-base.h", "opencl-c.h"})
    overlay.link(own / "clang" / header, fs::path(BUFSCOPE_CLANG_HEADERS) / header);
  // Clang crashes if it cannot find its working directory.
  overlay.add(fs::current_path() / "empty", "");
  overlay.add(own / "prelude.h", prelude->text);
  overlay.add(fs::path("/") / kProgramFile, unit.code);
  for (const BuildUnit::File& file : unit.files)
    overlay.add(file.isHeader ? own / "headers" / file.path : fs::path(file.path), file.contents);

  // It is not optimised here, since that would move accesses across their conditions.
  std::vector<std::string> command{
      BUFSCOPE_CLANG,
      "-cc1",
      "-triple",
      prelude->has32BitAddresses && addresses == Addresses::OfDevice ? "spir" : "spir64",
      "-emit-llvm-bc",
      "-O1",
      "-disable-llvm-passes",
      "-cl-kernel-arg-info",
      "-debug-info-kind=limited",
      "-ferror-limit",
      "1",
      "-w",
      "-Wno-everything",
      "-nostdsysteminc",
      "-nobuiltininc",
      "-ivfsoverlay",
      overlay.write(),
      "-finclude-default-header",
      "-isystem",
      own / "clang",
      "-I" + (own / "headers").string()};
  command.insert(command.end(), prelude->options.begin(), prelude->options.end());
  command.insert(command.end(),
                 {"-I" + (fs::path("/") / unit.directory).string(), "-include", own / "prelude.h",
                  "-o", "-", "-x", "cl", fs::path("/") / kProgramFile});
  const auto attempt = [&](const char* version, bool readsWholeHeader) {
    std::vector<std::string> words = command;
    if (!prelude->choosesVersion) words.emplace_back(version);
    if (!readsWholeHeader) words.emplace_back("-fdeclare-opencl-builtins");
    return runTool(words, UnknownCode::NoCompiler);
  };
  // The second is slower. It has more vendors' functions, and some drivers' default version.
  const auto failure = attempt("-cl-std=CL1.2", false);
  return failure == UnknownCode::DoesNotCompile ? attempt("-cl-std=CL2.0", true) : failure;
}

/// Without it, a failed link ends the process.
struct Silence : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo&) override { return true; }
};

}  // namespace

CompiledProgram compileProgram(const std::vector<BuildUnit>& units, llvm::LLVMContext& context,
                               Addresses addresses) {
  context.setDiagnosticHandler(std::make_unique<Silence>());
  std::unique_ptr<llvm::Module> program;
  for (const BuildUnit& unit : units) {
    if (const auto failure = compileToBitcode(unit, addresses)) return {nullptr, *failure};
    llvm::SMDiagnostic ignored;
    std::unique_ptr<llvm::Module> module = llvm::parseIRFile(kBitcodeFile, ignored, context);
    if (!module || (program && llvm::Linker::linkModules(*program, std::move(module))))
      return {nullptr, UnknownCode::DoesNotCompile};
    if (!program) program = std::move(module);
  }
  return {std::move(program), UnknownCode::NotRecorded};
}

}  // namespace bufscope
