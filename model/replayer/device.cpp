#include "model/replayer/device.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "capture/posix/files.h"
#include "capture/wire/handshake.h"
#include "model/data/wording.h"

namespace bufscope::replayer {
namespace {

template <typename GetInfo, typename... Subject>
std::string textOf(GetInfo getInfo, Subject... subject) {
  std::size_t size = 0;
  if (getInfo(subject..., 0, nullptr, &size) != CL_SUCCESS) return "";
  std::vector<char> text(size + 1);
  return getInfo(subject..., size, text.data(), nullptr) == CL_SUCCESS ? text.data() : "";
}

template <typename Handle, typename GetIds, typename... Subject>
std::vector<Handle> listOf(GetIds getIds, Subject... subject) {
  cl_uint count = 0;
  if (getIds(subject..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Handle> handles(count);
  return getIds(subject..., count, handles.data(), nullptr) == CL_SUCCESS ? handles
                                                                          : std::vector<Handle>();
}

}  // namespace

void* functionNamed(const char* name) {
  const char* chosen = std::getenv(wire::kRealLibraryVariable);
  const char* file = chosen != nullptr && *chosen != '\0' ? chosen : "libOpenCL.so.1";
  static void* const kLibrary = dlopen(file, RTLD_NOW);
  if (kLibrary == nullptr)
    throw std::runtime_error(fmt::format("this machine has no {}; {} names another library", file,
                                         wire::kRealLibraryVariable));
  void* function = dlsym(kLibrary, name);
  if (function == nullptr) throw std::runtime_error(fmt::format("{} has no {}", file, name));
  return function;
}

void check(cl_int status, const std::string& doing) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(fmt::format("{} fails here with {}", doing, statusText(status)));
}

std::string readFile(const std::string& name) {
  const posix::Descriptor file(open(name.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) posix::throwErrno("cannot read " + name);
  return posix::readAll(file.get());
}

Device::Device(const std::string& wanted) {
  std::vector<std::string> others;
  for (const cl_device_type type :
       std::initializer_list<cl_device_type>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id platform : listOf<cl_platform_id>(BUFSCOPE_CL(clGetPlatformIDs))) {
      for (cl_device_id device :
           listOf<cl_device_id>(BUFSCOPE_CL(clGetDeviceIDs), platform, type)) {
        const std::string name = textOf(BUFSCOPE_CL(clGetDeviceInfo), device, CL_DEVICE_NAME);
        const std::string maker =
            textOf(BUFSCOPE_CL(clGetPlatformInfo), platform, CL_PLATFORM_NAME);
        const std::string both = fmt::format("{} ({})", name, maker);
        if (type == CL_DEVICE_TYPE_ALL) others.push_back(both);
        if (device_ != nullptr || strcasestr(both.c_str(), wanted.c_str()) == nullptr) continue;
        device_ = device;
        names_ = fmt::format("{1}{0}{2}{0}{3}", '\0', name, maker,
                             textOf(BUFSCOPE_CL(clGetDeviceInfo), device, CL_DRIVER_VERSION));
      }
    }
  }
  if (device_ == nullptr)
    throw std::runtime_error(others.empty() ? "this machine has no OpenCL device"
                                            : fmt::format("no device is called '{}'; there is {}",
                                                          wanted, listText(others)));
  cl_int status = CL_SUCCESS;
  context_ = BUFSCOPE_CL(clCreateContext)(nullptr, 1, &device_, nullptr, nullptr, &status);
  check(status, "creating a context");
  queue_ = BUFSCOPE_CL(clCreateCommandQueue)(context_, device_, 0, &status);
  check(status, "creating a queue");
}

void Device::checkBuild(cl_int status, cl_program program) const {
  constexpr std::size_t kLongest = 200;
  if (status == CL_SUCCESS) return;
  const std::string log = program != nullptr ? textOf(BUFSCOPE_CL(clGetProgramBuildInfo), program,
                                                      device_, CL_PROGRAM_BUILD_LOG)
                                             : "";
  const std::size_t error = log.find("error");
  if (error == std::string::npos) return check(status, "building its program");
  throw std::runtime_error("its program does not build here: " +
                           log.substr(error, std::min(log.find('\n', error) - error, kLongest)));
}

cl_program Device::build(const std::vector<ReplayJob::Unit>& units) const {
  std::vector<cl_program> programs;
  cl_int status = CL_SUCCESS;
  for (const ReplayJob::Unit& unit : units) {
    const std::string code = readFile(unit.file);
    const char* text = code.c_str();
    const std::size_t size = code.size();
    cl_program program = programs.emplace_back(
        unit.isIl ? BUFSCOPE_CL(clCreateProgramWithIL)(context_, text, size, &status)
                  : BUFSCOPE_CL(clCreateProgramWithSource)(context_, 1, &text, &size, &status));
    check(status, "creating its program");
    checkBuild(units.size() == 1
                   ? BUFSCOPE_CL(clBuildProgram)(program, 1, &device_, unit.options.c_str(),
                                                 nullptr, nullptr)
                   : BUFSCOPE_CL(clCompileProgram)(program, 1, &device_, unit.options.c_str(), 0,
                                                   nullptr, nullptr, nullptr, nullptr),
               program);
  }
  if (programs.size() == 1) return programs.front();
  cl_program linked = BUFSCOPE_CL(clLinkProgram)(context_, 1, &device_, "", programs.size(),
                                                 programs.data(), nullptr, nullptr, &status);
  checkBuild(status, linked);
  return linked;
}

cl_program Device::programOf(const std::vector<ReplayJob::Unit>& units) {
  std::string key;
  for (const ReplayJob::Unit& unit : units) key += unit.file + '\0' + unit.options + '\0';
  const auto known = programs_.find(key);
  return known != programs_.end() ? known->second : programs_[key] = build(units);
}

}  // namespace bufscope::replayer
