#include "model/database/span_codec.h"

#include <algorithm>

#include "capture/wire/varint.h"
#include "model/database/packed.h"

namespace bufscope {
namespace {

using Site = SpanHistory::Site;

/// The first byte, beside those of packed.h, which session format 1 has.
constexpr char kGuessed = 2;
constexpr std::uint8_t kKindMask = 0x3f;
constexpr std::uint8_t kEstimated = 0x40;
constexpr std::uint8_t kFolded = 0x80;
constexpr std::uint64_t kLatest = std::uint64_t{1} << 62;
constexpr std::size_t kStartOrder = 4;
constexpr std::size_t kEndOrder = 5;

std::size_t steadyCountOf(std::uint8_t head) { return (head & kFolded) != 0 ? 4 : 2; }

bool isSameSite(const Site& first, const Site& second) {
  return first.stack == second.stack && first.label == second.label && first.head == second.head;
}

void setTimes(Span& span, std::uint64_t start, std::uint64_t length) {
  if (span.kind > SpanKind::ErrorMark || start >= kLatest || length >= kLatest) refuseDamagedBlob();
  span.start = static_cast<Time>(start);
  span.end = static_cast<Time>(start + length);
}

std::vector<Span> decodeFormat1(std::string_view stored) {
  std::array<char, kChunkSpans*(1 + 8 * wire::kMaxVarint)> room;
  std::vector<Span> spans;
  std::array<std::uint64_t, 2> previous{};
  for (wire::ByteReader reader(unpackBlob(stored, room)); !reader.atEnd();) {
    Span& span = spans.emplace_back();
    std::uint64_t zero = 0;
    const std::uint8_t head = reader.byte();
    span.kind = static_cast<SpanKind>(head & kKindMask);
    span.estimated = (head & kEstimated) != 0;
    span.label = static_cast<LabelId>(reader.varint());
    span.stack = static_cast<StackId>(reader.varint());
    span.call = static_cast<CallId>(reader.delta(previous[0]));
    span.value = static_cast<std::int64_t>(reader.delta(zero));
    span.peak = span.kind == SpanKind::Level ? span.value : 0;
    if ((head & kFolded) != 0) {
      span.count = reader.varint();
      span.peak = static_cast<std::int64_t>(reader.varint());
    }
    const std::uint64_t start = reader.delta(previous[1]);
    setTimes(span, start, reader.varint());
    if (reader.failed() || spans.size() > kChunkSpans) refuseDamagedBlob();
  }
  return spans;
}

Site& takeSite(BitReader& bits, SpanHistory& history, bool isGuessed) {
  std::vector<Site>& sites = history.sites;
  std::size_t index = sites.empty() ? 0 : sites[history.site].next;
  if (!isGuessed) index = bits.take(std::bit_width(sites.size()));
  if (index > sites.size() || (isGuessed && sites.empty())) refuseDamagedBlob();
  if (index == sites.size()) {
    Site& site = sites.emplace_back();
    std::int8_t order = 0;
    site.head = static_cast<std::uint8_t>(bits.take(8));
    site.label = static_cast<LabelId>(bits.takeNumber(order));
    site.stack = static_cast<StackId>(bits.takeNumber(order));
  }
  sites[history.site].next = static_cast<std::uint8_t>(index);
  history.site = static_cast<std::uint8_t>(index);
  return sites[index];
}

Span takeSpan(BitReader& bits, SpanHistory& history) {
  const bool isAsGuessed = bits.take(1) == 0;
  Site& site = takeSite(bits, history, isAsGuessed || bits.take(1) == 0);
  for (std::size_t i = 0; !isAsGuessed && i < steadyCountOf(site.head); ++i)
    if (bits.take(1) != 0) site.steady[i] += bits.takeNumber(site.orders[i]);

  Span span{.kind = static_cast<SpanKind>(site.head & kKindMask),
            .estimated = (site.head & kEstimated) != 0,
            .label = site.label,
            .stack = site.stack,
            .call = static_cast<CallId>(history.call += site.steady[0])};
  const bool isLevel = span.kind == SpanKind::Level;
  const std::uint64_t value = isLevel ? history.level += site.steady[1] : site.steady[1];
  span.value = static_cast<std::int64_t>(value);
  span.peak = static_cast<std::int64_t>((isLevel ? value : 0) + site.steady[3]);
  if ((site.head & kFolded) != 0) span.count = site.steady[2];
  history.start =
      (span.estimated ? history.start : history.end) + bits.takeNumber(site.orders[kStartOrder]);
  history.end =
      (span.estimated ? history.end : history.start) + bits.takeNumber(site.orders[kEndOrder]);
  setTimes(span, history.start, history.end - history.start);
  return span;
}

}  // namespace

std::size_t SpanEncoder::addSite(const Site& wanted) {
  std::vector<Site>& sites = history_.sites;
  const std::size_t index =
      std::ranges::find_if(sites, [&](const Site& each) { return isSameSite(each, wanted); }) -
      sites.begin();
  bits_.put(index, std::bit_width(sites.size()));
  if (index == sites.size()) {
    sites.push_back(wanted);
    std::int8_t order = 0;
    bits_.put(wanted.head, 8);
    bits_.putNumber(number(wanted.label), order);
    bits_.putNumber(number(wanted.stack), order);
  }
  return sites[history_.site].next = static_cast<std::uint8_t>(index);
}

void SpanEncoder::add(const Span& span) {
  SpanHistory& last = history_;
  const bool isLevel = span.kind == SpanKind::Level;
  const bool isFolded = span.count > 1;
  const auto head = static_cast<std::uint8_t>(
      number(span.kind) | (span.estimated ? kEstimated : 0) | (isFolded ? kFolded : 0));
  const auto value = static_cast<std::uint64_t>(span.value);
  const std::array<std::uint64_t, 4> steady{
      number(span.call) - std::exchange(last.call, number(span.call)),
      isLevel ? value - std::exchange(last.level, value) : value, isFolded ? span.count : 0,
      isFolded ? static_cast<std::uint64_t>(span.peak) - (isLevel ? value : 0) : 0};

  const Site wanted{span.label, span.stack, head};
  std::size_t index = size_++ > 0 ? last.sites[last.site].next : 0;
  const bool isSiteGuessed = size_ > 1 && isSameSite(last.sites[index], wanted);
  if (isSiteGuessed && std::ranges::equal(last.sites[index].steady, steady, std::equal_to<>())) {
    bits_.put(0, 1);
  } else {
    bits_.put(isSiteGuessed ? 0b01 : 0b11, 2);
    if (!isSiteGuessed) index = addSite(wanted);
    Site& site = last.sites[index];
    for (std::size_t i = 0; i < steadyCountOf(head); ++i) {
      const auto change = static_cast<std::int64_t>(steady[i] - site.steady[i]);
      bits_.put(change != 0 ? 1 : 0, 1);
      if (change != 0) bits_.putNumber(change, site.orders[i]);
    }
    site.steady = steady;
  }
  last.site = static_cast<std::uint8_t>(index);

  // Estimated commands overlap, and those that one wait has found complete end together.
  const auto start = static_cast<std::uint64_t>(span.start);
  const auto end = static_cast<std::uint64_t>(std::max(span.start, span.end));
  auto& orders = last.sites[index].orders;
  bits_.putNumber(static_cast<std::int64_t>(start - (span.estimated ? last.start : last.end)),
                  orders[kStartOrder]);
  bits_.putNumber(static_cast<std::int64_t>(end - (span.estimated ? last.end : start)),
                  orders[kEndOrder]);
  last.start = start;
  last.end = end;
}

std::string SpanEncoder::stored() const {
  std::array<char, 1 + wire::kMaxVarint> head{kGuessed};
  std::string bytes(head.data(), wire::putVarint(&head[1], size_));
  bits_.appendTo(bytes);
  return bytes;
}

std::vector<Span> decodeChunk(std::string_view stored) {
  if (!stored.starts_with(kGuessed)) return decodeFormat1(stored);
  wire::ByteReader reader(stored.substr(1));
  const std::uint64_t count = reader.varint();
  if (reader.failed() || count > kChunkSpans) refuseDamagedBlob();
  BitReader bits(reader.rest());
  SpanHistory history;
  std::vector<Span> spans;
  spans.reserve(count);
  while (spans.size() < count) spans.push_back(takeSpan(bits, history));
  if (bits.failed()) refuseDamagedBlob();
  return spans;
}

}  // namespace bufscope
