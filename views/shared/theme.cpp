#include "views/shared/theme.h"

#include <QFontDatabase>
#include <cmath>

namespace bufscope {
namespace {

Ink inkOf(QRgb fill, QRgb line, QRgb text) { return {QColor(fill), QColor(line), QColor(text)}; }

QFont sized(QFont font, int pixels, QFont::Weight weight) {
  font.setPixelSize(pixels);
  font.setWeight(weight);
  return font;
}

}  // namespace

const Ink& Theme::ink(Severity severity) const {
  if (severity == Severity::Error) return error;
  return severity == Severity::Warning ? warning : note;
}

QColor Theme::kernelColour(std::optional<std::size_t> order) const {
  return order ? kernels.at(*order % kernels.size()) : muted;
}

QPalette Theme::palette() const {
  QPalette result(panel, panel);
  result.setColor(QPalette::Base, background);
  result.setColor(QPalette::AlternateBase, panel);
  result.setColor(QPalette::Button, background);
  result.setColor(QPalette::Mid, border);
  result.setColor(QPalette::Highlight, selected);
  result.setColor(QPalette::Link, accent);
  result.setColor(QPalette::PlaceholderText, muted);
  result.setColor(QPalette::ToolTipBase, background);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    result.setColor(role, text);
    result.setColor(QPalette::Disabled, role, lifetime);
  }
  return result;
}

const Theme& lightTheme() {
  static const Theme kTheme{
      .background = QColor(0xffffff),
      .panel = QColor(0xf5f6f8),
      .border = QColor(0xdcdfe6),
      .grid = QColor(0xeef0f4),
      .text = QColor(0x1f2433),
      .muted = QColor(0x62697f),
      .accent = QColor(0x0069a8),
      .selected = QColor(0xe1eef7),
      .lifetime = QColor(0x8f97aa),
      .references = QColor(0x596178),
      .driver = QColor(0x7a4fc9),
      .series = {QColor(0x0072b2), QColor(0xe69f00), QColor(0x009e73), QColor(0xcc79a7),
                 QColor(0x56b4e9), QColor(0x7a4fc9)},
      .kernels = {QColor(0x008762), QColor(0x8a6a00), QColor(0x4b55c4), QColor(0x0b7a8a),
                  QColor(0x8f4f2e), QColor(0x5c7a10)},
      .call = inkOf(0xd5dae5, 0x8f97aa, 0x363d52),
      .waitingCall = inkOf(0xeef0f5, 0xa5acbd, 0x565d73),
      .callback = inkOf(0xf7f3e6, 0x9a8c5c, 0x5c5130),
      .transferRead = inkOf(0xf7e3ee, 0xb85c90, 0x7d2f5a),
      .transferWrite = inkOf(0xb04f86, 0x963c6f, 0xffffff),
      .kernelRead = inkOf(0xdaf3ea, 0x009e73, 0x00634a),
      .kernelWrite = inkOf(0x008762, 0x006e50, 0xffffff),
      .mapRead = inkOf(0xe6f3fb, 0x2a8ccb, 0x005a8f),
      .mapWrite = inkOf(0xd3e8f7, 0x0072b2, 0x004c78),
      .strayAccess = inkOf(0xfdeedd, 0xc25e00, 0x8f4400),
      .shadowCopy = inkOf(0xece4fa, 0x7a4fc9, 0x5a35a0),
      .cache = inkOf(0xe0f1f4, 0x0b7285, 0x095c6b),
      .camera = inkOf(0xeef2dc, 0x76852f, 0x4a5518),
      .note = inkOf(0xeceef3, 0x62697f, 0x4a5166),
      .warning = inkOf(0xfcf0d4, 0xd08c00, 0x855c00),
      .error = inkOf(0xfdeae4, 0xd23a12, 0xb92f0b),
  };
  return kTheme;
}

const Theme& darkTheme() {
  static const Theme kTheme{
      .background = QColor(0x171a21),
      .panel = QColor(0x1f232c),
      .border = QColor(0x343a48),
      .grid = QColor(0x232731),
      .text = QColor(0xe6e9f0),
      .muted = QColor(0x9ba3b7),
      .accent = QColor(0x62b8ee),
      .selected = QColor(0x223a4e),
      .lifetime = QColor(0x6a7388),
      .references = QColor(0xa9b1c4),
      .driver = QColor(0xb79bf5),
      .series = {QColor(0x3d9bd8), QColor(0xe6a832), QColor(0x2fb890), QColor(0xd48ab3),
                 QColor(0x9bd4f5), QColor(0xa385e0)},
      .kernels = {QColor(0x35c79c), QColor(0xd6bd5a), QColor(0x9aa3f7), QColor(0x56c8d8),
                  QColor(0xd6a084), QColor(0xa9cc55)},
      .call = inkOf(0x3d4557, 0x768098, 0xdde1eb),
      .waitingCall = inkOf(0x262b37, 0x5b6479, 0xaab2c5),
      .callback = inkOf(0x332f22, 0x9a8c5c, 0xdcd2ae),
      .transferRead = inkOf(0x402536, 0xcc79a7, 0xf0c2db),
      .transferWrite = inkOf(0xd98ab6, 0xe9abcd, 0x2b0c1d),
      .kernelRead = inkOf(0x14352d, 0x27b58c, 0x93e3c9),
      .kernelWrite = inkOf(0x35c79c, 0x6adcba, 0x04241b),
      .mapRead = inkOf(0x172b3b, 0x4a9fd4, 0xa9d8f5),
      .mapWrite = inkOf(0x1a364d, 0x56b4e9, 0xc4e5f9),
      .strayAccess = inkOf(0x3d2a17, 0xf0974a, 0xf7bd8a),
      .shadowCopy = inkOf(0x30274a, 0xb79bf5, 0xd3c2fa),
      .cache = inkOf(0x17343a, 0x5ccfe0, 0xa5e5ee),
      .camera = inkOf(0x2c3120, 0x8f9a55, 0xcdd6a0),
      .note = inkOf(0x2a2f3b, 0x9ba3b7, 0xc3c9d8),
      .warning = inkOf(0x3a3018, 0xeeae22, 0xf3c65f),
      .error = inkOf(0x40231d, 0xf9704a, 0xff9c80),
  };
  return kTheme;
}

const Theme& themeOf(const QPalette& palette) {
  return palette.color(QPalette::Base).lightness() < 128 ? darkTheme() : lightTheme();
}

QColor blend(const QColor& back, const QColor& front, float share) {
  return QColor::fromRgbF(std::lerp(back.redF(), front.redF(), share),
                          std::lerp(back.greenF(), front.greenF(), share),
                          std::lerp(back.blueF(), front.blueF(), share));
}

QColor translucent(QColor colour, int alpha) {
  colour.setAlpha(alpha);
  return colour;
}

QFont fontFor(TextRole role) {
  switch (role) {
    case TextRole::Heading:
      return sized({}, 15, QFont::DemiBold);
    case TextRole::Strong:
      return sized({}, 13, QFont::DemiBold);
    case TextRole::Small:
      return sized({}, 11, QFont::Normal);
    case TextRole::SmallStrong:
      return sized({}, 11, QFont::DemiBold);
    case TextRole::Code: {
      QFont code = QFontDatabase::systemFont(QFontDatabase::FixedFont);
      code.setStyleHint(QFont::Monospace);
      return sized(code, 11, QFont::Normal);
    }
    case TextRole::Body:
      break;
  }
  return sized({}, 13, QFont::Normal);
}

}  // namespace bufscope
