#include "model/track/object_tracker.h"

#include <fmt/format.h>

#include "capture/wire/opaque.h"
#include "capture/wire/properties.h"
#include "model/data/wording.h"
#include "model/track/memory_description.h"
#include "model/track/uses.h"

namespace bufscope {
namespace {

using wire::Action;
using wire::Api;
using wire::ArgumentUse;
using wire::Field;

/// Far above any device's CL_DEVICE_MAX_PARAMETER_SIZE.
constexpr std::uint64_t kMaxKernelArguments = 4096;
/// An image over an image over a sub-buffer is as deep as OpenCL goes.
constexpr int kMaxAncestors = 8;

int ancestorsOf(const Object& object) { return object.owner ? 1 + ancestorsOf(*object.owner) : 0; }

/// The SVM that a memory object is made over.
Memory* sharedMemoryUnder(const Call& creation, const ObjectTable& objects) {
  const wire::Record inputs = creation.inputs();
  if (wire::infoOf(creation.api).result.field != Field::Memory ||
      (inputs.get(Field::Flags) & CL_MEM_USE_HOST_PTR) == 0)
    return nullptr;
  Memory* under = objects.liveAllocationAt(inputs.get(Field::Pointer));
  return under != nullptr && under->info.kind == BufferKind::Svm ? under : nullptr;
}

/// Of an object, it only shows that there is one.
ArgumentValue valueOf(const wire::Record& inputs, const wire::Record& outputs, bool isObject) {
  if (isObject) return {1, "\1"};
  ArgumentValue value{inputs.find(Field::Size).value_or(sizeof(std::uint64_t))};
  const auto append = [&value](std::uint64_t word) {
    value.bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  };
  inputs.forEach(Field::Pointer, append);
  inputs.forEach(Field::Value, append);
  outputs.forEach(Field::Bytes, append);
  value.bytes.resize(
      std::min<std::uint64_t>({value.bytes.size(), value.size, wire::kMaxArgumentBytes}));
  return value;
}

/// Lets go of what a dead object pointed to.
void dismantle(Object& object) {
  if (object.type == ObjectType::Kernel) {
    auto& kernel = static_cast<Kernel&>(object);
    kernel.arguments = {};
    kernel.values = {};
    kernel.settings = nullptr;
  }
  if (object.type == ObjectType::Event)
    for (const MemoryPtr& memory : std::exchange(static_cast<Event&>(object).memories, {}))
      --memory->heldEvents;
  if (object.type == ObjectType::CommandBuffer) static_cast<CommandBuffer&>(object).uses = {};
}

}  // namespace

void ObjectTracker::addDependent(Object& object) {
  if (!object.isAlive() && object.owner) addDependent(*object.owner);
  ++object.dependents;
}

void ObjectTracker::dropDependent(Object& object) {
  --object.dependents;
  if (!object.isAlive() && object.owner) dropDependent(*object.owner);
}

void ObjectTracker::nameBySource(Memory& memory) {
  BufferInfo& info = memory.info;
  info.name = memory.adopted ? "" : stacks_.variableAt(info.createdAt);
  info.hasOwnName = memory.namedBySource = !info.name.empty();
  if (!info.hasOwnName)
    info.name = fmt::format("{} {} {}", kindText(info), memory.adopted ? "seen at" : "at",
                            stacks_.place(info.createdAt));
}

void ObjectTracker::renameObjects() {
  namesVersion_ = stacks_.namesVersion();
  process_.objects.forEach(ObjectType::Queue, [this](Object& queue) {
    static_cast<Queue&>(queue).info.name = stacks_.ownerNameOf(queue.created.stack);
  });
  process_.objects.forEach(ObjectType::Memory, [this](Object& object) {
    auto& memory = static_cast<Memory&>(object);
    if (!memory.namedBySource || memory.info.name == stacks_.variableAt(memory.info.createdAt))
      return;
    nameBySource(memory);
    observers_.notify<&Observer::onChange>(memory);
  });
}

void ObjectTracker::announce(Object& object) {
  if (std::exchange(object.announced, true)) return;
  if (object.type == ObjectType::Queue) {
    QueueInfo& info = static_cast<Queue&>(object).info;
    info.id = QueueId{++counters_.queues};
    info.process = process_.info.id;
    info.createdAt = object.created.stack;
    if (object.adopted) process_.unjudged->add(Omission::UnseenObject);
  } else if (object.type == ObjectType::Memory) {
    auto& memory = static_cast<Memory&>(object);
    BufferInfo& info = memory.info;
    info.id = BufferId{++counters_.buffers};
    info.process = process_.info.id;
    info.adopted = object.adopted;
    info.createdAt = object.created.stack;
    info.created = object.created.time;
    memory.exposed |= object.adopted;
    if (object.adopted) process_.unjudged->add(Omission::UnseenObject);
    nameBySource(memory);
  }
  if (!object.adopted && object.type != ObjectType::Memory) {
    const bool ofCommand = wire::enqueues(wire::infoOf(object.created.api).action);
    stacks_.noteCreation(object.created.stack,
                         ofCommand ? StackCatalog::Made::CommandEvent : StackCatalog::Made::Other);
    if (object.type == ObjectType::Queue)
      static_cast<Queue&>(object).info.name = stacks_.ownerNameOf(object.created.stack);
  }
  if (namesVersion_ != stacks_.namesVersion()) renameObjects();
  observers_.notify<&Observer::onCreate>(object);
}

void ObjectTracker::noteUse(Object& object, const Call& call, const Kernel::Argument* argument) {
  for (Object* used = &object; used != nullptr; used = used->owner.get()) used->lastUse = call.call;
  if (object.isHeld() || object.obtained) return;
  if (object.type == ObjectType::Event && object.runningCallbacks > 0) return;
  // A free that still waits for a user event may yet come after the use, and is judged then.
  if (object.type == ObjectType::Memory)
    if (const CommandPtr free = static_cast<Memory&>(object).queuedFree.lock();
        free && !free->admitted)
      return;
  object.usedAfterRelease = true;
  observers_.notify<&Observer::onUseAfterRelease>(object, call, argument);
}

void ObjectTracker::useKernelArguments(const Call& call) {
  Kernel* kernel = process_.objects.find<Kernel>(call.inputs().get(Field::Kernel));
  if (kernel == nullptr) return;
  for (Kernel::Argument& argument : kernel->arguments) {
    argument.launched = true;
    // A pointer is passed by value, and means whatever lies there now.
    if (argument.pointer != 0 && (!argument.object || !argument.object->isHeld()))
      if (Memory* now = process_.objects.liveAllocationAt(argument.pointer))
        argument.object = now->shared_from_this();
    if (argument.object) noteUse(*argument.object, call, &argument);
  }
}

void ObjectTracker::beginOpaque(const Call& call) {
  const wire::OpaqueName name(call.text);
  const std::string function =
      call.text.empty() ? "an extension function" : call.text.substr(0, 80);
  process_.unjudged->add(
      {function,
       fmt::format("bufscope does not know {}, so its calls were not checked. Each is assumed to "
                   "have written the buffers that it was given{}.",
                   function,
                   name.isSetter() ? "" : ", and to have waited for its queue and events")});
  for (const std::uint64_t word : call.values) {
    for (std::size_t type = 0; type < kObjectTypes; ++type)
      if (Object* object = process_.objects.find(static_cast<ObjectType>(type), word))
        object->lastUse = call.call;
    Memory* memory = process_.objects.liveAllocationAt(word);
    if (memory == nullptr) memory = process_.objects.find<Memory>(word);
    if (memory != nullptr) {
      Memory& root = memory->root();
      root.opaquelyWritten = true;
      if (!name.isSetter()) ++root.opaqueMaps;
      if (name.unmaps()) root.opaquelyUnmapped = call.call;
      if (name.takesOver()) root.exposed = root.opaquelyTaken = true;
      memory->adopted |= name.takesOver() && memory->isAllocation();  // It may free it.
    }
    if (auto* recorded = process_.objects.find<CommandBuffer>(word)) {
      for (const Use& use : std::exchange(recorded->uses, {})) use.memory->root().exposed = true;
    }
  }
}

void ObjectTracker::begin(const Call& call) {
  const Action action = call.action();
  if (action == Action::Opaque) return beginOpaque(call);

  Memory* firstMemory = nullptr;
  for (std::size_t i = 0; i < call.fields.size(); ++i) {
    const auto type = typeOf(call.fields[i]);
    Object* object = type ? process_.objects.find(*type, call.values[i]) : nullptr;
    if (object == nullptr) continue;
    if (firstMemory == nullptr && object->type == ObjectType::Memory)
      firstMemory = static_cast<Memory*>(object);
    if (action != Action::Release) noteUse(*object, call);
  }
  const wire::Record inputs = call.inputs();
  if (const auto count = inputs.find(Field::DriverCount); count && firstMemory != nullptr) {
    firstMemory->driverCount = static_cast<std::uint32_t>(*count);
    observers_.notify<&Observer::onDriverCount>(*firstMemory, call, firstMemory->driverCount);
  }

  if (action == Action::Launch || action == Action::RecordLaunch) {
    useKernelArguments(call);
  } else if (action == Action::SetArgument && !inputs.has(Field::Pointer)) {
    const Kernel* kernel = process_.objects.find<Kernel>(inputs.get(Field::Kernel));
    if (Object* object = kernel != nullptr ? argumentObject(*kernel, call) : nullptr)
      noteUse(*object, call);
  } else if ((action == Action::Retain || action == Action::Release) && !call.fields.empty()) {
    const auto type = typeOf(call.fields[0]);
    Object* object = type ? process_.objects.find(*type, call.values[0]) : nullptr;
    if (object == nullptr && type && call.values[0] != 0)
      process_.unjudged->add(Omission::UnseenObject);
    if (object == nullptr || object->adopted) return;
    action == Action::Retain ? retain(*object, call) : release(*object, call);
  }
}

void ObjectTracker::retain(Object& object, const Call& call) {
  if (!object.isAlive() && object.owner) addDependent(*object.owner);
  ++object.references;
  ++object.retains;
  if (object.type == ObjectType::Memory) static_cast<Memory&>(object).info.released = kOpenEnd;
  observers_.notify<&Observer::onRetain>(object, call);
}

void ObjectTracker::release(Object& object, const Call& call) {
  if (!object.isHeld()) return observers_.notify<&Observer::onExcessRelease>(object, call);
  if (--object.references == 0) {
    object.released = call;
    object.obtained = object.usedAfterRelease = false;
    if (object.type == ObjectType::Memory) static_cast<Memory&>(object).info.released = call.time;
  }
  observers_.notify<&Observer::onRelease>(object, call);
  if (object.isAlive()) return;
  if (object.owner) dropDependent(*object.owner);
  dismantle(object);
}

Object* ObjectTracker::argumentObject(const Kernel& kernel, const Call& call) {
  if (const auto pointer = call.inputs().find(Field::Pointer))
    return allocationNamed(*pointer, process_.objects);
  const std::uint64_t index = call.inputs().get(Field::Index);
  const std::uint64_t value = call.inputs().get(Field::Value);
  if (value == 0) return nullptr;
  const bool described = kernel.signature && index < kernel.signature->parameters.size();
  const ArgumentUse use =
      described ? kernel.signature->parameters[index].use : ArgumentUse::Unknown;
  if (use != ArgumentUse::Unknown && use != ArgumentUse::NotMemory)
    return &process_.objects.findOrAdopt(ObjectType::Memory, value, call);

  // A number can look like a handle that has been released, but hardly like one that is held.
  Object* object = process_.objects.find(ObjectType::Sampler, value);
  if (use == ArgumentUse::Unknown && (object == nullptr || !object->isHeld()))
    object = process_.objects.find(ObjectType::Memory, value);
  return object != nullptr && object->isHeld() ? object : nullptr;
}

void ObjectTracker::setArgument(const Call& call, const wire::Record& outputs) {
  const wire::Record inputs = call.inputs();
  const std::uint64_t index = inputs.get(Field::Index);
  const auto kernel = process_.objects.share<Kernel>(inputs.get(Field::Kernel), call);
  if (!kernel || index >= kMaxKernelArguments) return;
  if (index >= kernel->arguments.size()) {
    kernel->arguments.resize(index + 1);
    kernel->values.resize(index + 1);
  }
  observers_.notify<&Observer::onSetArgument>(*kernel, static_cast<std::uint32_t>(index), call);

  Object* object = argumentObject(*kernel, call);
  Kernel::Argument& argument = kernel->arguments[index];
  if (object == nullptr || !argument.object || argument.pointer != 0) {
    ArgumentValue value = valueOf(inputs, outputs, object != nullptr);
    if (value != kernel->values[index]) kernel->settings = nullptr;
    kernel->values[index] = std::move(value);
  }
  argument.set = call;
  argument.launched = false;
  argument.pointer = inputs.get(Field::Pointer);
  if (argument.object.get() == object) return;
  argument.object = object != nullptr ? object->shared_from_this() : nullptr;
  if (object == nullptr || object->type != ObjectType::Memory) return;

  auto& memory = static_cast<Memory&>(*object);
  announce(memory);
  if (!kernel->signature || index >= kernel->signature->parameters.size()) return;
  const std::string& parameter = kernel->signature->parameters[index].name;
  if (parameter.empty()) return;
  if (memory.namedBySource) stacks_.addParameterName(memory.info.createdAt, parameter);
  if (memory.info.hasOwnName) return;
  memory.info.name = parameter;
  memory.info.hasOwnName = true;
  observers_.notify<&Observer::onChange>(memory);
}

Object& ObjectTracker::create(ObjectType type, std::uint64_t handle, const Call& call,
                              LocalPtr<Object> owner) {
  Object& object = process_.objects.create(type, handle, call);
  if (owner && ancestorsOf(*owner) < kMaxAncestors) {
    announce(*owner);
    addDependent(*owner);
    object.owner = std::move(owner);
  }
  return object;
}

Event& ObjectTracker::createEvent(std::uint64_t handle, const Call& call, LocalPtr<Object> owner) {
  return static_cast<Event&>(create(ObjectType::Event, handle, call, std::move(owner)));
}

LocalPtr<Object> ObjectTracker::ownerFor(const Call& call, const wire::Record& outputs) {
  ObjectTable& objects = process_.objects;
  if (const std::uint64_t parent = outputs.get(Field::Parent))
    return objects.share<Memory>(parent, call);
  if (Memory* under = sharedMemoryUnder(call, objects)) return under->shared_from_this();
  // Each creating call names what it makes its object from first.
  const auto type = call.fields.empty() ? std::nullopt : typeOf(call.fields[0]);
  if (!type || call.values[0] == 0) return nullptr;
  Object& first = objects.findOrAdopt(*type, call.values[0], call);
  // A kernel holds its arguments, so nothing may hold it in turn. Its clone is its program's.
  return *type == ObjectType::Kernel ? first.owner : first.shared_from_this();
}

void ObjectTracker::describeQueue(Queue& queue, const Call& call) {
  const wire::Record inputs = call.inputs();
  const std::uint64_t flags =
      wire::propertyOf(inputs, CL_QUEUE_PROPERTIES).value_or(inputs.get(Field::Flags));
  queue.info.outOfOrder = queue.order.outOfOrder =
      (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  queue.profiles = (flags & CL_QUEUE_PROFILING_ENABLE) != 0;
  const auto device = process_.devices.find(inputs.get(Field::Device));
  if (device == process_.devices.end()) return;
  queue.device = device->second;
  queue.info.device = queue.device->info.id;
}

void ObjectTracker::createFrom(const Call& call, const wire::Record& outputs) {
  const bool makesAllKernels = call.api == Api::clCreateKernelsInProgram;
  const Field field = makesAllKernels ? Field::Kernel : wire::infoOf(call.api).result.field;
  const auto type = typeOf(field);
  if (!type) return;
  outputs.forEach(field, [&](std::uint64_t handle) {
    if (handle == 0) return;
    // Asking for the default on-device queue again gives the same one, retained.
    Object* held = process_.objects.find(*type, handle);
    if (*type == ObjectType::Queue && held != nullptr && held->isHeld() && !held->adopted)
      return retain(*held, call);

    const auto original =
        call.api == Api::clCloneKernel
            ? process_.objects.share<Kernel>(call.inputs().get(Field::Kernel), call)
            : nullptr;
    Object& object = create(*type, handle, call, ownerFor(call, outputs));
    if (*type == ObjectType::Queue) describeQueue(static_cast<Queue&>(object), call);
    if (*type == ObjectType::Memory)
      describeMemory(static_cast<Memory&>(object), call, outputs, process_);
    // PoCL gives a dummy context with an error, which no program knows to release. A link that
    // fails does give a program, for its log.
    object.adopted = call.status != 0 && call.api != Api::clLinkProgram;
    if (original) {
      static_cast<Kernel&>(object).signature = original->signature;
      static_cast<Kernel&>(object).arguments = original->arguments;
      static_cast<Kernel&>(object).values = original->values;
      static_cast<Kernel&>(object).indirect = original->indirect;
      static_cast<Kernel&>(object).reachesAll = original->reachesAll;
    }
    announce(object);
  });
}

void ObjectTracker::end(const Call& call, const wire::Record& outputs) {
  const Action action = call.action();
  if (action == Action::Create || action == Action::CreateShared) return createFrom(call, outputs);
  if (action == Action::Opaque && !wire::OpaqueName(call.text).isSetter())
    return process_.objects.forgetReleasedBefore(call.call);
  if (call.status != 0) return;

  if (action == Action::SetArgument) {
    setArgument(call, outputs);
  } else if (action == Action::RecordTransfer || action == Action::RecordLaunch) {
    auto* recorded = process_.objects.find<CommandBuffer>(call.inputs().get(Field::CommandBuffer));
    if (recorded == nullptr) return;
    for (Use& use : usesOf(call, process_.objects)) recorded->uses.push_back(std::move(use));
  } else if (const auto handle = outputs.find(Field::Obtained)) {
    for (std::size_t type = 0; type < kObjectTypes; ++type)
      if (Object* object = process_.objects.find(static_cast<ObjectType>(type), *handle))
        object->obtained = true;
  }
}

void ObjectTracker::name(const wire::Record& record) {
  Memory* memory = process_.objects.liveAllocationAt(record.get(Field::Memory));
  if (memory == nullptr) memory = process_.objects.find<Memory>(record.get(Field::Memory));
  if (memory == nullptr || !memory->announced || record.text.empty()) return;
  memory->info.name = record.text;
  memory->info.hasOwnName = true;
  memory->namedBySource = false;
  observers_.notify<&Observer::onChange>(*memory);
}

void ObjectTracker::destroyed(const wire::Record& record, Time time) {
  Memory* memory = process_.objects.find<Memory>(record.get(Field::Memory));
  if (memory != nullptr && memory->announced) markDestroyed(*memory, time);
}

void ObjectTracker::markDestroyed(Memory& memory, Time time) {
  memory.info.destroyed = time;
  observers_.notify<&Observer::onChange>(memory);
  memory.openMaps.clear();
}

}  // namespace bufscope
