#pragma once

namespace bufscope::agent {

/// Whether a camera may have been given a frame that has not been noted yet.
bool isFrameBeingQueued();

/// What the other process does to shared memory and cameras goes unseen. Needs the memory lock.
void noteForkForDevices(bool inChild);

}  // namespace bufscope::agent
