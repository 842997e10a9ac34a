#include "app/gui/prompts.h"

#include <QFileDialog>
#include <QFileInfo>
#include <QPushButton>

#include "app/gui/recent_files.h"

namespace bufscope {
namespace {

class PlainBox : public QMessageBox {
 public:
  PlainBox(QWidget* parent, const QString& text, StandardButtons buttons)
      : QMessageBox(NoIcon, "bufscope", text, buttons, parent) {
    setTextFormat(Qt::PlainText);
  }
};

QString filterOf(FileKind kind) {
  return QString("%1 (*.%2);;All files (*)").arg(kind.name, kind.suffix);
}

}  // namespace

QString chooseSession(QWidget* parent, const QString& title) {
  return QFileDialog::getOpenFileName(parent, title, QFileInfo(recentFiles().value(0)).path(),
                                      filterOf(kSessionKind));
}

QString chooseDestination(QWidget* parent, const QString& title, const QString& stem,
                          FileKind kind) {
  QFileDialog dialog(parent, title, {}, filterOf(kind));
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(kind.suffix);
  dialog.selectFile(stem + '.' + kind.suffix);
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool confirm(QWidget* parent, const QString& question, const QString& deed) {
  PlainBox box(parent, question, QMessageBox::Yes | QMessageBox::Cancel);
  box.button(QMessageBox::Yes)->setText(deed);
  return box.exec() == QMessageBox::Yes;
}

Leaving askAboutRunning(QWidget* parent, bool offersDetach) {
  PlainBox box(parent, "The program is still running. Stop it?",
               QMessageBox::Yes | QMessageBox::Cancel);
  box.button(QMessageBox::Yes)->setText("&Stop");
  if (offersDetach) box.addButton(QMessageBox::No)->setText("&Detach and Leave It Running");
  const int answer = box.exec();
  return answer == QMessageBox::Yes  ? Leaving::Stop
         : answer == QMessageBox::No ? Leaving::Detach
                                     : Leaving::Cancel;
}

QMessageBox::StandardButton askAboutUnsaved(QWidget* parent, const QString& program) {
  PlainBox box(parent, "The capture of " + program + " is not saved. Save it?",
               QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
  box.button(QMessageBox::Save)->setText("&Save…");
  box.button(QMessageBox::Discard)->setText("&Discard");
  box.setDefaultButton(QMessageBox::Save);
  return static_cast<QMessageBox::StandardButton>(box.exec());
}

void warn(QWidget* parent, const QString& message) {
  PlainBox box(parent, message, QMessageBox::Ok);
  box.setIcon(QMessageBox::Warning);
  box.exec();
}

}  // namespace bufscope
