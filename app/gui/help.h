#pragma once

class QMenuBar;
class QWidget;

namespace bufscope {

/// Lists the keys that the menus have, and what the mouse does on the timeline.
void showShortcuts(QWidget* parent, const QMenuBar& menus);
void showAbout(QWidget* parent);

}  // namespace bufscope
