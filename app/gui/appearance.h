#pragma once

#include <cstdint>

class QIcon;

namespace bufscope {

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

/// Sets the application's style and font. Call it once, before any widget is made.
void setUpAppearance();

/// The user's last choice.
ThemeChoice savedTheme();
void saveTheme(ThemeChoice choice);
void applyTheme(ThemeChoice choice);

QIcon applicationIcon();

}  // namespace bufscope
