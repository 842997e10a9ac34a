#include "app/gui/launch/connection.h"

#include <QFileInfo>
#include <QSettings>
#include <algorithm>

#include "app/gui/launch/shell_words.h"
#include "capture/link/address.h"
#include "capture/link/token.h"
#include "model/data/error.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr const char* kBoardsKey = "boards";
constexpr qsizetype kBoardsKept = 12;

/// Over TCP the level is always named, since the board may have been given another.
CaptureSettings captureSettingsOf(const Connection& connection) {
  const CaptureSettings capture = simplified(connection.launch.capture);
  return connection.overSsh ? capture : capture.checksOnly();
}

void checkServedBoard(const Connection& connection) {
  try {
    link::parseAddress(connection.board.toStdString());
    if (!connection.token.isEmpty()) {
      link::cleanToken(connection.token.toStdString(), "the field");
      return;
    }
    if (!link::findToken(connection.tokenFile.toStdString()).empty()) return;
  } catch (const std::runtime_error& error) {
    throw Error(asSentence(QString::fromUtf8(error.what())).toStdString());
  }
  throw Error("Enter the token that bufscope-target serve printed on the board.");
}

}  // namespace

Connection Connection::of(const RecordOptions& options) {
  const RemoteOptions& remote = options.remote;
  Connection connection{.overSsh = !remote.ssh.empty(),
                        .board = toQt(remote.name()),
                        .token = toQt(remote.token),
                        .tokenFile = toQt(remote.tokenFile),
                        .launch = Launch::of(options)};
  if (!options.symbols.sysroots.empty()) connection.sysroot = toQt(options.symbols.sysroots[0]);
  return connection;
}

void checkConnection(const Connection& connection) {
  if (connection.board.isEmpty()) throw Error("Name the board.");
  if (!connection.sysroot.isEmpty() && !QFileInfo(connection.sysroot).isDir())
    throw Error("There is no folder " + connection.sysroot.toStdString() + " on this machine.");
  if (!connection.overSsh) return checkServedBoard(connection);
  if (connection.board.startsWith('-') || connection.board.contains(' '))
    throw Error("Give ssh only a destination, such as pi@board. Options go in ~/.ssh/config.");
  if (connection.launch.program.isEmpty()) throw Error("Name the program on the board.");
}

RecordOptions recordOptionsOf(const Connection& connection) {
  RecordOptions options{.capture = captureSettingsOf(connection)};
  if (!connection.sysroot.isEmpty())
    options.symbols.sysroots = {QFileInfo(connection.sysroot).canonicalFilePath().toStdString()};
  if (!connection.overSsh) {
    options.remote = {.connect = connection.board.toStdString(),
                      .token = connection.token.toStdString(),
                      .tokenFile = connection.tokenFile.toStdString()};
    return options;
  }
  const Launch& launch = connection.launch;
  options.remote.ssh = connection.board.toStdString();
  options.directory = launch.directory.toStdString();
  for (const QString& word : QStringList{launch.program} + launch.arguments)
    options.command.push_back(word.toStdString());
  return options;
}

QString commandLineOf(const Connection& connection) {
  QStringList words{"bufscope", "run", connection.overSsh ? "--ssh" : "--connect",
                    connection.board};
  const bool hasTokenFile = connection.token.isEmpty() && !connection.tokenFile.isEmpty();
  if (!connection.overSsh && hasTokenFile)
    words += QStringList{"--token-file", connection.tokenFile};
  words += argumentsOf(captureSettingsOf(connection));
  if (!connection.sysroot.isEmpty()) words += QStringList{"--sysroot", connection.sysroot};
  if (!connection.overSsh)
    return (connection.token.isEmpty() ? "" : link::kTokenVariable + QString("=… ")) +
           joinWords(words);
  const Launch& launch = connection.launch;
  if (!launch.directory.isEmpty()) words += QStringList{"--directory", launch.directory};
  if (!launch.program.isEmpty()) words += QStringList{"--", launch.program} + launch.arguments;
  return joinWords(words);
}

QList<Connection> connectionHistory() {
  QList<Connection> history;
  QSettings settings;
  const int count = std::min<int>(settings.beginReadArray(kBoardsKey), kBoardsKept);
  for (int i = 0; i < count; ++i) {
    settings.setArrayIndex(i);
    history << Connection{.overSsh = settings.value("ssh").toBool(),
                          .board = settings.value("board").toString(),
                          .sysroot = settings.value("sysroot").toString(),
                          .launch = readLaunch(settings)};
  }
  return history;
}

void rememberConnection(const Connection& connection) {
  QList<Connection> history = connectionHistory();
  history.removeIf([&connection](const Connection& old) {
    return old.board == connection.board && old.overSsh == connection.overSsh;
  });
  history.prepend(connection);
  QSettings settings;
  settings.beginWriteArray(kBoardsKey);
  for (int i = 0; i < std::min(history.size(), kBoardsKept); ++i) {
    const Connection& entry = history.at(i);
    settings.setArrayIndex(i);
    settings.setValue("ssh", entry.overSsh);
    settings.setValue("board", entry.board);
    settings.setValue("sysroot", entry.sysroot);
    writeLaunch(settings, entry.launch);
  }
  settings.endArray();
}

}  // namespace bufscope
