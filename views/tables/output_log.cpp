#include "views/tables/output_log.h"

#include <algorithm>

namespace bufscope {
namespace {

constexpr char16_t kEscapeCharacter = 0x1b;
constexpr qsizetype kTabStop = 8;

}  // namespace

void OutputLog::add(const OutputPiece& piece) {
  position_ = piece.id;
  now_ = piece.time;
  Stream& stream = streams_[piece.descriptor == 2 ? 1 : 0];
  const QString text = stream.decoder.decode(QByteArrayView(piece.text));
  for (const QChar character : text) {
    // No escape outlasts its line, so a broken one hides little.
    if (character == u'\n') stream.escape = Escape::None;
    if (character == QChar(kEscapeCharacter))
      stream.escape = Escape::Begun;
    else if (stream.escape != Escape::None)
      takeEscaped(stream, character.unicode());
    else
      takePlain(stream, character.unicode());
  }
}

void OutputLog::takeEscaped(Stream& stream, char16_t character) {
  if (stream.escape == Escape::String) {
    if (character == u'\a') stream.escape = Escape::None;
  } else if (stream.escape == Escape::Begun) {
    stream.parameter = u'0';
    if (character == u'[')
      stream.escape = Escape::Sequence;
    else if (QStringView(u"]PX^_").contains(QChar(character)))
      stream.escape = Escape::String;
    else if (character >= u'0')
      stream.escape = Escape::None;
  } else if (character < u'@') {
    stream.parameter = character;
  } else {
    stream.escape = Escape::None;
    // Progress lines go back to the margin and erase. Colours and other moves are dropped.
    if (character == u'G') stream.column = 0;
    if (character == u'K' && stream.line && stream.parameter != u'1')
      lineOf(stream).text.truncate(stream.parameter == u'2' ? 0 : stream.column);
  }
}

void OutputLog::takePlain(Stream& stream, char16_t character) {
  if (character == u'\n') {
    lineOf(stream);
    stream.line.reset();
    stream.column = 0;
  } else if (character == u'\r') {
    stream.column = 0;
  } else if (character == u'\b') {
    stream.column = std::max<qsizetype>(stream.column - 1, 0);
  } else if (character == u'\t') {
    do put(stream, u' ');
    while (stream.column % kTabStop != 0);
  } else if (QChar(character).category() != QChar::Other_Control) {
    put(stream, QChar(character));
  }
}

void OutputLog::put(Stream& stream, QChar character) {
  if (stream.column >= kLongestLine && !character.isLowSurrogate()) takePlain(stream, u'\n');
  OutputLine& line = lineOf(stream);
  if (stream.column == 0) line.time = now_;
  if (line.text.size() <= stream.column) line.text.resize(stream.column + 1, u' ');
  line.text[stream.column++] = character;
}

OutputLine& OutputLog::lineOf(Stream& stream) {
  if (stream.line && *stream.line >= lines_.front().number)
    return lines_[*stream.line - lines_.front().number];
  if (stream.line) stream.column = 0;
  stream.line = lines_.empty() ? 0 : lines_.back().number + 1;
  lines_.push_back({*stream.line, now_, stream.isError});
  if (lines_.size() > kMostLines) lines_.pop_front();
  return lines_.back();
}

}  // namespace bufscope
