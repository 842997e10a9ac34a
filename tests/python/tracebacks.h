#pragma once

#include <string>

#include "model/data/wording.h"
#include "model/session/open.h"

namespace bufscope::test {

inline const std::string kScripts = BUFSCOPE_SOURCE_DIR "/tests/python/programs/";

/// What minicl.witness() prints, but from the stacks of a capture's buffers.
inline std::string tracebacksIn(const std::string& capture) {
  const auto session = openSession(capture);
  std::string text;
  for (const BufferInfo& buffer : session->buffers()) {
    std::string callers;
    for (const Frame& frame : session->stack(buffer.createdAt).frames)
      if (isScriptFrame(frame) && !frame.file.ends_with("/minicl.py"))
        callers += (callers.empty() ? "" : " ") + placeText(frame) + ':' + frame.function;
    text += callers + '\n';
  }
  return text;
}

}  // namespace bufscope::test
