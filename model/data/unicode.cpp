#include "model/data/unicode.h"

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

namespace bufscope {
namespace {

constexpr const char* kUtf8 = "UTF-8";

std::optional<std::string> transcode(std::string_view bytes, const char* from, const char* to) {
  if (bytes.empty()) return "";
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer source(ucnv_open(from, &status));
  const icu::LocalUConverterPointer target(ucnv_open(to, &status));
  // ICU would substitute for what is malformed.
  ucnv_setToUCallBack(source.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  std::string text(2 * bytes.size(), '\0');
  const char* in = bytes.data();
  char* out = text.data();
  ucnv_convertEx(target.getAlias(), source.getAlias(), &out, out + text.size(), &in,
                 in + bytes.size(), nullptr, nullptr, nullptr, nullptr, 1, 1, &status);
  if (U_FAILURE(status) != 0) return std::nullopt;
  text.resize(out - text.data());
  return text;
}

}  // namespace

std::size_t utf8CharacterLength(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t length = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, length, text.size(), character);
  return character < 0 ? 0 : length;
}

TextEncoding::TextEncoding(std::string_view bytes) {
  constexpr std::size_t kLongestMark = 5;
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t length = 0;
  const std::string start(bytes.substr(0, kLongestMark));
  const char* name = ucnv_detectUnicodeSignature(
      start.data(), static_cast<std::int32_t>(start.size()), &length, &status);
  if (name == nullptr) return;
  if (std::string_view(name).starts_with("UTF-16")) utf16_ = name;
  if (utf16_ != nullptr || std::string_view(name) == kUtf8) markLength_ = length;
}

std::optional<std::string> TextEncoding::toUtf8(std::string_view bytes) const {
  return utf16_ != nullptr ? transcode(bytes, utf16_, kUtf8) : std::string(bytes);
}

std::optional<std::string> TextEncoding::fromUtf8(std::string_view text) const {
  return utf16_ != nullptr ? transcode(text, kUtf8, utf16_) : std::string(text);
}

}  // namespace bufscope
