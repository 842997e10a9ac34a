#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

#include <array>
#include <optional>

#include "model/data/finding.h"

namespace bufscope {

/// The colours of one kind of mark.
struct Ink {
  QColor fill;
  QColor line;
  QColor text;  ///< Readable on `fill`.
};

/// Colours by meaning, built on the Okabe-Ito set: blue is the host's, green the device's.
struct Theme {
  QColor background;
  QColor panel;
  QColor border;
  QColor grid;
  QColor text;
  QColor muted;
  QColor accent;
  QColor selected;  ///< Behind a selected row or lane.
  QColor lifetime;
  QColor references;
  QColor driver;  ///< What the driver holds, as opposed to the program.
  /// For things that have no meaning of their own but must be told apart.
  std::array<QColor, 6> series;
  /// One for each kernel, none of them near the colour of a map, a transfer or a finding.
  std::array<QColor, 6> kernels;

  Ink call;
  Ink waitingCall;
  Ink callback;
  Ink transferRead;
  Ink transferWrite;
  Ink kernelRead;
  Ink kernelWrite;
  Ink mapRead;
  Ink mapWrite;
  Ink strayAccess;  ///< The host's, outside a map.
  Ink shadowCopy;
  Ink cache;
  Ink camera;
  Ink note;
  Ink warning;
  Ink error;

  const Ink& ink(Severity severity) const;
  /// By Overview::kernelOrder. Without that, grey for any kernel.
  QColor kernelColour(std::optional<std::size_t> order) const;
  QPalette palette() const;
};

const Theme& lightTheme();
const Theme& darkTheme();
/// The theme that is as light or dark as the palette.
const Theme& themeOf(const QPalette& palette);

/// `share` of the way from `back` to `front`.
QColor blend(const QColor& back, const QColor& front, float share);
QColor translucent(QColor colour, int alpha);

enum class TextRole : std::uint8_t { Heading, Body, Strong, Small, SmallStrong, Code };
QFont fontFor(TextRole role);

}  // namespace bufscope
