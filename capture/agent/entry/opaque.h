#pragma once

namespace bufscope::agent {

/// Wraps an extension function that is not in the API table. It may make objects or wait for
/// commands, so the tracker has to know that it was called in order to blame nobody wrongly.
void* wrapOpaque(const char* name, void* real);

}  // namespace bufscope::agent
