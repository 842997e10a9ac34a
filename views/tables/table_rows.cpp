#include "views/tables/table_rows.h"

#include <algorithm>

#include "model/data/wording.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

std::int64_t rankOfAmount(std::uint64_t amount) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(amount, kOpenEnd));
}

/// Pads each run of digits, so that line 99 comes before line 100.
QString inNaturalOrder(const QString& text) {
  constexpr qsizetype kDigits = 10;
  QString key;
  for (qsizetype at = 0; at < text.size();) {
    qsizetype end = at;
    while (end < text.size() && text[end].isDigit()) ++end;
    if (end == at)
      key += text[end++].toLower();
    else
      key += text.mid(at, end - at).rightJustified(kDigits, '0');
    at = end;
  }
  return key;
}

}  // namespace

TableCell countCell(std::uint64_t count) { return {toQt(countText(count)), rankOfAmount(count)}; }
TableCell bytesCell(std::uint64_t bytes) { return {toQt(bytesText(bytes)), rankOfAmount(bytes)}; }
TableCell durationCell(Time duration) { return {toQt(durationText(duration)), duration}; }
TableCell momentCell(Time time) { return {momentText(time), time}; }
TableCell placeCell(const QString& place) { return {.text = place, .tone = CellTone::Link}; }

void TableRows::addNumbered(std::size_t count) {
  for (std::size_t item = 0; item < count; ++item) entries.push_back({item, item});
}

void TableRows::keepMatching(const QString& filter, int columns) {
  if (filter.isEmpty()) return;
  std::erase_if(entries, [&](const Entry& entry) {
    for (int column = 0; column < columns; ++column)
      if (cell(entry.item, column).text.contains(filter, Qt::CaseInsensitive)) return false;
    return true;
  });
}

void TableRows::sortBy(TableSort wanted) {
  if (std::exchange(sort, wanted) == wanted) return;
  struct Keyed {
    Entry entry;
    std::int64_t rank = 0;
    QString text;
  };
  std::vector<Keyed> keyed;
  keyed.reserve(entries.size());
  for (const Entry& entry : entries) {
    const TableCell value = sort.column < 0 ? TableCell() : cell(entry.item, sort.column);
    keyed.push_back({entry, value.rank, value.rank == 0 ? inNaturalOrder(value.text) : QString()});
  }
  std::sort(keyed.begin(), keyed.end(), [this](const Keyed& a, const Keyed& b) {
    if (a.entry.atEnd != b.entry.atEnd) return b.entry.atEnd;
    if (a.rank != b.rank) return (a.rank < b.rank) != sort.descending;
    if (const int order = a.text.compare(b.text); order != 0) return (order < 0) != sort.descending;
    return a.entry.item < b.entry.item;
  });
  for (std::size_t row = 0; row < keyed.size(); ++row) entries[row] = keyed[row].entry;
}

QString spreadsheetField(QString text) {
  for (QChar& character : text)
    if (character.isSpace() || character.category() == QChar::Other_Control) character = ' ';
  text = text.trimmed();
  // A leading quote would swallow the fields that follow.
  if (!text.isEmpty() && QStringView(u"=+-@\"").contains(text.front())) text.prepend('\'');
  return text;
}

}  // namespace bufscope
