#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/data/ids.h"
#include "model/data/stack.h"
#include "model/symbols/symbolizer.h"

namespace bufscope {

/// What was learnt from the program's binaries and sources, which may be gone tomorrow.
struct SymbolArchive {
  struct SourceFile {
    bool newerThanProgram = false;
    std::map<int, std::string> lines;
  };
  /// Module path, build id and offset.
  using Address = std::tuple<std::string, std::string, std::uint64_t>;

  std::map<Address, std::vector<Frame>> frames;
  std::map<std::string, SourceFile> sources;
};

/// Gives each distinct stack an id and source lines, and says what is new for the store to keep.
class StackCatalog {
 public:
  static constexpr int kExcerptContext = 12;

  class Sink {
   public:
    virtual ~Sink() = default;
    virtual void addAddress(const SymbolArchive::Address& address, std::span<const Frame>) = 0;
    virtual void addStack(StackId, std::span<const SymbolArchive::Address* const> addresses,
                          std::size_t userFrame) = 0;
    virtual void addSourceLine(const std::string& file, bool newerThanProgram, int line,
                               const std::string& text) = 0;
  };

  /// With an archive it reads nothing from the disk, where other builds may lie by now, unless
  /// `options` name places: what the archive lacks is then looked for.
  StackCatalog(Sink& sink, std::optional<SymbolArchive> archive, const SymbolOptions& options = {});

  const ModuleImage* module(std::string_view path, std::string_view buildId);
  using RawFrame = std::pair<const ModuleImage*, std::uint64_t>;
  StackId intern(const std::vector<RawFrame>& frames);

  /// The user's own frame, or null.
  const Frame* location(StackId id) const;
  /// The same for all stacks whose location is one line of source, or one address without any.
  std::uint32_t siteOf(StackId id) const;
  /// "camera.c:88".
  std::string place(StackId id) const;
  /// The variable that a creation with this stack is assigned to, or empty.
  const std::string& variableAt(StackId id);

 private:
  struct Resolved {
    SymbolArchive::Address address;
    std::vector<Frame> frames;
  };
  struct Entry {
    std::vector<const Resolved*> addresses;
    const Frame* location = nullptr;
    std::uint32_t site = 0;
    std::optional<std::string> variable;
  };

  const Resolved& resolve(RawFrame raw);
  bool archiveHas(const std::string& source) const;
  void keepSource(const Frame& frame);
  Excerpt excerptOf(const Frame& frame) const;
  static Stack stackOf(const Entry& entry);

  Sink& sink_;
  std::optional<SymbolArchive> archive_;
  bool readsDisk_;
  Symbolizer symbolizer_;
  std::map<std::pair<std::string, std::string>, ModuleImage> modules_;
  std::map<RawFrame, Resolved> resolved_;
  std::map<std::vector<RawFrame>, StackId> ids_;
  std::map<std::pair<std::string, std::uint64_t>, std::uint32_t> sites_;
  std::deque<Entry> entries_{1};  ///< By id.
  std::map<std::string, SymbolArchive::SourceFile> kept_;
  std::map<std::string, std::vector<std::string>> filesRead_;
};

}  // namespace bufscope
