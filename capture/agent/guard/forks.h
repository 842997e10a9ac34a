#pragma once

// The guards' part in a fork.
namespace bufscope::agent {

void lockGuardsForFork();
void unlockGuardsAfterFork();
/// Before the unlocking. The child has none of the buffers that the guards stood for.
void dropGuardsInChild();

}  // namespace bufscope::agent
