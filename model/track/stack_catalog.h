#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/symbols/symbolizer.h"
#include "model/track/call_paths.h"
#include "model/track/owners.h"
#include "model/track/script_line.h"
#include "model/track/source_cache.h"

namespace bufscope {

/// Gives each distinct stack an id, source lines and a path through the user's code, and chooses
/// the line of that path that stands for it. That line may move as more of the program is seen.
class StackCatalog {
 public:
  /// With an archive it reads nothing from the disk, where other builds may lie by now, unless
  /// `options` name places: what the archive lacks is then looked for.
  StackCatalog(SymbolSink& sink, std::optional<SymbolArchive> archive,
               const SymbolOptions& options = {});

  const ModuleImage* module(std::string_view path, std::string_view buildId);
  using RawFrame = std::pair<const ModuleImage*, std::uint64_t>;
  RawFrame scriptLine(ScriptLine line);
  /// The frames of `script` take the place of the interpreter's, and of all that called it.
  StackId intern(std::vector<RawFrame> frames, const std::vector<RawFrame>& script = {});

  /// For each call that the rules judge.
  void noteCall(StackId id, wire::Api api) {
    Entry& entry = entries_[number(id)];
    if (std::ranges::find(entry.functions, api) == entry.functions.end()) addFunction(entry, api);
  }
  bool hasCalled(StackId id, wire::Api api) const;
  /// Rises with each new stack and function.
  std::size_t version() const { return calls_; }

  enum class Made { Memory, CommandEvent, Other };
  void noteCreation(StackId id, Made made) { creationOf(entries_[number(id)], made); }
  /// The variable that a buffer created with this stack is assigned to, or else the library call
  /// that created it, or empty.
  const std::string& variableAt(StackId id);
  /// Rises when variableAt() may give another answer.
  std::uint64_t namesVersion() const { return owners_.version(); }
  /// What a kernel calls that buffer, which is its name inside a wrapper that gives it none.
  void addParameterName(StackId id, const std::string& name);
  /// How many helpers hand what this stack creates on to their caller.
  std::size_t ownerDepthOf(StackId id) const { return ownerOf(entryOf(id)).depth; }
  /// The variable that takes it. Empty if the source does not tell.
  std::string ownerNameOf(StackId id) const { return ownerOf(entryOf(id)).name; }
  /// Whether an installed library, such as OpenCV, makes the call for a line of the user's.
  bool isWithinLibrary(StackId id) const;
  bool isThroughPyOpenCl(StackId id) const;

  /// The first stack that differs only by the compiler's copies of code, or inside a container.
  StackId firstAlike(StackId id) const { return entryOf(id).firstAlike; }
  /// Its outermost node.
  const PathNode& pathOf(StackId id) const { return *entryOf(id).path; }
  /// The node of the line that stands for it now.
  const PathNode& nodeOf(StackId id) const { return pathOf(id).at(depthOf(id)); }
  /// The same for all stacks that one line of source stands for now, or one address without any.
  std::uint32_t lineOf(StackId id) const;
  /// The same for the stacks that go through one line to one OpenCL call. It never changes.
  std::uint32_t siteOf(StackId id) const;
  /// "camera.c:88".
  std::string place(StackId id) const;

  /// Has the line that a finding blames stand for the stack, or no longer.
  void blame(StackId id, std::optional<std::size_t> depth);
  /// The same stack under an id whose line stays at that depth.
  StackId pinned(StackId id, std::size_t depth);
  /// What reading binaries has taken, which no stream is to blame for.
  std::chrono::nanoseconds lookUpTime() const { return lookUpTime_; }

  /// Tells the sink of lines that have moved. False if none can have.
  bool storeLines();

 private:
  struct Resolved {
    SymbolArchive::Address address;
    std::vector<Frame> frames;
    std::optional<ScriptLine> script;
  };
  struct Creation {
    Made made{};
    std::vector<Owners::Step> steps;
    std::string libraryCall;
    std::string name;
    std::uint64_t namedAt = UINT64_MAX;
    bool hasParameterName = false;
  };
  struct Entry {
    std::vector<const Resolved*> addresses;
    std::vector<std::size_t> userFrames;  ///< The index of each node of its path.
    const PathNode* path = nullptr;
    StackId firstAlike{};
    std::vector<wire::Api> functions;
    std::optional<Creation> creation;
    std::optional<std::size_t> fixedDepth;
    std::size_t storedDepth = 0;
    mutable std::optional<std::uint32_t> site;
  };

  const Entry& entryOf(StackId id) const { return entries_[number(id)]; }
  const Resolved& resolve(RawFrame raw);
  void dropInterpreter(std::vector<RawFrame>& frames);
  void keepScriptSources(const Entry& entry);
  const std::vector<std::uint64_t>& tailCallsBetween(RawFrame caller, const Frame& reached);
  static Stack stackOf(const Entry& entry);
  /// Under the newest id.
  StackId store(const Entry& entry, std::size_t depth);
  void markSoleStatements(const PathNode& path);
  void addFunction(Entry& entry, wire::Api api);
  const Creation& creationOf(Entry& entry, Made made);
  Owners::Owner ownerOf(const Entry& entry) const;
  std::size_t depthOf(StackId id) const;

  SymbolSink& sink_;
  std::optional<SymbolArchive> archive_;
  bool readsDisk_;
  Symbolizer symbolizer_;
  SourceCache sources_;
  CallPaths paths_;
  Owners owners_;
  std::map<std::pair<std::string, std::string>, ModuleImage> modules_;
  std::map<RawFrame, Resolved> resolved_;
  std::map<std::pair<RawFrame, std::string>, std::vector<std::uint64_t>> tailCalls_;
  std::map<std::vector<RawFrame>, StackId> ids_;
  std::map<std::vector<FrameKey>, StackId> firstAlike_;
  std::map<std::pair<StackId, std::size_t>, StackId> pinned_;
  mutable std::map<std::tuple<std::uint32_t, std::uint32_t, wire::Api>, std::uint32_t> sites_;
  std::deque<Entry> entries_;  ///< By id.
  std::chrono::nanoseconds lookUpTime_{};
  std::size_t calls_ = 0;
  bool linesMayHaveMoved_ = false;
};

}  // namespace bufscope
