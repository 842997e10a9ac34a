#pragma once

#include <memory>
#include <unordered_map>

#include "capture/wire/record.h"
#include "model/track/objects.h"

namespace bufscope {

/// Joins what the driver says of kernels to what their code shows.
class KernelCatalog {
 public:
  void addFacts(const wire::Record& record);
  LocalPtr<const KernelSignature> signatureOf(const wire::Record& kernel) const;

 private:
  std::unordered_map<std::uint64_t, std::shared_ptr<const KernelFacts>> facts_;
};

}  // namespace bufscope
