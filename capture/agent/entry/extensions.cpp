#include "capture/agent/entry/extensions.h"
#include "capture/agent/base/libraries.h"
#include "capture/agent/entry/opaque.h"
#include "capture/agent/entry/routes.h"

namespace bufscope::agent {

void wrapExtensionFunction(Call& call) {
  void* real = call.result<void*>();
  // A loader that answers with one of its own exported names has given out the agent's.
  if (real == nullptr || isInAgent(real)) return;
  const auto* name = call.argument<const char*>(call.info().arity - 1);
  if (const auto api = wire::findApi(name)) {
    if (const Route* route = routeForExtension(call.route(), *api, real))
      call.setResult(wrapperOf(*route, *api));
  } else {
    call.setResult(wrapOpaque(name, real));
  }
}

}  // namespace bufscope::agent
