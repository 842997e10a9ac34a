#include "views/shared/suppression_source.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>
#include <QSettings>

#include "model/data/error.h"
#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/suppress/suppression_file.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

/// The same however the program was reached, and whatever its arguments. Empty if not yet known.
QString programOf(const Summary& run) {
  if (run.argv.empty()) return {};
  const auto located = [&run](const std::string& path) {
    return QDir::cleanPath(QDir(toQt(run.directory)).filePath(toQt(path)));
  };
  const std::string& first = run.argv.front();
  QStringList parts{first.find('/') == std::string::npos ? toQt(first) : located(first)};
  // Or one script's suppressions would hide the mistakes of every other.
  const std::size_t program = programPosition(run.argv);
  if (program != 0) parts << located(run.argv[program]);
  // Such as `sh -c`, after which the code itself tells programs apart.
  const auto code = std::find(run.argv.begin() + program, run.argv.end(), "-c");
  if (isLauncher(run.argv[program]) && run.argv.end() - code > 1) parts << located(code[1]);
  return parts.join('\n');
}

QString settingOf(const QString& program) {
  const QByteArray hash = QCryptographicHash::hash(program.toUtf8(), QCryptographicHash::Sha1);
  return "suppressions/" + QString::fromLatin1(hash.toHex());
}

QStringList rememberedFor(const QString& program) {
  return program.isEmpty() ? QStringList() : QSettings().value(settingOf(program)).toStringList();
}

void rememberFor(const QString& program, const QStringList& files) {
  if (files.isEmpty())
    QSettings().remove(settingOf(program));
  else
    QSettings().setValue(settingOf(program), files);
}

void readInto(Suppressions& all, const QString& file) {
  // A pipe could be read only once, and might never end.
  if (const QFileInfo info(file); info.exists() && !info.isFile()) {
    all.problems << file + " is not a regular file";
    return;
  }
  try {
    for (Suppression& entry : readSuppressions(file.toStdString()))
      all.entries.push_back(std::move(entry));
  } catch (const Error& error) {
    all.problems << toQt(error.what());
  }
}

}  // namespace

void SuppressionSource::give(const QStringList& files) {
  given_.clear();
  for (const QString& file : files) given_ << QFileInfo(file).absoluteFilePath();
  forgetContents();
}

void SuppressionSource::use(const Summary& run, const QString& file) {
  const QString program = programOf(run);
  // With no program to remember it for, it lasts as long as the window.
  QStringList files = program.isEmpty() ? given_ : rememberedFor(program);
  files << QFileInfo(file).absoluteFilePath();
  files.removeDuplicates();
  if (program.isEmpty())
    given_ = files;
  else
    rememberFor(program, files);
  forgetContents();
}

void SuppressionSource::drop(const Summary& run, const QString& file) {
  given_.removeAll(file);
  const QString program = programOf(run);
  QStringList files = rememberedFor(program);
  if (files.removeAll(file) > 0) rememberFor(program, files);
  forgetContents();
}

const Suppressions& SuppressionSource::of(const Summary& run) {
  const QString program = programOf(run);
  if (program_ == program) return read_;
  program_ = program;
  read_ = {.files = given_ + rememberedFor(program)};
  read_.files.removeDuplicates();
  for (const QString& file : read_.files) readInto(read_, file);
  return read_;
}

}  // namespace bufscope
