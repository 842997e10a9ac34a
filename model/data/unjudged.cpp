#include "model/data/unjudged.h"

#include <algorithm>

namespace bufscope {
namespace {

Unjudged missingCalls(const char* subject, const char* reason) {
  return {subject, reason, 1, true};
}

}  // namespace

Unjudged describe(Omission omission) {
  switch (omission) {
    case Omission::LostRecords:
      return missingCalls("lost records",
                          "Records were lost, so their process was not checked after that.");
    case Omission::CutCapture:
      return missingCalls("a cut capture",
                          "The capture was cut short: it ends before the program did.");
    case Omission::ProcessOutlived:
      return missingCalls(
          "a process left running",
          "A process that the program started was still running when the capture ended.");
    case Omission::StoppedAnalysis:
      return missingCalls("a stopped analysis",
                          "The analysis was stopped before the end of the capture.");
    case Omission::InterruptedRecording:
      return missingCalls("a cut capture",
                          "The recording was interrupted, so checks that run at the end, such as "
                          "those for leaks, did not run.");
    case Omission::DeepNesting:
      return missingCalls("deep nesting",
                          "Calls and callbacks were nested more than 256 deep, so their process "
                          "was not checked after that.");
    case Omission::NoOrderlyExit:
      return {"leaks at exit",
              "A process did not exit normally within the capture, so only leaks that kept growing "
              "were checked."};
    case Omission::SampledContents:
      return {"sampled contents",
              "To stay within its budget, the check compared only a sample of the contents, so a "
              "small change may be missed. --budget 100 compares everything."};
    case Omission::BusyContents:
      return {"contents in use",
              "Some host memory was not compared, since there was no moment at which only the host "
              "could have changed it."};
    case Omission::UnseenObject:
      return {"objects of unknown origin",
              "The program used objects whose creation was not seen, or that were released more "
              "than 32,768 objects ago. Their lifetimes were not checked."};
    case Omission::UnknownWait:
      return {"waits for unknown events",
              "A call waited for an event whose command was not seen, and is assumed to follow all "
              "commands before it. That may hide a race."};
    case Omission::UnreadableList:
      return {"long lists",
              "A list of objects or events was too long, or could not be read, so its entries were "
              "not checked."};
    case Omission::ManyQueues:
      return {"many unfinished chains",
              "A command followed more than 128 unfinished queues or chains of commands, and is "
              "assumed to follow all that is older than those. That may hide a race."};
    case Omission::ManyUnordered:
      return {"many unordered commands",
              "So many commands were unordered on one buffer that the oldest were not searched for "
              "races."};
    case Omission::HugeRectangle:
      return {"huge rectangles",
              "Rectangles of over a million rows were not compared with each other."};
    case Omission::ManyMaps:
      return {"many open maps",
              "A buffer had more than 1,024 mapped regions, and commands were not checked against "
              "the oldest."};
    case Omission::ManyUnflushed:
      return {"many unflushed waits",
              "More than 1,024 commands waited for unflushed queues, and not all were checked for "
              "a missing flush."};
    case Omission::ManyFailures:
      return {"many failed calls",
              "More than 32 failed calls were still unresolved, and how the program handled the "
              "oldest was not checked."};
    case Omission::ManyOverlaps:
      return {"many buffers over one array",
              "A buffer overlapped more than 16 others in host memory, and not all pairs were "
              "checked."};
    case Omission::ManyResults:
      return {"many results in one buffer",
              "An invalidating map came after more than 32 results in its buffer, and whether it "
              "discards the oldest was not checked."};
    case Omission::ManyAwaitingEvidence:
      return {"many suspects at one line",
              "More than 4,096 suspect calls at one line were waiting for evidence. The later ones "
              "were assumed to be as correct as the last of those."};
    case Omission::UnprovenChange:
      return {"unexplained changes",
              "Memory changed where the host must not write, but on this driver, or with no probe, "
              "the driver may have done that. Run with --emulate noncoherent to be sure."};
    case Omission::ManyFrames:
      return {"many camera frames",
              "More than 4,096 frames or commands, or 64 buffers over one frame, were in use at "
              "once. Not all were checked against the camera."};
    case Omission::ManagedAccess:
      return {"access to managed memory",
              "HSA changed access rights more than 1,024 times, so which devices may touch managed "
              "memory was no longer checked."};
    case Omission::UndecidedArgument:
      return {
          "undecided kernel arguments",
          "A kernel stores or follows pointers, or gives one to a function that is not known, so "
          "what it reads and writes there is unknown. Mistakes that depend on that are only "
          "notes."};
    case Omission::WriteThroughConst:
      return {"writes through const",
              "A kernel writes through an argument that is declared const, so the host's own "
              "changes to that buffer were not checked."};
    case Omission::StaleCaches:
      return {"contents behind caches",
              "Some host memory was compared after a kernel may have written it, on a device whose "
              "writes the host's caches may hide. Those bytes do not count as compared. Run with "
              "--emulate noncoherent to be sure."};
    case Omission::ManyRepeats:
      break;
  }
  return {"notes on speed",
          "The program used more ranges or kinds of object than the rules for notes keep track of, "
          "so a note may be missing."};
}

Unjudged describe(wire::Limit limit) {
  using wire::Limit;
  switch (limit) {
    case Limit::CommandsInFlight:
      return {"many commands in flight",
              "A queue had more than 8,192 commands, or 65,536 uploads, that nothing had waited "
              "for. The host memory of the oldest was no longer compared."};
    case Limit::ForeignMemory:
      return {"memory shared with another API",
              "Host memory of imported or shared objects was not compared, since it may be written "
              "from outside OpenCL."};
    case Limit::CommandBuffer:
      return {"memory in command buffers",
              "Host memory of buffers that a command buffer uses was not compared."};
    case Limit::TakenByExtension:
      return {"memory given to an extension",
              "Host memory of buffers that an unknown extension may map, share or keep was not "
              "compared."};
    case Limit::ReachedByPointer:
      return {"memory that kernels reach by pointer",
              "Host memory was not compared while a kernel, a native kernel or an unknown "
              "extension could reach it by pointer, or where its layout was not known."};
    case Limit::BuffersOverOneArray:
      return {"many buffers over one array",
              "More than 64 buffers used the same host memory, which was then not compared."};
    case Limit::OpenMaps:
      return {"many open maps",
              "A buffer had more than 1,024 mapped regions, and its host memory was then not "
              "compared."};
    case Limit::UnknownLayout:
      return {"unknown layouts",
              "Host memory of an object was not compared, since its layout was not known or it "
              "could not be emulated."};
    case Limit::OldMapPointers:
      return {"old map pointers",
              "Of the pointers that a buffer's maps gave, only the first for each of 16 ranges and "
              "the last 3 were watched after their unmap."};
    case Limit::ChangedRanges:
      return {"many changed ranges",
              "More than 2,048 separate ranges of one array had been written, and the oldest were "
              "forgotten."};
    case Limit::ChangeNearUse:
      return {"changes near a command's range",
              "The host changed a buffer's memory without mapping it, and a command used a "
              "rectangle or a few bytes there. Whether exactly those bytes had changed is not "
              "known; --check access may tell."};
    case Limit::FreesUnseen:
      return {"freed host memory", "Without LD_PRELOAD, free, realloc and munmap were not seen."};
    case Limit::ReadNotHeldBack:
      return {"reads that land at once",
              "The emulation could not hold back some non-blocking reads, so an early use of their "
              "destination may not show."};
    case Limit::LoadsNotCompared:
      return {
          "loads of a kernel's result",
          "What some kernels wrote could not be read back, so a stale load of it may not show."};
    case Limit::DmaBufNotWatched:
      return {
          "dma-bufs with other writers",
          "A dma-buf was not compared, since another process, API or device may write it unseen."};
    case Limit::DeviceMappings:
      return {"many device mappings",
              "The process had more than 1,024 dma-bufs or camera frames mapped, and the later "
              "ones were not followed."};
    case Limit::ContextCallbacks:
      return {"context callbacks",
              "The program has more than 8 error callbacks for contexts, and the later ones were "
              "not recorded."};
    case Limit::CallInSignalHandler:
      return {"calls in a signal handler",
              "A signal handler called OpenCL while its thread was recording another call. That "
              "was passed on unrecorded."};
    case Limit::QueuedSvmFree:
      return {"SVM kept by a callback",
              "SVM that was passed to a clEnqueueSVMFree callback was no longer compared."};
    case Limit::UnversionedOpenMp:
      return {"OpenMP calls",
              "Code that was linked without -fopenmp can call libgomp unrecorded, so its managed "
              "memory was not checked."};
    case Limit::FrameNotUnwound:
      return {
          "local arrays",
          "A command was given a local array of a function that could not be unwound, so a "
          "return before the command's end may not show. On armhf, build with -funwind-tables."};
    case Limit::FrameNotGuarded:
      return {"imported camera frames",
              "The driver directly uses the memory of a camera's frame, so the CPU's use of it "
              "while it was queued was not checked."};
    case Limit::HeapUnknown:
      return {"sizes of heap arrays",
              "The program's allocator is not glibc's, or bufscope was not preloaded, so a "
              "transfer that runs past a heap array does not show."};
    case Limit::None:
      break;
  }
  return {"a later version's limit", "The capture names a limit that this bufscope does not know."};
}

std::string_view reasonOf(wire::UnknownCode why) {
  using wire::UnknownCode;
  switch (why) {
    case UnknownCode::Binary:
      return "It was loaded from a binary that bufscope has not seen built. Empty the program's "
             "kernel cache and record again, or turn the cache off: PYOPENCL_NO_CACHE=1 for "
             "PyOpenCL, OPENCV_OPENCL_CACHE_ENABLE=0 for OpenCV.";
    case UnknownCode::BuiltIn:
      return "It is built into the device, and has no source.";
    case UnknownCode::TooLarge:
      return "Its source is over 32 MiB, or it has too many arguments to describe.";
    case UnknownCode::NoCompiler:
      return "Clang could not be run here. Install the packages that bufscope depends on.";
    case UnknownCode::DoesNotCompile:
      return "Clang does not compile its program, which may use a vendor's functions, or an "
             "#include whose name is a macro.";
    case UnknownCode::DriverMacro:
      return "Its source tests a macro that each driver defines in its own way. Test one that the "
             "host passes with -D instead.";
    case UnknownCode::Option:
      return "It is built with an option that bufscope does not pass to Clang, such as -include.";
    case UnknownCode::TooCostly:
      return "Clang crashed on its program, needed more than 20 s or 2 GiB, or was stopped.";
    case UnknownCode::Specialized:
      return "Its SPIR-V has specialization constants.";
    case UnknownCode::Mismatch:
      return "The driver and Clang find different arguments in its source.";
    case UnknownCode::NoTranslator:
      return "It is SPIR-V, and llvm-spirv is not installed here.";
    case UnknownCode::Omitted:
      return "--omit source has left it out.";
    case UnknownCode::NotRecorded:
      break;
  }
  return "The capture does not have its source. Record it again.";
}

Unjudged describe(wire::UnknownCode why) {
  return {"unknown kernels",
          "What a kernel reads and writes is unknown, so mistakes that depend on that are only "
          "notes. " +
              std::string(reasonOf(why))};
}

void addUnjudged(std::vector<Unjudged>& list, Unjudged entry) {
  if (const auto same = std::ranges::find(list, entry.reason, &Unjudged::reason);
      same != list.end()) {
    same->count += entry.count;
    return;
  }
  const auto place =
      entry.callsMissing ? std::ranges::find(list, false, &Unjudged::callsMissing) : list.end();
  list.insert(place, std::move(entry));
}

void UnjudgedTally::add(Unjudged entry) {
  constexpr std::size_t kMostWorded = 200;
  constexpr std::size_t kLongestReason = 500;
  entry.reason.resize(std::min(entry.reason.size(), kLongestReason));
  if (worded_.size() >= kMostWorded &&
      std::ranges::count(worded_, entry.reason, &Unjudged::reason) == 0) {
    entry.subject = "more";
    entry.reason =
        entry.callsMissing ? "Calls are missing for more reasons." : "There are more limits.";
  }
  addUnjudged(worded_, std::move(entry));
}

void UnjudgedTally::appendTo(std::vector<Unjudged>& list) const {
  const auto append = [&list](const auto& counts) {
    for (const auto& [why, count] : counts) {
      Unjudged entry = describe(why);
      entry.count = count;
      if (count > 0) addUnjudged(list, std::move(entry));
    }
  };
  for (const Unjudged& entry : worded_) addUnjudged(list, entry);
  append(omissions_);
  append(limits_);
  append(launches_);
}

}  // namespace bufscope
