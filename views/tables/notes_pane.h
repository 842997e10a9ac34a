#pragma once

#include <QScrollArea>
#include <vector>

namespace bufscope {

struct PaneNote {
  enum Kind : std::uint8_t { Title, Body, Aside, Warning };

  QString text;
  Kind kind = Body;

  bool operator==(const PaneNote&) const = default;
};

/// Paragraphs of plain text beside a table.
class NotesPane : public QScrollArea {
 public:
  explicit NotesPane(const QString& name);

  void setNotes(std::vector<PaneNote> notes);

 private:
  std::vector<PaneNote> notes_;
};

}  // namespace bufscope
