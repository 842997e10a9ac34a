#include "tests/agent/stand_in_driver.h"

#include <cstring>
#include <deque>

#include "capture/agent/hooks/hooks.h"

namespace bufscope::test {

using wire::Api;

struct Buffer {
  Bytes own;
  char* data = nullptr;
  void (*destructor)(cl_mem, void*) = nullptr;
};

struct Event {
  std::function<void()> work;  ///< Empty once it has run.
  std::vector<std::pair<void (*)(cl_event, cl_int, void*), void*>> callbacks;
};

struct Launchable {
  StandInQueue::Kernel code;
  Buffer* argument = nullptr;
};

/// It is the queue and its context at once.
struct StandInQueue::State {
  cl_int enqueue(std::function<void()> work, cl_bool blocks, Event** event) {
    Event& made = events.emplace_back(Event{std::move(work)});
    if (event != nullptr) *event = &made;
    if (blocks != 0) run();
    return CL_SUCCESS;
  }

  void run() {
    while (done < events.size()) {
      Event& event = events[done++];
      std::exchange(event.work, nullptr)();
      for (const auto& [callback, data] : event.callbacks) callback(nullptr, CL_COMPLETE, data);
    }
  }

  std::deque<Buffer> buffers;
  std::deque<Event> events;
  std::deque<Launchable> kernels;
  std::size_t done = 0;
};

namespace {

using State = StandInQueue::State;

// The agent calls each through a pointer to a function of plain words, as it does a real driver's.
const agent::Route& standInRoute() {
  static agent::Route route;
  static const bool filled = [] {
    const auto set = [](Api api, auto function) {
      route.functions[wire::indexOf(api)] = reinterpret_cast<void*>(+function);
    };
    set(Api::clCreateCommandQueue, [](State* context) { return context; });
    set(Api::clCreateBuffer, [](State* context, cl_mem_flags flags, std::size_t size, char* array) {
      Buffer& made = context->buffers.emplace_back(Buffer{Bytes(size)});
      made.data = (flags & CL_MEM_USE_HOST_PTR) != 0 ? array : made.own.data();
      if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::copy_n(array, size, made.data);
      return &made;
    });
    set(Api::clSetMemObjectDestructorCallback, [](Buffer* buffer, void (*callback)(cl_mem, void*)) {
      buffer->destructor = callback;
      return CL_SUCCESS;
    });
    set(Api::clReleaseMemObject, [](Buffer* buffer) {
      buffer->destructor(reinterpret_cast<cl_mem>(buffer), nullptr);
      return CL_SUCCESS;
    });
    set(Api::clSetKernelArg, [](Launchable* kernel, cl_uint, std::size_t, Buffer** value) {
      kernel->argument = *value;
      return CL_SUCCESS;
    });
    set(Api::clEnqueueTask, [](State* queue, Launchable* kernel, cl_uint, void*, Event** event) {
      return queue->enqueue([kernel] { kernel->code({kernel->argument->data, kBytes}); }, 0, event);
    });
    set(Api::clEnqueueReadBuffer, [](State* queue, Buffer* buffer, cl_bool blocks, std::size_t,
                                     std::size_t size, char* into, cl_uint, void*, Event** event) {
      if (size > kBytes) return CL_INVALID_VALUE;
      return queue->enqueue([=] { std::memmove(into, buffer->data, size); }, blocks, event);
    });
    set(Api::clEnqueueWriteBuffer, [](State* queue, Buffer* buffer, cl_bool blocks, std::size_t,
                                      std::size_t size, char* from, cl_uint, void*, Event** event) {
      return queue->enqueue([=] { std::memmove(buffer->data, from, size); }, blocks, event);
    });
    set(Api::clEnqueueMapBuffer, [](State* queue, Buffer* buffer, cl_bool blocks, cl_map_flags,
                                    std::size_t, std::size_t, cl_uint, void*, Event** event) {
      queue->enqueue([] {}, blocks, event);
      return buffer->data;
    });
    set(Api::clEnqueueUnmapMemObject,
        [](State* queue, Buffer* buffer, char* mappedRegion, cl_uint, void*, Event** event) {
          return mappedRegion == buffer->data ? queue->enqueue([] {}, 0, event) : CL_INVALID_VALUE;
        });
    set(Api::clEnqueueMarkerWithWaitList, [](State* queue, cl_uint, void*, Event** event) {
      return queue->enqueue([] {}, 0, event);
    });
    set(Api::clFinish, [](State* queue) {
      queue->run();
      return CL_SUCCESS;
    });
    set(Api::clSetEventCallback,
        [](Event* event, cl_int, void (*callback)(cl_event, cl_int, void*), void* data) {
          if (event->work)
            event->callbacks.emplace_back(callback, data);
          else
            callback(nullptr, CL_COMPLETE, data);
          return CL_SUCCESS;
        });
    // Wait lists need no honouring: commands run only once the agent has let them go.
    set(Api::clCreateUserEvent, [](State* context) { return &context->done; });
    for (const Api api :
         {Api::clSetUserEventStatus, Api::clReleaseEvent, Api::clFlush, Api::clWaitForEvents})
      set(api, [] { return CL_SUCCESS; });
    return true;
  }();
  static_cast<void>(filled);
  return route;
}

std::atomic<std::uint32_t> sites = 0;

/// Each call has a site of its own, so that the budget never samples. Missing arguments are 0.
template <typename Result = cl_int, typename... Arguments>
Result call(Api api, Arguments... arguments) {
  std::array<std::uint64_t, 16> words{agent::toWord(arguments)...};
  agent::Call made(standInRoute(), api, words.data(), ++sites);
  agent::runHook(made);
  made.finish();
  return made.result<Result>();
}

}  // namespace

StandInQueue::StandInQueue() : state_(std::make_unique<State>()) {
  agent::addContext(reinterpret_cast<cl_context>(state_.get()), {{.version = 120}});
  call(Api::clCreateCommandQueue, state_.get());
}

StandInQueue::~StandInQueue() {
  finish();
  for (Buffer& each : state_->buffers) call(Api::clReleaseMemObject, &each);
}

cl_mem StandInQueue::buffer(char* array) {
  return call<cl_mem>(Api::clCreateBuffer, state_.get(), array != nullptr ? CL_MEM_USE_HOST_PTR : 0,
                      kBytes, array);
}

void StandInQueue::launch(cl_mem buffer, const Kernel& kernel) {
  Launchable& made = state_->kernels.emplace_back(Launchable{kernel});
  call(Api::clSetKernelArg, &made, 0, sizeof(cl_mem), &buffer);
  EXPECT_EQ(call(Api::clEnqueueTask, state_.get(), &made), CL_SUCCESS);
}

void StandInQueue::write(cl_mem buffer, const char* from, bool blocks) {
  EXPECT_EQ(call(Api::clEnqueueWriteBuffer, state_.get(), buffer, blocks, 0, kBytes, from),
            CL_SUCCESS);
}

cl_int StandInQueue::read(cl_mem buffer, char* into, bool blocks, std::size_t size) {
  return call(Api::clEnqueueReadBuffer, state_.get(), buffer, blocks, 0, size, into);
}

char* StandInQueue::map(cl_mem buffer, cl_map_flags flags, bool blocks) {
  return call<char*>(Api::clEnqueueMapBuffer, state_.get(), buffer, blocks, flags, 0, kBytes);
}

void StandInQueue::unmap(cl_mem buffer, char* mappedRegion) {
  EXPECT_EQ(call(Api::clEnqueueUnmapMemObject, state_.get(), buffer, mappedRegion), CL_SUCCESS);
}

void StandInQueue::finish() { call(Api::clFinish, state_.get()); }

void StandInQueue::runUnseen() { state_->run(); }

}  // namespace bufscope::test
