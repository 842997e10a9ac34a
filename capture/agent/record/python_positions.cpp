#include "capture/agent/record/python_positions.h"

namespace bufscope::agent {
namespace {

class LineTableReader {
 public:
  explicit LineTableReader(std::string_view table) : rest_(table) {}

  bool atEnd() const { return rest_.empty(); }
  std::uint32_t byte() {
    if (atEnd()) return 0;
    const auto value = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }
  /// This and signedNumber() wrap around, to be added to a line.
  std::uint32_t signedByte() { return (byte() ^ 0x80) - 0x80; }
  /// Six bits a byte, the lowest first.
  std::uint32_t number() {
    std::uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 6) {
      const std::uint32_t next = byte();
      value |= (next & 63) << shift;
      if ((next & 64) == 0) break;
    }
    return value;
  }
  std::uint32_t signedNumber() {
    const std::uint32_t value = number();
    return (value & 1) != 0 ? 0 - (value >> 1) : value >> 1;
  }

 private:
  std::string_view rest_;
};

std::uint32_t lineByIncrements(LineTableReader table, std::uint32_t line, std::size_t offset) {
  for (std::size_t start = 0; !table.atEnd() && (start += table.byte()) <= offset;)
    line += table.signedByte();
  return line;
}

std::uint32_t lineByRanges(LineTableReader table, std::uint32_t line, std::size_t offset) {
  constexpr auto kNoLine = static_cast<std::uint32_t>(-128);
  for (std::size_t end = 0; !table.atEnd() && end <= offset;) {
    end += table.byte();
    if (const std::uint32_t step = table.signedByte(); step != kNoLine) line += step;
  }
  return line;
}

PythonPosition nextLocation(LineTableReader& table, std::uint32_t form, std::uint32_t line) {
  enum : std::uint8_t { kOneLine = 10, kNoColumns = 13, kLong = 14, kNone = 15 };
  if (form == kNone) return {line};
  if (form == kNoColumns) return {line + table.signedNumber()};
  if (form == kLong) {
    line += table.signedNumber();
    const std::uint32_t lastLine = line + table.number();
    const std::uint32_t column = table.number();
    const std::uint32_t pastEnd = table.number();
    if (column == 0 || pastEnd == 0) return {line};
    return {line, column, lastLine, pastEnd - 1};
  }
  const std::uint32_t second = table.byte();
  if (form >= kOneLine) {
    line += form - kOneLine;
    return {line, second + 1, line, table.byte()};
  }
  const std::uint32_t start = form * 8 + (second >> 4 & 7);
  return {line, start + 1, line, start + (second & 15)};
}

}  // namespace

PythonPosition positionIn(std::string_view table, LineTableFormat format, int firstLine,
                          std::size_t offset) {
  LineTableReader reader(table);
  PythonPosition position{static_cast<std::uint32_t>(firstLine)};
  if (format == LineTableFormat::Increments)
    return {lineByIncrements(reader, position.line, offset)};
  if (format == LineTableFormat::Ranges) return {lineByRanges(reader, position.line, offset)};
  for (std::size_t end = 0; !reader.atEnd() && end <= offset;) {
    const std::uint32_t first = reader.byte();
    end += std::size_t{2} * ((first & 7) + 1);
    position = nextLocation(reader, first >> 3 & 15, position.line);
  }
  return position;
}

}  // namespace bufscope::agent
