#include "views/source/source_view.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>

#include "model/data/wording.h"
#include "model/symbols/user_frame.h"
#include "views/shared/labels.h"
#include "views/shared/text.h"
#include "views/source/code_view.h"
#include "views/source/editor.h"
#include "views/source/editor_dialog.h"
#include "views/source/link_button.h"

namespace bufscope {
namespace {

std::optional<std::string> lineIn(const Excerpt& excerpt, int line) {
  const auto index = std::int64_t{line} - excerpt.firstLine;
  if (index < 0 || index >= std::ssize(excerpt.lines)) return std::nullopt;
  return excerpt.lines[index];
}

}  // namespace

SourceView::SourceView(Document& document)
    : document_(document),
      lookup_(document.runner()),
      open_(new QAction("Open in &Editor", this)),
      locate_(new QAction("&Locate Source File…", this)),
      chooseEditor_(new QAction("Choose Edi&tor…", this)),
      place_(new LineLabel(TextRole::SmallStrong, QPalette::PlaceholderText)),
      caveat_(paragraphLabel(TextRole::Small)),
      locateButton_(new LinkButton("Locate…", locate_)),
      editorButton_(new LinkButton("Choose editor…", chooseEditor_)),
      code_(new CodeView) {
  open_->setShortcut(Qt::Key_F4);
  open_->setEnabled(false);
  locate_->setShortcut(QKeySequence("Shift+F4"));
  locate_->setEnabled(false);
  connect(open_, &QAction::triggered, this, [this] { lookForFile(Then::Open); });
  connect(locate_, &QAction::triggered, this, &SourceView::locate);
  connect(chooseEditor_, &QAction::triggered, this, [this] { chooseEditor(Then::Show); });

  auto* openButton = new LinkButton("Open in editor", open_);
  openButton->setObjectName("openInEditorButton");
  locateButton_->setObjectName("locateSourceButton");
  caveat_->setObjectName("sourceCaveat");

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  auto* title = new QHBoxLayout;
  title->addWidget(place_, 1);
  title->addWidget(openButton);
  column->addLayout(title);
  auto* note = new QHBoxLayout;
  note->addWidget(caveat_, 1);
  note->addWidget(locateButton_, 0, Qt::AlignTop);
  note->addWidget(editorButton_, 0, Qt::AlignTop);
  column->addLayout(note);
  column->addWidget(code_);
  showCode();
}

void SourceView::setSource(const std::optional<Frame>& frame, const Excerpt& recorded,
                           std::optional<Severity> severity) {
  if (frame == frame_ && recorded.lines == recorded_.lines && severity == severity_) return;
  frame_ = frame;
  recorded_ = recorded;
  severity_ = severity;
  local_.reset();
  wantsEditor_ = false;
  editorFailure_.clear();
  showCode();
  lookForFile(Then::Show);
}

void SourceView::setCodeHeight(int height) { code_->setFixedHeight(height); }

QString SourceView::highlightedLine() const { return code_->markedLine(); }

void SourceView::lookForFile(Then then) {
  if (!frame_ || frame_->file.empty()) return lookup_.cancel();
  lookup_.ask([frame = *frame_, directory = toQt(document_.overview()->summary.directory)](
                  Session&, const std::stop_token&) { return findSource(frame, directory); },
              [this, then](LocalSource found) {
                local_ = std::move(found);
                wantsEditor_ = then == Then::Open && local_->path.isEmpty();
                editorFailure_.clear();
                if (then == Then::Open && !wantsEditor_) openInEditor();
                showCode();
                if (wantsEditor_) locateButton_->setFocus();
              });
}

QString SourceView::caveat() const {
  if (!frame_) return "No stack was recorded for this call.";
  if (wantsDebugInfo(*frame_))
    return "No source: this code has no debug information. Build it with -g and record again.";
  if (frame_->file.empty())
    return "No source: this is installed or generated code, with no debug information.";
  if (isScriptFrame(*frame_) && frame_->file.starts_with('<'))
    return "No source: Python was given this code as text, and not in a file.";
  if (!editorFailure_.isEmpty()) return editorFailure_;
  const bool missing = local_ && local_->path.isEmpty();
  if (missing && (wantsEditor_ || recorded_.lines.empty()))
    return toQt(frame_->file).right(200) +
           " is not on this machine. Locate your copy once, and the files around it are found too.";
  if (recorded_.newerThanProgram && isScriptFrame(*frame_))
    return "This file has changed since the program started, so its lines are not shown. Run it "
           "again to see them.";
  if (recorded_.newerThanProgram)
    return "This file was changed after the program was built, so its lines are not shown. Build "
           "and run again to see them.";
  if (recorded_.lines.empty()) {
    if (!local_) return "Looking for the file…";
    if (local_->excerpt.lines.empty())
      return QString("The session holds no source, and today's file has no line %1.")
          .arg(frame_->line);
    return "This is today's file: the session holds no source for it, so the line may be off.";
  }
  if (local_ && !missing &&
      lineIn(local_->excerpt, frame_->line) != lineIn(recorded_, frame_->line))
    return "Shown as it was recorded. Today's file differs at this line.";
  return {};
}

void SourceView::showCode() {
  const bool hasFile = frame_ && !frame_->file.empty() && !frame_->file.starts_with('<');
  const bool missing = hasFile && local_ && local_->path.isEmpty();
  open_->setEnabled(hasFile);
  locate_->setEnabled(hasFile && missing);
  place_->setLine(frame_ ? dotted({toQt(placeText(*frame_)), toQt(frame_->function)}) : "Source");
  if (frame_) {
    const QString path =
        local_ && !missing ? local_->path : toQt(hasFile ? frame_->file : frame_->module);
    place_->setToolTip(plainTooltip(toQt(frame_->function) + '\n' + path));
  }
  caveat_->setText(caveat());
  caveat_->setVisible(!caveat_->text().isEmpty());
  locateButton_->setVisible(missing && (wantsEditor_ || recorded_.lines.empty()));
  editorButton_->setVisible(!editorFailure_.isEmpty());

  const bool showsLocal = recorded_.lines.empty() && local_ && !recorded_.newerThanProgram;
  const Excerpt& excerpt = showsLocal ? local_->excerpt : recorded_;
  code_->setVisible(!excerpt.lines.empty());
  code_->setCode(excerpt, frame_ ? frame_->line : 0, severity_,
                 frame_ && isScriptFrame(*frame_) ? Language::Python : Language::C);
}

void SourceView::openInEditor() {
  if (const std::optional<QString> command = savedEditor())
    editorFailure_ = startEditor(*command, local_->path, frame_->line);
  else
    chooseEditor(Then::Open);
}

void SourceView::chooseEditor(Then then) {
  auto* dialog = new EditorDialog(this);
  if (!editorFailure_.isEmpty()) then = Then::Open;
  // Even a cancelled dialog may have forgotten the located folders.
  connect(dialog, &QDialog::finished, this, [this, then](int result) {
    lookForFile(result == QDialog::Accepted ? then : Then::Show);
  });
  dialog->open();
}

void SourceView::locate() {
  auto* dialog = new QFileDialog(this, "Locate " + toQt(baseName(frame_->file)));
  dialog->setObjectName("locateSourceDialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this,
          [this, recorded = toQt(frame_->file),
           then = wantsEditor_ ? Then::Open : Then::Show](const QString& file) {
            rememberLocation(recorded, file);
            lookForFile(then);
          });
  dialog->open();
}

}  // namespace bufscope
