#include "capture/probe/driver.h"

#include <dlfcn.h>

#include <vector>

namespace bufscope::probe {
namespace {

template <typename GetInfo, typename Handle>
std::string textOf(GetInfo getInfo, Handle handle, cl_uint name) {
  std::size_t size = 0;
  if (getInfo(handle, name, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::vector<char> text(size + 1);
  return getInfo(handle, name, size, text.data(), nullptr) == CL_SUCCESS ? text.data() : "";
}

template <typename Handle, typename GetIds, typename... Arguments>
std::vector<Handle> listOf(GetIds getIds, Arguments... arguments) {
  cl_uint count = 0;
  if (getIds(arguments..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Handle> handles(count);
  if (getIds(arguments..., count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

}  // namespace

std::vector<cl_platform_id> Driver::platforms() const {
  return listOf<cl_platform_id>(clGetPlatformIDs);
}

std::vector<cl_device_id> Driver::devices() const {
  return listOf<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL);
}

std::string Driver::platformName() const {
  return textOf(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
}

DeviceName Driver::name() const {
  return {textOf(clGetDeviceInfo, device, CL_DEVICE_NAME), platformName(),
          textOf(clGetDeviceInfo, device, CL_DRIVER_VERSION)};
}

bool Driver::hasExtension(const std::string& extension) const {
  const std::string listed = " " + textOf(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + " ";
  return listed.find(" " + extension + " ") != std::string::npos;
}

void* Driver::extensionFunction(const std::string& extension, const char* function) const {
  if (!hasExtension(extension)) return nullptr;
  void* exported = dlsym(library, function);
  if (exported != nullptr || clGetExtensionFunctionAddressForPlatform == nullptr) return exported;
  return clGetExtensionFunctionAddressForPlatform(platform, function);
}

std::optional<Driver> openLibrary(const std::string& library) {
  Driver driver;
  driver.library = dlopen(library.c_str(), RTLD_NOW);
  if (driver.library == nullptr) return std::nullopt;
#define BUFSCOPE_FIND(name) \
  driver.name = reinterpret_cast<decltype(driver.name)>(dlsym(driver.library, #name));
#define BUFSCOPE_REQUIRE(name) \
  BUFSCOPE_FIND(name)          \
  if (driver.name == nullptr) return std::nullopt;
  BUFSCOPE_PROBE_FUNCTIONS(BUFSCOPE_REQUIRE)
  BUFSCOPE_PROBE_LATER_FUNCTIONS(BUFSCOPE_FIND)
#undef BUFSCOPE_REQUIRE
#undef BUFSCOPE_FIND
  return driver;
}

std::optional<Driver> findDevice(const std::string& library, const DeviceName& wanted) {
  auto driver = openLibrary(library);
  if (!driver) return std::nullopt;
  for (cl_platform_id platform : driver->platforms()) {
    driver->platform = platform;
    // Listing the devices of other platforms would start their drivers for nothing.
    if (driver->platformName() != wanted.platform) continue;
    for (cl_device_id device : driver->devices()) {
      driver->device = device;
      if (driver->name() == wanted) return driver;
    }
  }
  return std::nullopt;
}

}  // namespace bufscope::probe
