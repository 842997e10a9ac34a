#include "model/kernels/facts.h"

#include <algorithm>
#include <bit>

#include "capture/wire/encoding.h"

// A kernel and each parameter are a text of their own, to which a later version may append.
namespace bufscope {
namespace {

std::string encode(const ParameterFacts& parameter) {
  std::string out;
  appendText(out, parameter.name);
  appendText(out, parameter.type);
  appendNumber(out, parameter.kind);
  appendNumber(out, parameter.isRestrict);
  appendNumber(out, parameter.decided);
  for (const NodeId* node : KernelFacts::conditionsOf(parameter)) appendNumber(out, *node);
  appendText(out, encode(parameter.layout));
  return out;
}

bool decodeParameter(std::string_view bytes, std::size_t nodes, ParameterFacts& parameter) {
  wire::ByteReader in(bytes);
  parameter.name = readText(in);
  parameter.type = readText(in);
  readNumber(in, parameter.kind);
  readNumber(in, parameter.isRestrict);
  readNumber(in, parameter.decided);
  for (NodeId* node : KernelFacts::conditionsOf(parameter)) {
    readNumber(in, *node);
    if (*node >= nodes) return false;
  }
  parameter.layout = decodeLayout(readText(in));
  return !in.failed() && parameter.kind <= ParameterKind::Opaque;
}

}  // namespace

std::string encode(const ValueLayout& layout) {
  std::string out;
  appendNumber(out, layout.size);
  appendNumber(out, layout.members.size());
  for (const Member& member : layout.members) {
    appendText(out, member.name);
    appendNumber(out, member.kind);
    for (const std::uint32_t value : {member.bytes, member.count, member.offset})
      appendNumber(out, value);
  }
  return out;
}

ValueLayout decodeLayout(std::string_view bytes) {
  wire::ByteReader in(bytes);
  ValueLayout layout;
  readNumber(in, layout.size);
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    Member& member = layout.members.emplace_back();
    member.name = readText(in);
    readNumber(in, member.kind);
    for (std::uint32_t* value : {&member.bytes, &member.count, &member.offset})
      readNumber(in, *value);
    if (in.failed() || !std::has_single_bit(member.bytes) || member.bytes > 8 ||
        member.offset + std::uint64_t{member.bytes} * member.count > layout.size)
      return {};
  }
  return layout;
}

std::string encode(const KernelFacts& facts) {
  std::string out;
  appendText(out, facts.name);
  appendNumber(out, facts.followsPointers);
  appendNumber(out, facts.nodes.size() - (kPerhaps + 1));
  for (std::size_t i = kPerhaps + 1; i < facts.nodes.size(); ++i) {
    const Node& node = facts.nodes[i];
    appendNumber(out, node.op);
    appendNumber(out, node.bits);
    for (const std::uint64_t operand : {node.a, node.b, node.c}) appendNumber(out, operand);
  }
  appendNumber(out, facts.parameters.size());
  for (const ParameterFacts& parameter : facts.parameters) appendText(out, encode(parameter));
  return out;
}

std::optional<KernelFacts> decodeKernelFacts(std::string_view bytes) {
  wire::ByteReader in(bytes);
  KernelFacts facts;
  facts.name = readText(in);
  readNumber(in, facts.followsPointers);
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    Node node;
    readNumber(in, node.op);
    readNumber(in, node.bits);
    for (std::uint64_t* operand : {&node.a, &node.b, &node.c}) readNumber(in, *operand);
    if (node.bits == 0 || node.bits > 64 || facts.nodes.size() == kMaxNodes ||
        (node.hasOperands() && std::max({node.a, node.b, node.c}) >= facts.nodes.size()))
      return std::nullopt;
    facts.nodes.push_back(node);
  }
  for (std::uint64_t left = in.varint(); left > 0; --left)
    if (!decodeParameter(readText(in), facts.nodes.size(), facts.parameters.emplace_back()))
      return std::nullopt;
  return in.failed() ? std::nullopt : std::optional(std::move(facts));
}

std::string encode(const ProgramFacts& facts) {
  std::string out;
  appendNumber(out, facts.failure.has_value());
  appendNumber(out, facts.failure.value_or(wire::UnknownCode{}));
  appendNumber(out, facts.kernels.size());
  for (const KernelFacts& kernel : facts.kernels) appendText(out, encode(kernel));
  return out;
}

std::optional<ProgramFacts> decodeProgramFacts(std::string_view bytes) {
  wire::ByteReader in(bytes);
  ProgramFacts facts;
  const bool failed = in.varint() != 0;
  const auto why = static_cast<wire::UnknownCode>(in.varint());
  if (failed) facts.failure = why;
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    auto kernel = decodeKernelFacts(readText(in));
    if (!kernel) return std::nullopt;
    facts.kernels.push_back(std::move(*kernel));
  }
  return in.failed() ? std::nullopt : std::optional(std::move(facts));
}

}  // namespace bufscope
