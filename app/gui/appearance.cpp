#include "app/gui/appearance.h"

#include <QApplication>
#include <QFontDatabase>
#include <QIcon>
#include <QSettings>

#include "views/shared/theme.h"

namespace bufscope {
namespace {

constexpr const char* kThemeKey = "theme";

QStringList themeNames() { return {"system", "light", "dark"}; }

/// The first call comes before any palette of ours is set.
const Theme& systemTheme() {
  static const Theme* const theme = &themeOf(QApplication::palette());
  return *theme;
}

/// Flattens Fusion's frames and gradients, which would compete with the timeline.
QString styleSheetFor(const Theme& theme) {
  QString sheet = R"(
    #topBar { border-bottom: 1px solid @border; }
    #taskBar { border-top: 1px solid @border; }
    #taskBar QPushButton, #card QPushButton { padding: 4px 12px; }
    #card { background: @panel; border: 1px solid @border; border-radius: 6px; }
    #caution { background: @cautionFill; color: @cautionText; border-radius: 4px; padding: 8px 10px; }
    #linkBanner { background: @cautionFill; color: @cautionText; padding: 8px 9px; }
    #problem { color: @problem; }
    QMenuBar { background: transparent; border: 0; }
    QMenuBar::item { padding: 6px 10px; background: transparent; border-radius: 4px; }
    QMenuBar::item:selected { background: @selected; }
    QToolBar { background: transparent; border: 0; padding: 0 8px; spacing: 6px; }
    QToolBar::separator { background: transparent; width: 6px; }
    QToolBar QToolButton, QPushButton { background: @background; border: 1px solid @border; border-radius: 4px; padding: 3px 6px; outline: 0; }
    QPushButton { padding: 6px 16px; }
    QToolBar QToolButton:hover, QPushButton:hover { border-color: @accent; }
    QToolBar QToolButton:focus, QPushButton:focus { border-color: @accent; background: @selected; }
    QToolBar QToolButton:checked, QToolBar QToolButton:pressed, QPushButton:pressed { background: @selected; }
    #contents QPushButton { padding: 3px 10px; }
    #contents QPushButton:checked { background: @selected; border-color: @accent; }
    #contents QPushButton::menu-indicator { width: 0; }
    QDialog QPushButton:default { background: @accent; border-color: @accent; color: @background; }
    QDialog QPushButton:default:focus { border-color: @text; }
    QToolBar QToolButton:disabled, QPushButton:disabled, QDialog QPushButton:default:disabled { background: @panel; border-color: @border; color: @lifetime; }
    QLineEdit, QDialog QPlainTextEdit, #notice QPlainTextEdit { background: @background; border: 1px solid @border; border-radius: 4px; padding: 3px 4px; }
    QDialog QPlainTextEdit[readOnly="true"], #notice QPlainTextEdit { background: @panel; }
    QLineEdit:focus, QDialog QPlainTextEdit:focus, #notice QPlainTextEdit:focus { border-color: @accent; }
    #topBar QLineEdit { padding: 4px 6px; }
    QCheckBox::indicator:unchecked, QRadioButton::indicator { width: 12px; height: 12px; background: @background; border: 1px solid @lifetime; border-radius: 2px; }
    QRadioButton::indicator { border-radius: 7px; }
    QRadioButton::indicator:checked { width: 6px; height: 6px; border: 4px solid @accent; }
    QProgressBar { background: @border; border: 0; border-radius: 3px; min-height: 6px; max-height: 6px; }
    QProgressBar::chunk { background: @accent; border-radius: 3px; }
    QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
    QSplitter::handle { background: @border; }
    QTabBar { qproperty-drawBase: 0; }
    QTabBar::tab { border: 0; border-bottom: 2px solid transparent; margin-left: 12px; padding: 6px 2px; color: @muted; }
    QTabBar::tab:selected { border-color: @accent; color: @text; }
    QHeaderView::section { background: @background; color: @muted; border: 0; border-bottom: 1px solid @border; padding: 4px 0 4px 12px; font-size: 11px; font-weight: 600; }
    QHeaderView::section:last { padding-right: 10px; }
    QTextEdit { background: @background; border: 1px solid @border; border-radius: 4px; }
    #manual { border: 0; border-left: 1px solid @border; border-radius: 0;
      selection-background-color: @accent; selection-color: @background; }
    #manualPages { background: transparent; border: 0; outline: 0; }
    #manualPages::item { padding: 3px 4px; border-radius: 4px; }
    #manualPages::item:selected { background: @selected; color: @text; }
    QScrollBar { background: @panel; border: 0; }
    QScrollBar:vertical { width: 10px; }
    QScrollBar:horizontal { height: 10px; }
    QScrollBar::handle { background: @lifetime; border-radius: 3px; margin: 2px; }
    QScrollBar::handle:vertical { min-height: 28px; }
    QScrollBar::handle:horizontal { min-width: 28px; }
    QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
    QScrollBar::add-page, QScrollBar::sub-page { background: none; }
    QToolTip { background: @background; color: @text; border: 1px solid @lifetime; padding: 4px; }
  )";
  return sheet.replace("@background", theme.background.name())
      .replace("@cautionFill", theme.warning.fill.name())
      .replace("@cautionText", theme.warning.text.name())
      .replace("@problem", theme.error.text.name())
      .replace("@panel", theme.panel.name())
      .replace("@border", theme.border.name())
      .replace("@text", theme.text.name())
      .replace("@muted", theme.muted.name())
      .replace("@accent", theme.accent.name())
      .replace("@selected", theme.selected.name())
      .replace("@lifetime", theme.lifetime.name());
}

}  // namespace

void setUpAppearance() {
  systemTheme();
  QApplication::setStyle("Fusion");
  QFont font = fontFor(TextRole::Body);
  if (QFontDatabase::hasFamily("Inter")) font.setFamilies({"Inter"});
  // Colour fringes would show in exported pictures and on tinted bars.
  // With shaping, Inter would draw the x of 0x1f or 320x240 as a multiplication sign.
  font.setStyleStrategy(
      static_cast<QFont::StyleStrategy>(QFont::NoSubpixelAntialias | QFont::PreferNoShaping));
  QApplication::setFont(font);
}

ThemeChoice savedTheme() {
  const qsizetype index = themeNames().indexOf(QSettings().value(kThemeKey).toString());
  return index < 0 ? ThemeChoice::System : static_cast<ThemeChoice>(index);
}

void saveTheme(ThemeChoice choice) {
  QSettings().setValue(kThemeKey, themeNames().at(number(choice)));
}

void applyTheme(ThemeChoice choice) {
  const Theme& chosen = choice == ThemeChoice::Dark ? darkTheme() : lightTheme();
  const Theme& theme = choice == ThemeChoice::System ? systemTheme() : chosen;
  // Widgets under a style sheet keep the palette that they had when it was set.
  qApp->setStyleSheet({});
  QApplication::setPalette(theme.palette());
  // Fusion outlines a spin box with a darker window colour, which a dark background would hide.
  QPalette outlined = theme.palette();
  if (&theme == &darkTheme()) outlined.setColor(QPalette::Window, theme.lifetime);
  QApplication::setPalette(outlined, "QSpinBox");
  qApp->setStyleSheet(styleSheetFor(theme));
}

QIcon applicationIcon() { return QIcon(":/icons/bufscope.png"); }

}  // namespace bufscope
