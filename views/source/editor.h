#pragma once

#include <QStringList>
#include <optional>
#include <vector>

// An editor is a command with {file} and {line} in it. No shell ever sees it.
namespace bufscope {

struct EditorPreset {
  QString name;
  QString command;  ///< Empty for the desktop's own opener.
};

/// Those on the PATH, and last the desktop's opener.
std::vector<EditorPreset> editorPresets();

/// Nothing until the user has chosen.
std::optional<QString> savedEditor();
void saveEditor(const QString& command);

/// Why the command cannot be used, or empty.
QString editorProblem(const QString& command);
/// `path` comes from findSource(). Returns what went wrong, or nothing.
QString startEditor(const QString& command, const QString& path, int line);

}  // namespace bufscope
