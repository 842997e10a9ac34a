#include <algorithm>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class HostWriteOutsideMap : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::StrayBytesUsed) return;
    const bool atStore = seen.caught && !seen.fact.has(wire::kByTransfer);
    const Moment at = atStore ? *seen.caught : seen.command->call;
    // The command's own rules have the first word, once it has returned.
    postpone(at, [this, seen, at](const EvidenceWait& waited) {
      const std::optional<bool> holds = isConfirmed(seen, waited);
      if (!holds || (seen.command->returned == kOpenEnd && !waited.over)) return false;
      if (!*holds) omit(Omission::UnprovenChange);
      if (*holds && !seen.command->refused && !sharesHostMemory(*seen.memory) &&
          !findings().isBlamedOn(seen.command->call.call, *seen.memory))
        report({.severity = severityOf(seen),
                .at = at,
                .buffers = {seen.memory.get()},
                .evidence = Evidence::Measured,
                .access = seen.fact.has(wire::kIfCoherent) ? &seen : nullptr},
               [&] {
                 return withCamera(explain(seen), seen,
                                   "A camera fills a buffer that is not mapped");
               });
      return true;
    });
  }

 private:
  /// A kernel may replace those bytes without ever reading them. Without its code, an input of its
  /// own is the only sign of that.
  static bool mayBeOutput(const Observation& seen) {
    if (seen.use->code) return seen.use->writes() && !seen.use->reads();
    return seen.use->access == Access::MayWrite &&
           std::ranges::count(seen.command->uses, Access::Read, &Use::access) > 0;
  }

  /// It only writes, and has a work-item for each element up to the last of those bytes.
  static bool isLikelyReplaced(const Observation& seen) {
    const Command& command = *seen.command;
    const Use& use = *seen.use;
    if (!use.code || use.access != Access::Write || use.mayRead() || !command.settings)
      return false;
    double reach = command.kernel->facts->parameters[use.parameter].layout.size;
    for (const std::uint64_t size : command.settings->sizes.global)
      reach *= static_cast<double>(size);
    return static_cast<double>(seen.fact.offset + seen.fact.size - use.region.offset) <= reach;
  }

  static Severity severityOf(const Observation& seen) {
    if (isLikelyReplaced(seen)) return Severity::Note;
    return mayBeOutput(seen) ? Severity::Warning : Severity::Error;
  }

  static Explanation explainSvm(const Observation& seen) {
    const Memory& svm = seen.memory->root();
    const Command& command = *seen.command;
    return {
        .title = "The host writes coarse-grained SVM without mapping it",
        .message = fmt::format(
            "{} while it was not mapped for writing, and {} then uses it. The address is always "
            "valid, but only a map and an unmap make the host's writes visible to the device.",
            accessText(seen, named(svm)), named(command)),
        .fix =
            "Write between clEnqueueSVMMap with CL_MAP_WRITE and clEnqueueSVMUnmap, or allocate "
            "with CL_MEM_SVM_FINE_GRAIN_BUFFER where the device offers it. If a kernel made the "
            "change through a stored pointer, declare that with clSetKernelExecInfo.",
        .related = {{fmt::format("{} is allocated here", named(svm)), svm.created},
                    {"written here", seen.caught.value_or(Moment())},
                    {fmt::format("{} uses it here", named(command)), command.call}}};
  }

  Explanation explain(const Observation& seen) const {
    const Memory& memory = *seen.memory;
    const Command& command = *seen.command;
    if (memory.root().isAllocation()) return explainSvm(seen);
    Explanation text{
        .title = "The host writes a buffer's memory without mapping it",
        .message = fmt::format(
            "{} while it was not mapped for writing, and {} then uses it. A driver that keeps its "
            "own copy of a CL_MEM_USE_HOST_PTR buffer never gets the new data.",
            accessText(seen, fmt::format("the memory of {}", named(memory))), named(command)),
        .fix = fmt::format(
            "Map {} for writing, wait for the map, write the data, unmap, and then enqueue {}. Or "
            "call clEnqueueWriteBuffer with the same host pointer after writing.",
            named(memory), named(command)),
        .related = {
            {fmt::format("{} is created with CL_MEM_USE_HOST_PTR here", named(memory.root())),
             memory.root().created},
            {fmt::format("{} uses it here", named(command)), command.call}}};
    if (mayBeOutput(seen))
      text.fix += " If the kernel replaces all of those bytes, the host need not write them.";
    if (seen.caught) text.related.push_back({"the host memory is written here", *seen.caught});
    if (!seen.emptyMap) return text;
    const bool invalidates = (seen.emptyMap->flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0;
    text.message = fmt::format(
        "{} while it was not mapped. The map at {} comes too late, and {} then uses the buffer. A "
        "map and an unmap do not send earlier writes to the device: {}",
        accessText(seen, fmt::format("the memory of {}", named(memory))),
        place(seen.emptyMap->call), named(command),
        invalidates ? "CL_MAP_WRITE_INVALIDATE_REGION lets the driver discard them."
                    : "the map may overwrite them with the device's older data.");
    text.related.push_back({"mapped here, after the write", seen.emptyMap->call});
    return text;
  }
};

}  // namespace

RuleKind host_write_outside_map() {
  return {.id = "host-write-outside-map",
          .severity = Severity::Error,
          .summary =
              "The host writes CL_MEM_USE_HOST_PTR memory or coarse-grained SVM without mapping "
              "it, and a command uses it.",
          .explanation =
              "Once the buffer exists, even before its first kernel, the host may write its memory "
              "only while it is mapped for writing. Writes by another thread, another process, a "
              "system call or io_uring count too. Checksums find them at the next command; --check "
              "access names the store. It is a warning where the kernel may replace those bytes "
              "unread, and a note where it only writes, with a work-item for each element.",
          .lookAlikes =
              "Writes before the buffer is created. Bytes that clEnqueueWriteBuffer then sends "
              "from the same host pointer, or that a command or a later map replaces. Fine-grained "
              "SVM, and host or shared USM.",
          .fix = "Map for writing, wait for the map, write the data, unmap, and then launch.",
          .pyOpenClFix =
              "Write to the array that cl.enqueue_map_buffer returns, or call "
              "cl.enqueue_copy(queue, buffer, array) after writing.",
          .drivers =
              "It works where kernels use the host memory directly and caches are coherent (PoCL, "
              "and Intel GPUs if it is aligned). NVIDIA, Mali and Rusticl on a Raspberry Pi keep a "
              "copy, and the kernel gets old data.",
          .spec = "Creating Buffer Objects",
          .needsKernelCode = true,
          .make = makeRule<HostWriteOutsideMap>};
}

}  // namespace bufscope::rules
