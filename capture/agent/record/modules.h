#pragma once

#include <atomic>
#include <cstdint>
#include <span>

// The program and libraries that return addresses lie in.
namespace bufscope::agent {

struct ModuleAddress {
  std::uint32_t module = 0;  ///< 0 outside any module, as in code made at run time.
  std::uintptr_t offset = 0;
};

/// Needs stackMutex. Writes a Module record the first time that a module is named.
ModuleAddress locate(std::uintptr_t address);

/// Needs stackMutex.
bool isOneModule(std::uintptr_t address, std::uintptr_t other);

/// Changes when addresses may have come to mean other code: after an unload, or in a forked child.
std::uint32_t moduleGeneration();
void watchUnloads();
void noteLibraryClosed();

/// Says that a loader will pass the program's calls on to the agent.
void noteLayerLoaded();
/// Says that the code at `address` looks OpenCL functions up, and so is no driver.
void noteBindingAt(std::uintptr_t address);
/// Whether a call with this stack is a driver calling its own exported function.
bool isDriversOwnCall(std::span<const std::uintptr_t> stack);

}  // namespace bufscope::agent
