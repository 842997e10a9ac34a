#include "capture/agent/record/modules.h"

#include <dlfcn.h>
#include <link.h>

#include <unistd.h>
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>
#include <string>

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"

namespace bufscope::agent {
namespace {

enum class ModuleRole { Unknown, User, Icd, Vendor };

struct Module {
  std::uintptr_t low = 0;
  std::uintptr_t high = 0;
  std::uintptr_t bias = 0;
  std::string name;  ///< As the dynamic linker has it: empty for the program, perhaps relative.
  std::string buildId;
  std::uint32_t id = 0;  ///< 0 until the recorder has been told.
  ModuleRole role = ModuleRole::Unknown;
};

struct Modules {
  std::map<std::uintptr_t, Module> byEnd;
  std::set<std::uintptr_t> bindings;
  std::uint32_t generation = 0;
  std::uint32_t lastId = 0;
};

constinit std::atomic<std::uint32_t> unloads = 0;
constinit std::atomic<bool> seesDlclose = false;
constinit std::atomic<bool> isLayer = false;

std::uint32_t countUnloads() {
  std::uint32_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* out) {
        *static_cast<std::uint32_t*>(out) = static_cast<std::uint32_t>(info->dlpi_subs);
        return 1;
      },
      &count);
  return count;
}

std::string buildIdIn(const char* notes, std::size_t size, std::size_t alignment) {
  const auto padded = [alignment](std::size_t n) { return (n + alignment - 1) & ~(alignment - 1); };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes + at);
    const std::size_t description = at + padded(sizeof *note + note->n_namesz);
    if (description + note->n_descsz > size) break;
    const std::string_view owner(reinterpret_cast<const char*>(note + 1), note->n_namesz);
    if (note->n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) {
      std::string hex;
      for (const unsigned char byte : std::string_view(notes + description, note->n_descsz))
        hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
      return hex;
    }
    at = description + padded(note->n_descsz);
  }
  return {};
}

int describeIfItHolds(dl_phdr_info* info, std::size_t /*size*/, void* out) {
  Module& module = *static_cast<Module*>(out);
  const std::span segments(info->dlpi_phdr, info->dlpi_phnum);
  std::uintptr_t low = UINTPTR_MAX;
  std::uintptr_t high = 0;
  for (const auto& segment : segments) {
    if (segment.p_type != PT_LOAD) continue;
    low = std::min<std::uintptr_t>(low, info->dlpi_addr + segment.p_vaddr);
    high = std::max<std::uintptr_t>(high, info->dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  if (module.low < low || module.low >= high) return 0;
  module = {low, high, info->dlpi_addr, info->dlpi_name};
  for (const auto& segment : segments) {
    if (segment.p_type != PT_NOTE || !module.buildId.empty()) continue;
    module.buildId = buildIdIn(reinterpret_cast<const char*>(info->dlpi_addr + segment.p_vaddr),
                               segment.p_memsz, segment.p_align == 8 ? 8 : 4);
  }
  return 1;
}

/// Needs stackMutex.
Module* moduleAt(std::uintptr_t address) {
  Modules& modules = immortal<Modules>();
  if (const auto current = moduleGeneration();
      std::exchange(modules.generation, current) != current)
    modules.byEnd.clear();
  const auto known = modules.byEnd.upper_bound(address);
  if (known != modules.byEnd.end() && known->second.low <= address) return &known->second;
  Module found{.low = address};
  if (dl_iterate_phdr(describeIfItHolds, &found) == 0) return nullptr;
  return &(modules.byEnd[found.high] = found);
}

/// The kernel's name for the file is absolute, and right even if the program has changed directory.
std::string pathOf(const Module& module) {
  std::string path = module.name;
  FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return path;
  char* line = nullptr;
  std::size_t room = 0;
  while (getline(&line, &room, maps) > 0) {
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;
    if (std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR, &low, &high) != 2) continue;
    if (module.low < low || module.low >= high) continue;
    std::string_view text = line;
    for (const std::string_view suffix : {"\n", " (deleted)"})
      if (text.ends_with(suffix)) text.remove_suffix(suffix.size());
    if (const auto slash = text.find('/'); slash != std::string_view::npos)
      path = text.substr(slash);
    break;
  }
  std::free(line);
  std::fclose(maps);
  // The kernel writes a newline so, and leaves a backslash as it is.
  constexpr std::string_view kNewline = "\\012";
  if (access(path.c_str(), F_OK) != 0)
    for (auto at = path.find(kNewline); at != path.npos; at = path.find(kNewline, at))
      path.replace(at, kNewline.size(), "\n");
  return path;
}

bool isRuntime(const Module& module) {
  const std::string_view name = std::string_view(module.name).substr(module.name.rfind('/') + 1);
  return name.starts_with("libc.so") || name.starts_with("libpthread.so") ||
         name.starts_with("libstdc++.so") || name.starts_with("libc++.so");
}

ModuleRole roleOf(std::uintptr_t address) {
  {
    const std::lock_guard lock(stackMutex);
    const Module* module = moduleAt(address);
    if (module == nullptr || module->name.empty()) return ModuleRole::User;
    if (module->role != ModuleRole::Unknown) return module->role;
  }
  const Library library = Library::containing(reinterpret_cast<const void*>(address));
  ModuleRole role = ModuleRole::User;
  // Vendors name their own libraries libOpenCL too. Only a real loader calls the agent as a layer.
  if (!(isLayer && library.isLoader()) && library.defines("clGetExtensionFunctionAddress"))
    role = library.defines("clIcdGetPlatformIDsKHR") ? ModuleRole::Icd : ModuleRole::Vendor;
  const std::lock_guard lock(stackMutex);
  if (Module* module = moduleAt(address)) module->role = role;
  return role;
}

}  // namespace

