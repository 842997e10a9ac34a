#pragma once

#include <QDialog>
#include <QHash>
#include <functional>

#include "model/session/capture_settings.h"

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QVBoxLayout;

namespace bufscope {

/// A form that sets up a run. Under its own fields come the check level and the equal command line.
/// It can be accepted only with a run that could start, and remembers that.
class RunDialog : public QDialog {
 public:
  void accept() override;

 protected:
  /// A `caution` stands above the fields.
  RunDialog(QWidget* parent, const QString& title, const QString& caution = {});

  static QString withHomeExpanded(const QString& path);
  static QPlainTextEdit* codeField(int lines);
  static QLineEdit* argumentsField();
  /// Editable, with earlier values to pick from.
  static QComboBox* historyField(const QString& name);

  /// A change of the field leads to review().
  void addRow(QString text, QWidget* field, QPushButton* button = nullptr);
  void showRow(QWidget* field, bool shown);
  QPushButton* browseButton(const QString& name, const std::function<void()>& choose);
  QPushButton* folderButton(const QString& name, QLineEdit* field);
  /// After the last addRow(). `deed` is the text of the button that accepts.
  void finishForm(const QString& deed);

  QComboBox& checkLevels() const { return *check_; }
  /// With the level, emulation and snapshots that are chosen.
  CaptureSettings withChecks(CaptureSettings capture) const;
  /// No level becomes `otherwise`.
  void setChecks(const CaptureSettings& capture, std::optional<wire::CheckLevel> otherwise);
  /// Brings the command line and the message up to date, and says whether all is well.
  bool review();

  /// An empty form is no mistake yet.
  virtual bool isBlank() const = 0;
  // Both throw with a sentence for the user.
  virtual QString commandLine() const = 0;
  virtual void verify() const = 0;
  virtual void remember() const = 0;

 private:
  static constexpr std::uint32_t kUsualSnapshots = 2;

  std::optional<wire::CheckLevel> check() const;

  QVBoxLayout* column_;
  QGridLayout* grid_;
  int rows_ = 0;
  QHash<QWidget*, QLabel*> labels_;
  QComboBox* check_;
  QCheckBox* emulated_;
  QCheckBox* keepsSnapshots_;
  std::uint32_t snapshots_ = kUsualSnapshots;
  QPlainTextEdit* commandLine_;
  QPushButton* copy_;
  QLabel* problem_;
  QPushButton* start_ = nullptr;
};

}  // namespace bufscope
