#pragma once

#include <QTextBrowser>

namespace bufscope {

/// Shows the manual's Markdown, follows its links and keeps a history of them.
class ManualView : public QTextBrowser {
 public:
  ManualView();

  /// Such as "rules.md#event-leak".
  void showPage(const QString& page);
  /// The same without its anchor.
  QString page() const;

 protected:
  void doSetSource(const QUrl& url, QTextDocument::ResourceType type) override;
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void dress();
  void fitPictures();

  QUrl url_;  ///< source() is still the last one while sourceChanged() is heard.
};

}  // namespace bufscope