ModuleAddress locate(std::uintptr_t address) {
  Module* module = moduleAt(address);
  if (module == nullptr) return {0, address};
  if (module->id == 0) {
    module->id = ++immortal<Modules>().lastId;
    const std::string text = pathOf(*module) + '\0' + module->buildId;
    RecordBuilder record;
    record.add(wire::Field::Module, module->id);
    record.setText(text);
    record.emit(wire::Kind::Module);
  }
  return {module->id, address - module->bias};
}

bool isOneModule(std::uintptr_t address, std::uintptr_t other) {
  const Module* module = moduleAt(other);
  return module != nullptr && address >= module->low && address < module->high;
}

std::uint32_t moduleGeneration() {
  return connectionEpoch() +
         (seesDlclose ? unloads.load(std::memory_order_relaxed) : countUnloads());
}

void noteLibraryClosed() { unloads = countUnloads(); }

void watchUnloads() {
  noteLibraryClosed();
  // Only a preloaded agent's dlclose is called. Any other has to ask the linker each time.
  seesDlclose = isInAgent(findFirst("dlclose"));
}

void noteLayerLoaded() { isLayer = true; }

void noteBindingAt(std::uintptr_t address) {
  const std::lock_guard lock(stackMutex);
  immortal<Modules>().bindings.insert(address);
}

bool isDriversOwnCall(std::span<const std::uintptr_t> stack) {
  const ModuleRole role = stack.empty() ? ModuleRole::User : roleOf(stack.front());
  if (role != ModuleRole::Vendor) return role == ModuleRole::Icd;

  // Some frameworks export the OpenCL names too, as stubs over dlsym. A driver looks none up, and
  // its own threads have nothing else on their stacks.
  const std::lock_guard lock(stackMutex);
  const Module* found = moduleAt(stack.front());
  if (found == nullptr) return false;
  const std::uintptr_t low = found->low;
  const std::uintptr_t high = found->high;
  const auto& bindings = immortal<Modules>().bindings;
  if (bindings.lower_bound(low) != bindings.lower_bound(high)) return false;
  return std::ranges::all_of(stack, [low](std::uintptr_t address) {
    const Module* module = moduleAt(address);
    return module != nullptr && (module->low == low || isRuntime(*module));
  });
}

}  // namespace bufscope::agent
