#pragma once

#include <QDialog>
#include <functional>

#include "views/shared/overview.h"

class QButtonGroup;
class QLabel;
class QLineEdit;

namespace bufscope {

/// The ways to suppress one finding, the narrowest first.
struct SuppressOffer {
  struct Scope {
    QString words;
    std::string entry;
    std::size_t covered = 0;  ///< Of the findings that are not suppressed yet.
  };

  QString title;
  QString file;  ///< A suggestion.
  std::vector<Scope> scopes;
};

/// For the worker. Throws Error if no entry could name the finding's rule.
SuppressOffer offerFor(Session& session, const Overview& overview, const Finding& finding);

/// Lets the user choose an entry, its reason and its file. Its owner writes it, and then closes it.
class SuppressDialog : public QDialog {
 public:
  using Confirm = std::function<void(const QString& file, const std::string& line)>;

  SuppressDialog(SuppressOffer offer, const Confirm& confirm, QWidget* parent);

  /// The user may then try again.
  void showProblem(const QString& problem);

 private:
  std::string line() const;
  QString file() const;
  void preview();
  void browse();

  SuppressOffer offer_;
  QButtonGroup* scope_;
  QLineEdit* reason_;
  QLineEdit* file_;
  QLabel* entry_;
  QLabel* reach_;
  QLabel* problem_;
  QPushButton* confirm_ = nullptr;
};

}  // namespace bufscope
