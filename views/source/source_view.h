#pragma once

#include <QWidget>
#include <optional>

#include "views/shared/document.h"
#include "views/source/source_paths.h"

class QLabel;

namespace bufscope {

class CodeView;
class LineLabel;
class LinkButton;

/// The lines around one frame's, with that one highlighted, or why there are none. Where the
/// session holds none, it shows today's file and says so.
class SourceView : public QWidget {
 public:
  explicit SourceView(Document& document);

  /// `frame` is empty if no stack was recorded. The highlight takes the colour of `severity`.
  void setSource(const std::optional<Frame>& frame, const Excerpt& recorded,
                 std::optional<Severity> severity);
  void setCodeHeight(int height);

  /// The text of the highlighted line, or empty.
  QString highlightedLine() const;

  QAction* openAction() const { return open_; }
  QAction* locateAction() const { return locate_; }
  QAction* chooseEditorAction() const { return chooseEditor_; }

 private:
  enum class Then : std::uint8_t { Show, Open };

  void lookForFile(Then then);
  void showCode();
  QString caveat() const;
  void openInEditor();
  void chooseEditor(Then then);
  void locate();

  Document& document_;
  QueryChannel lookup_;
  std::optional<Frame> frame_;
  Excerpt recorded_;
  std::optional<Severity> severity_;
  std::optional<LocalSource> local_;  ///< Empty until it has been looked for.
  bool wantsEditor_ = false;          ///< The user asked for it, and the file is missing.
  QString editorFailure_;

  QAction* open_;
  QAction* locate_;
  QAction* chooseEditor_;
  LineLabel* place_;
  QLabel* caveat_;
  LinkButton* locateButton_;
  LinkButton* editorButton_;
  CodeView* code_;
};

}  // namespace bufscope
