#include "model/store/trace_writer.h"

#include "model/track/trace_events.h"

namespace bufscope {

void TraceWriter::onTrace(const TracedLaunch& launch) {
  const Command& command = *launch.command;
  const LaunchTrace& trace = launch.trace;
  database_.run("REPLACE INTO traces VALUES(?, ?, ?, ?, ?, ?, ?, nullif(?, ''))", command.call.call,
                kernels_.idOf(*command.kernel), command.kernel->name, command.call.stack,
                command.call.time, trace.groups, trace.groupsDone, trace.gap);
  for (std::size_t index = 0; index < trace.memories.size() && trace.groupsDone > 0; ++index) {
    const MemoryTrace& memory = trace.memories[index];
    const auto textOf = [&](const ByteRuns& bytes) {
      const std::string text = runsText(bytes, launch.kept.memories[index].size);
      return memory.isCoarse && !bytes.isEmpty() ? "at most " + text : text;
    };
    database_.run("REPLACE INTO trace_buffers VALUES(?, ?, ?, ?, ?, ?)",
                  launch.memories[index]->info.id, command.call.call, memory.read.bytes(),
                  memory.written.bytes(), textOf(memory.read), textOf(memory.written));
  }
}

}  // namespace bufscope
