#include "capture/agent/checks/emulation/poison.h"

namespace bufscope::agent {

void createPoisoned(Creation& creation) {
  // A larger one may be a reservation, of which the program touches little.
  constexpr std::size_t kLargestFilled = 256 << 20;
  const MemoryRequest& request = creation.request;
  Call& call = creation.call;
  const std::size_t flags = call.indexOf(wire::Field::Flags);
  const std::size_t pointer = call.indexOf(wire::Field::Pointer);
  if (request.pointer != 0 || request.bytes > kLargestFilled || pointer == call.info().arity ||
      (request.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    return;
  const PagesPtr pages = Pages::make(request.bytes);
  if (!pages) return;
  poisonRows({pages->start(), request.bytes});
  call.replace(flags, request.flags | CL_MEM_COPY_HOST_PTR);
  call.replace(pointer, pages->start());
  call.forwardTentatively();
  creation.forwarded = true;
  creation.poisoned = call.result() != 0;
  call.replace(flags, request.flags);
  call.replace(pointer, request.pointer);
  if (!creation.poisoned) call.retry();
}

}  // namespace bufscope::agent
