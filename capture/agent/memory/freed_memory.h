#pragma once

#include "capture/agent/memory/command.h"
#include "capture/wire/facts.h"

// Freed memory need not change, so the agent is told of free, realloc and munmap.
namespace bufscope::agent {

/// If so, no free or munmap of listed memory gets past the memory lock.
bool areFreesSeen();

/// Has a free looked into, if the block holds this address. They need the memory lock, as do the
/// two below.
void expectFree(std::uintptr_t address);
void stopExpectingFree(std::uintptr_t address);

void noteFreed(Storage& storage, wire::HowFreed how, std::uint32_t stack = 0);
void noteFreed(Command& transfer, wire::HowFreed how, std::uint32_t stack = 0);

}  // namespace bufscope::agent
