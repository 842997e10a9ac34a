#include "views/source/editor.h"

#include <QDesktopServices>
#include <QFileInfo>
#include <QMimeDatabase>
#include <QProcess>
#include <QSettings>
#include <QStandardPaths>
#include <QUrl>
#include <algorithm>

namespace bufscope {
namespace {

constexpr const char* kEditorSetting = "source/editor";

bool isOnPath(const QString& program) { return !QStandardPaths::findExecutable(program).isEmpty(); }

/// An opener runs scripts and launchers, and goes by a file's name or by its contents.
bool isPlainSource(const QFileInfo& file) {
  static const QStringList kSuffixes{"c", "cc", "cl",  "cpp", "cu",  "cxx",
                                     "h", "hh", "hpp", "hxx", "inl", "rs"};
  static const QStringList kTypes{"text/plain",    "text/x-csrc",   "text/x-chdr",
                                  "text/x-c++src", "text/x-c++hdr", "text/x-objcsrc"};
  return kSuffixes.contains(file.suffix().toLower()) && !file.isExecutable() &&
         kTypes.contains(QMimeDatabase().mimeTypeForFile(file, QMimeDatabase::MatchContent).name());
}

}  // namespace

std::vector<EditorPreset> editorPresets() {
  std::vector<EditorPreset> presets{{"Visual Studio Code", "code --goto {file}:{line}"},
                                    {"VSCodium", "codium --goto {file}:{line}"},
                                    {"CLion", "clion --line {line} {file}"},
                                    {"Qt Creator", "qtcreator -client {file}:{line}"},
                                    {"Sublime Text", "subl {file}:{line}"},
                                    {"Zed", "zed {file}:{line}"},
                                    {"Kate", "kate --line {line} {file}"},
                                    {"GVim", "gvim +{line} {file}"},
                                    {"Emacs", "emacs +{line} {file}"},
                                    {"Geany", "geany +{line} {file}"},
                                    {"gedit", "gedit +{line} {file}"},
                                    {"GNOME Text Editor", "gnome-text-editor +{line} {file}"}};
  if (isOnPath("vim")) presets.push_back({"Vim in xterm", "xterm -e vim +{line} {file}"});
  std::erase_if(
      presets, [](const EditorPreset& each) { return !isOnPath(each.command.section(' ', 0, 0)); });
  presets.push_back({"The desktop's default (cannot go to a line)", {}});
  return presets;
}

std::optional<QString> savedEditor() {
  const QVariant saved = QSettings().value(kEditorSetting);
  return saved.isValid() ? std::optional(saved.toString()) : std::nullopt;
}

void saveEditor(const QString& command) { QSettings().setValue(kEditorSetting, command.trimmed()); }

QString editorProblem(const QString& command) {
  const QStringList words = QProcess::splitCommand(command);
  if (words.isEmpty()) return {};
  if (words.front().contains("{file}")) return "The command must begin with the editor's program.";
  if (!isOnPath(words.front())) return "There is no program '" + words.front() + "' on the PATH.";
  const QStringList withFile = words.filter("{file}");
  if (withFile.isEmpty()) return "Put {file} where the editor takes the file's path.";
  // Such as sh -c "vi {file}", where a file's name could hold commands.
  const bool inScript = std::any_of(withFile.begin(), withFile.end(),
                                    [](const QString& word) { return word.contains(' '); });
  return inScript ? "{file} must be an argument of its own, not a part of a quoted command." : "";
}

QString startEditor(const QString& command, const QString& path, int line) {
  // An absolute path cannot be taken for an option.
  const QFileInfo file(path);
  if (!path.startsWith('/') || !file.isFile()) return path + " is not a regular file.";
  if (QString problem = editorProblem(command); !problem.isEmpty()) return problem;

  QStringList words = QProcess::splitCommand(command);
  if (words.isEmpty()) {
    if (!isPlainSource(file))
      return "The desktop might run " + file.fileName() +
             " instead of showing it. Choose an editor.";
    return QDesktopServices::openUrl(QUrl::fromLocalFile(path))
               ? ""
               : "The desktop has nothing to open " + file.fileName() + " with. Choose an editor.";
  }
  QProcess editor;
  editor.setProgram(words.takeFirst());
  // The path goes in last, so that nothing in it is replaced.
  words.replaceInStrings("{line}", QString::number(std::max(line, 1)));
  words.replaceInStrings("{file}", path);
  editor.setArguments(words);
  editor.setStandardInputFile(QProcess::nullDevice());
  return editor.startDetached() ? "" : "'" + editor.program() + "' could not be started.";
}

}  // namespace bufscope
