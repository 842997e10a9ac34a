#pragma once

#include <QString>
#include <QStringDecoder>
#include <array>
#include <deque>
#include <optional>

#include "model/data/entities.h"

namespace bufscope {

struct OutputLine {
  std::uint64_t number = 0;  ///< Counts from 0, with the lines that were dropped.
  Time time = 0;
  bool isError = false;  ///< It went to stderr.
  QString text;
};

/// Turns what a program wrote into the last lines that a terminal would show, as plain text.
class OutputLog {
 public:
  static constexpr std::size_t kMostLines = 10'000;
  /// A longer line goes on in the next.
  static constexpr qsizetype kLongestLine = 1'000;

  void add(const OutputPiece& piece);

  const std::deque<OutputLine>& lines() const { return lines_; }
  /// The id of the last piece.
  std::int64_t position() const { return position_; }

 private:
  enum class Escape : std::uint8_t { None, Begun, Sequence, String };

  /// stdout and stderr are read apart, so neither breaks the other's lines or characters.
  struct Stream {
    bool isError = false;
    QStringDecoder decoder{QStringDecoder::Utf8};
    Escape escape = Escape::None;
    char16_t parameter = 0;  ///< The last digit of a sequence.
    std::optional<std::uint64_t> line;
    qsizetype column = 0;
  };

  void takeEscaped(Stream& stream, char16_t character);
  void takePlain(Stream& stream, char16_t character);
  void put(Stream& stream, QChar character);
  OutputLine& lineOf(Stream& stream);

  std::array<Stream, 2> streams_{Stream{}, Stream{.isError = true}};
  std::deque<OutputLine> lines_;
  std::int64_t position_ = 0;
  Time now_ = 0;
};

}  // namespace bufscope
