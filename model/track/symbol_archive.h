#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "model/data/ids.h"
#include "model/data/stack.h"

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
  /// By a return address and the function that its call came to: see
  /// Symbolizer::tailCallsBetween().
  std::map<std::pair<Address, std::string>, std::vector<std::uint64_t>> tailCalls;
  std::map<std::string, SourceFile> sources;
};

/// Is told what is new, to keep it.
class SymbolSink {
 public:
  virtual ~SymbolSink() = default;
  virtual void addAddress(const SymbolArchive::Address& address, std::span<const Frame>) = 0;
  virtual void addTailCalls(const SymbolArchive::Address& address, const std::string& reached,
                            std::span<const std::uint64_t> offsets) = 0;
  virtual void addStack(StackId, std::span<const SymbolArchive::Address* const> addresses,
                        std::size_t userFrame) = 0;
  virtual void moveUserFrame(StackId, std::size_t userFrame) = 0;
  /// One of the names that the buffers from this stack have, inside their wrappers or outside.
  virtual void addBufferName(StackId, const std::string& name) = 0;
  virtual void addSourceLine(const std::string& file, bool newerThanProgram, int line,
                             const std::string& text) = 0;
  /// Sets `newerThanProgram` for the lines that it has been given already.
  virtual void markSourceChanged(const std::string& file) = 0;
};

}  // namespace bufscope
