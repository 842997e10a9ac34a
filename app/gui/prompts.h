#pragma once

#include <QMessageBox>

// The small modal dialogs. A file's name is empty if the user cancelled.
namespace bufscope {

struct FileKind {
  const char* name;
  const char* suffix;
};

inline constexpr FileKind kSessionKind{"Sessions", "bufscope"};

QString chooseSession(QWidget* parent, const QString& title);
/// `stem` is the name to suggest, without its suffix.
QString chooseDestination(QWidget* parent, const QString& title, const QString& stem,
                          FileKind kind);

/// True if the user pressed the button with the text `deed`.
bool confirm(QWidget* parent, const QString& question, const QString& deed);
enum class Leaving : std::uint8_t { Cancel, Stop, Detach };
Leaving askAboutRunning(QWidget* parent, bool offersDetach);
/// Save, Discard or Cancel.
QMessageBox::StandardButton askAboutUnsaved(QWidget* parent, const QString& program);
void warn(QWidget* parent, const QString& message);

}  // namespace bufscope
