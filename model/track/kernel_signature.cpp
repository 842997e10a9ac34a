#include "model/track/kernel_signature.h"

namespace bufscope {

using wire::ArgumentUse;
using wire::Field;

void KernelCatalog::addFacts(const wire::Record& record) {
  const std::uint64_t id = record.get(Field::Id);
  if (id > kMostKernelFacts) return;
  auto facts = decodeKernelFacts(record.text);
  facts_[id] = facts ? std::make_shared<const KernelFacts>(std::move(*facts)) : nullptr;
}

LocalPtr<const KernelSignature> KernelCatalog::signatureOf(const wire::Record& kernel) const {
  auto signature = makeLocal<KernelSignature>();
  auto& parameters = signature->parameters;
  kernel.forEach(Field::ArgumentUse, [&](std::uint64_t use) {
    parameters.push_back({.use = static_cast<ArgumentUse>(use)});
  });
  const auto texts = kernel.textParts(2 * parameters.size() + 1);
  signature->name = texts[0].empty() ? "a kernel" : texts[0];
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters[i].name = texts[1 + i];
    parameters[i].type = texts[1 + parameters.size() + i];
  }

  const auto known = facts_.find(kernel.get(Field::Id));
  if (known == facts_.end() || !known->second) {
    signature->unknownBecause = static_cast<wire::UnknownCode>(kernel.get(Field::Type));
    return signature;
  }
  signature->facts = known->second;
  parameters.resize(signature->facts->parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ParameterFacts& own = signature->facts->parameters[i];
    if (!own.name.empty()) parameters[i].name = own.name;
    if (!own.type.empty()) parameters[i].type = own.type;
    if (parameters[i].use == ArgumentUse::Unknown && own.kind != ParameterKind::Unknown)
      parameters[i].use = own.isMemory() ? ArgumentUse::MayWrite : ArgumentUse::NotMemory;
  }
  return signature;
}

}  // namespace bufscope
