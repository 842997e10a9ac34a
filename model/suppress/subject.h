#pragma once

#include "model/data/entities.h"
#include "model/data/stack.h"
#include "model/suppress/suppression.h"

namespace bufscope {

/// `location` may be null, and so may what `bufferWithId` returns.
template <typename Lookup>
Subject subjectAt(const Finding& finding, const Frame* location, Lookup bufferWithId) {
  Subject subject{.rule = finding.rule};
  if (location != nullptr)
    subject = {finding.rule, location->file, location->function, location->module};
  for (const BufferId id : finding.buffers)
    if (const BufferInfo* buffer = bufferWithId(id)) subject.buffers.push_back(buffer->name);
  return subject;
}

}  // namespace bufscope
