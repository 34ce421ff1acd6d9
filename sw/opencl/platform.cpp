#include "sw/opencl/platform.hpp"

#include <algorithm>
#include <string_view>

#include "sw/opencl/entry.hpp"

namespace heddle::opencl {
namespace {

void check_platform(cl_platform_id platform) {
  if (platform != nullptr) lookup<Platform>(platform);
}

template <class Handle>
void check_list(cl_uint capacity, const Handle* list, const cl_uint* count) {
  require(list != nullptr ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
}

void get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  check_list(capacity, platforms, count);
  if (platforms != nullptr) platforms[0] = Platform::instance().handle();
  if (count != nullptr) *count = 1;
}

void get_devices(cl_platform_id platform, cl_device_type types, cl_uint capacity,
                 cl_device_id* devices, cl_uint* count) {
  check_platform(platform);
  check_list(capacity, devices, count);
  if (count != nullptr) *count = 0;
  const std::vector<cl_device_id> found = handles_of(Device::of_type(types));
  if (devices != nullptr)
    std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), devices);
  if (count != nullptr) *count = found.size();
}

Answer platform_info(cl_platform_id platform, cl_platform_info name) {
  check_platform(platform);
  switch (name) {
    case CL_PLATFORM_PROFILE:
      return profile_name;
    case CL_PLATFORM_VERSION:
      return version_text;
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
      return vendor_name;
    case CL_PLATFORM_EXTENSIONS:
      return "cl_khr_icd";
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return "HEDDLE";
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

void* extension_function(const char* name) {
  if (name == nullptr) return nullptr;
  const std::string_view wanted = name;
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(entry<get_platforms>);
  if (wanted == "clCreateCommandQueueWithPropertiesKHR") {
    return reinterpret_cast<void*>(dispatch_table().clCreateCommandQueueWithProperties);
  }
  // Loaders ask for this one before they have a dispatch table.
  if (wanted == "clGetPlatformInfo") return reinterpret_cast<void*>(entry<platform_info>);
  return nullptr;
}

}  // namespace

Platform& Platform::instance() {
  static Platform& platform = create<Platform>();
  return platform;
}

void add_platform_calls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<get_platforms>;
  table.clGetPlatformInfo = entry<platform_info>;
  table.clGetDeviceIDs = entry<get_devices>;
  table.clGetExtensionFunctionAddress = extension_function;
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id, const char* name) {
    return extension_function(name);
  };
  // The compiler is a process of its own, so there is never one to unload.
  table.clUnloadCompiler = []() -> cl_int { return CL_SUCCESS; };
  table.clUnloadPlatformCompiler = entry<check_platform>;
}

}  // namespace heddle::opencl

/// The library's only exported symbol, from which the ICD loader reaches all the rest.
extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  return heddle::opencl::extension_function(name);
}
