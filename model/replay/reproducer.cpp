#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "capture/posix/files.h"
#include "capture/wire/memory_flags.h"
#include "model/replay/job_plan.h"
#include "model/replay/replay.h"
#include "model/report/plain_text.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReproducerMain =
#include "reproducer_main.inc"
    ;

/// As a C string, whatever it holds.
std::string literalOf(std::string_view text, bool isBinary = false) {
  std::string literal = "\"";
  for (const char letter : text) {
    const bool isPlain = !isBinary && letter >= ' ' && letter <= '~' && letter != '"' &&
                         letter != '\\' && letter != '?';
    literal += isPlain ? std::string(1, letter)
                       : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + '"';
}

/// For a comment.
std::string withoutMarkup(std::string text) {
  std::ranges::replace_if(
      text,
      [](char letter) {
        return letter < ' ' || letter > '~' || letter == '/' || letter == '\\' || letter == '?';
      },
      '_');
  return text;
}

class LaunchWriter {
 public:
  LaunchWriter(Session& session, const SnapshotInfo& snapshot, const ReplayJob& job,
               fs::path folder)
      : session_(session), snapshot_(snapshot), job_(job), folder_(std::move(folder)) {}

  std::string write() {
    addHead();
    text_ += "static int launch(cl_context context, cl_command_queue queue, cl_kernel kernel) {\n";
    line("cl_int status = CL_SUCCESS;");
    line("int differs = 0;");
    for (std::size_t index = 0; index < job_.places.size(); ++index) addMemory(index);
    text_ += '\n';
    for (std::size_t index = 0; index < job_.launch.arguments.size(); ++index) addArgument(index);
    addLaunch();
    for (std::size_t index = 0; index < job_.places.size(); ++index) addComparison(index);
    line("(void)context;");
    line("return differs || status != CL_SUCCESS;");
    return text_ + "}\n";
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += "  " + fmt::format(format, std::forward<Values>(values)...) + '\n';
  }
  void addHead() {
    const bool isIl = std::ranges::any_of(job_.units, &ReplayJob::Unit::isIl);
    const bool hasSvm = std::ranges::any_of(job_.allocations, &ReplayJob::Allocation::isSvm);
    text_ +=
        fmt::format("#define CL_TARGET_OPENCL_VERSION {}\n#include <CL/cl.h>\n\n", isIl     ? 210
                                                                                   : hasSvm ? 200
                                                                                            : 120);
    text_ +=
        fmt::format("static const char kernel_name[] = {};\n", literalOf(snapshot_.kept.kernel));
    text_ += "static const struct {\n  const char *file, *options;\n  int is_il;\n} units[] = {\n";
    for (const ReplayJob::Unit& unit : job_.units)
      line("{{{}, {}, {:d}}},", literalOf(unit.file), literalOf(unit.options), unit.isIl);
    text_ += "};\n\n";
  }

  void addAllocation(std::uint32_t index) {
    if (!made_.insert(index).second) return;
    const auto [size, isShared] = job_.allocations[index];
    const std::string input = literalOf(ReplayJob::inputFile(index));
    if (isShared) {
      line("char *whole{} = clSVMAlloc(context, CL_MEM_READ_WRITE, {}, 0);", index, size);
      line("CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, whole{}, load({}, NULL), {}, 0, NULL, NULL));",
           index, input, size);
    } else {
      line(
          "cl_mem whole{} = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, {}, load({}, NULL), "
          "&status);",
          index, size, input);
      line("check(status, \"clCreateBuffer\");");
    }
  }

  void addMemory(std::size_t index) {
    const wire::KeptMemory& memory = job_.launch.memories[index];
    const auto [allocation, offset] = job_.places[index];
    const std::uint64_t access = memory.flags & wire::kKernelAccess;
    const char* flags = access == 4   ? "CL_MEM_READ_ONLY"
                        : access == 2 ? "CL_MEM_WRITE_ONLY"
                                      : "CL_MEM_READ_WRITE";
    const std::string input = literalOf(ReplayJob::inputFile(allocation));
    text_ += '\n';
    line("/* {} */", withoutMarkup(snapshot_.memories[index].name));
    if (job_.isSvm(index)) {
      addAllocation(allocation);
      return line("char *memory{} = whole{} + {};", index, allocation, offset);
    }
    if (memory.isImage()) {
      const ImageShape shape = imageShapeOf(memory);
      line("const cl_image_format format{} = {{{:#x}, {:#x}}}; /* {} */", index,
           memory.format.order, memory.format.type, typeOf(snapshot_, index).name);
      line(
          "cl_image_desc shape{} = {{.image_type = {:#x}, .image_width = {}, .image_height = {}, "
          ".image_depth = {}, .image_array_size = {}}};",
          index, memory.imageType, shape.width, shape.height, shape.depth, shape.layers);
      if (shape.isOverBuffer) {
        addAllocation(allocation);
        line("shape{}.buffer = whole{};", index, allocation);
      }
      line(
          "cl_mem memory{0} = clCreateImage(context, {1}{2}, &format{0}, &shape{0}, {3}, &status);",
          index, flags, shape.isOverBuffer ? "" : " | CL_MEM_COPY_HOST_PTR",
          shape.isOverBuffer ? "NULL" : "load(" + input + ", NULL)");
    } else if (job_.isAlone(index)) {
      line(
          "cl_mem memory{} = clCreateBuffer(context, {} | CL_MEM_COPY_HOST_PTR, {}, load({}, "
          "NULL), &status);",
          index, flags, memory.size, input);
    } else {
      addAllocation(allocation);
      if (job_.isWhole(index)) return line("cl_mem memory{} = whole{};", index, allocation);
      line("const cl_buffer_region region{} = {{{}, {}}};", index, offset, memory.size);
      line(
          "cl_mem memory{0} = clCreateSubBuffer(whole{1}, {2}, CL_BUFFER_CREATE_TYPE_REGION, "
          "&region{0}, &status);",
          index, allocation, flags);
    }
    line("check(status, \"creating memory{}\");", index);
  }

  void addArgument(std::size_t index) {
    using enum wire::KeptArgument::Kind;
    const wire::KeptArgument& argument = job_.launch.arguments[index];
    const std::string name = withoutMarkup(snapshot_.parameterName(index));
    if (argument.kind == Memory && job_.isSvm(argument.memory)) {
      line("CHECK(clSetKernelArgSVMPointer(kernel, {}, memory{} + {})); /* {} */", index,
           argument.memory, argument.offset, name);
    } else if (argument.kind == Memory) {
      line("CHECK(clSetKernelArg(kernel, {}, sizeof(cl_mem), &memory{})); /* {} */", index,
           argument.memory, name);
    } else if (argument.kind == Sampler) {
      line("cl_sampler sampler{} = clCreateSampler(context, {:#x}, &status);", index,
           fmt::join(argument.sampler, ", "));
      line("CHECK(clSetKernelArg(kernel, {0}, sizeof(cl_sampler), &sampler{0})); /* {1} */", index,
           name);
    } else if (index < snapshot_.parameters.size() && isMemory(snapshot_.parameters[index].kind)) {
      line("CHECK(clSetKernelArg(kernel, {}, sizeof(cl_mem), NULL)); /* {} */", index, name);
    } else if (argument.kind == NoValue) {
      line("CHECK(clSetKernelArg(kernel, {}, {}, NULL)); /* {} */", index, argument.size, name);
    } else {
      const ValueLayout layout =
          index < snapshot_.parameters.size() ? snapshot_.parameters[index].layout : ValueLayout();
      line("CHECK(clSetKernelArg(kernel, {}, {}, {})); /* {} = {} */", index, argument.size,
           literalOf(argument.bytes, true), name,
           withoutMarkup(valueText(layout, {argument.size, argument.bytes})));
    }
  }

  void addLaunch() {
    const WorkSizes& sizes = job_.launch.sizes;
    const auto list = [&sizes](const std::array<std::uint64_t, 3>& values) {
      return values == std::array<std::uint64_t, 3>{}
                 ? "NULL"
                 : fmt::format("(size_t[]){{{}}}",
                               fmt::join(std::span(values).first(sizes.dimensions), ", "));
    };
    line("const size_t *offset = {}, *global = {}, *local = {};", list(sizes.offset),
         list(sizes.global), list(sizes.group));
    line("CHECK(clEnqueueNDRangeKernel(queue, kernel, {}, offset, global, local, 0, NULL, NULL));",
         sizes.dimensions);
    line("CHECK(clFinish(queue));");
  }

  void addComparison(std::size_t index) {
    const Side recorded{{session_, snapshot_, index, wire::SnapshotPart::After},
                        {session_, snapshot_, index, wire::SnapshotPart::Before}};
    if (recorded.values.isEmpty() || snapshot_.memories[index].history.isRaced) return;
    const wire::KeptMemory& memory = job_.launch.memories[index];
    const std::string file = ReplayJob::resultFile(index);
    writeFile(folder_ / file, recorded.values);
    text_ += '\n';
    line("char *here{} = malloc({});", index, memory.size);
    if (job_.isSvm(index))
      line("CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, here{0}, memory{0}, {1}, 0, NULL, NULL));",
           index, memory.size);
    else if (memory.isImage())
      line(
          "CHECK(clEnqueueReadImage(queue, memory{0}, CL_TRUE, ((size_t[]){{0, 0, 0}}), "
          "((size_t[]){{{1}}}), 0, 0, here{0}, 0, NULL, NULL));",
          index, fmt::join(memory.extent, ", "));
    else
      line("CHECK(clEnqueueReadBuffer(queue, memory{0}, CL_TRUE, 0, {1}, here{0}, 0, NULL, NULL));",
           index, memory.size);

    const ValueType type = typeOf(snapshot_, index);
    const std::vector<Magnitude> magnitudes = magnitudesOf(type, recorded);
    line("static const struct number numbers{}[] = {{", index);
    for (std::size_t each = 0; each < type.components.size(); ++each) {
      const Component& component = type.components[each];
      const std::uint64_t steps = component.isFloat()      ? Tolerance().of(component)
                                  : component.isNormalized ? 1
                                                           : 0;
      line("  {{{}, '{}', {}, {}, {}, {}}},",
           literalOf(component.name.empty() ? "" : '.' + component.name),
           "uif"[number(component.kind)], component.offset, component.bytes, steps,
           static_cast<double>(steps) * magnitudes[each].typicalUlp);
    }
    line("}};");
    line("differs |= compare({0}, {1}, here{2}, {3}, {4}, numbers{2}, {5});",
         literalOf(printable(snapshot_.memories[index].name)), literalOf(file), index, type.start,
         type.size, type.components.size());
  }

  Session& session_;
  const SnapshotInfo& snapshot_;
  const ReplayJob& job_;
  fs::path folder_;
  std::set<std::uint32_t> made_;
  std::string text_;
};

std::string readMeOf(Session& session, const SnapshotInfo& snapshot) {
  const std::vector<DeviceInfo> devices = session.devices();
  const auto device = std::ranges::find(devices, snapshot.device, &DeviceInfo::id);
  return wrapped(
             "",
             fmt::format(
                 "This repeats one launch of the OpenCL kernel {}, and compares its results with "
                 "those that were recorded on {}.",
                 snapshot.kernel,
                 device != devices.end() ? deviceText(*device) : "an unknown device")) +
         "\n    cc main.c -o reproducer -lOpenCL && ./reproducer\n\n"
         "It runs on the first GPU, or on the device whose name contains its argument. It exits "
         "with 0 if the\n"
         "results agree, 1 if they differ, and 2 if it cannot run the launch.\n\n"
         "kernel-*    the kernel's source\n"
         "launch.h    its arguments and sizes\n"
         "input-*     its buffers before the launch\n"
         "result-*    and after it, as they were recorded\n";
}

}  // namespace

void writeReproducer(Session& session, const SnapshotInfo& snapshot, const fs::path& folder) {
  std::error_code error;
  const bool isNew = fs::create_directories(folder, error);
  if (error)
    throw Error(fmt::format("cannot create the folder {}: {}", folder.string(), error.message()));
  if (!fs::is_empty(folder)) throw Error(folder.string() + " is not empty; name a new folder");
  try {
    const ReplayJob job = writeJob(session, snapshot, folder);
    writeFile(folder / "launch.h", Contents(LaunchWriter(session, snapshot, job, folder).write()));
    writeFile(folder / "main.c", Contents(std::string(kReproducerMain)));
    writeFile(folder / "README.txt", Contents(readMeOf(session, snapshot)));
  } catch (const std::runtime_error& failure) {
    for (const auto& entry : fs::directory_iterator(folder, error)) fs::remove(entry.path(), error);
    if (isNew) fs::remove(folder, error);
    throw Error(fmt::format("cannot write a reproducer of {}: {}", printable(snapshot.kernel),
                            failure.what()));
  }
}

}  // namespace bufscope
