#include "sw/opencl/context.hpp"

#include <set>

#include "sw/opencl/entry.hpp"
#include "sw/opencl/platform.hpp"

namespace heddle::opencl {
namespace {

std::vector<cl_context_properties> checked_copy(const cl_context_properties* properties) {
  if (properties == nullptr) return {};
  std::set<cl_context_properties> seen;
  const cl_context_properties* pair = properties;
  for (; pair[0] != 0; pair += 2) {
    require(seen.insert(pair[0]).second, CL_INVALID_PROPERTY);
    if (pair[0] == CL_CONTEXT_PLATFORM) {
      lookup<Platform>(reinterpret_cast<cl_platform_id>(pair[1]));
    } else {
      require(pair[0] == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY);
    }
  }
  return {properties, pair + 1};
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, Context::Listener listener,
                          void* user_data) {
  require(count != 0, CL_INVALID_VALUE);
  return create<Context>(devices_in(count, devices), properties, listener, user_data).handle();
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type types,
                                    Context::Listener listener, void* user_data) {
  return create<Context>(Device::of_type(types), properties, listener, user_data).handle();
}

Answer context_info(Context& context, cl_context_info name) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return context.references();
    case CL_CONTEXT_NUM_DEVICES:
      return static_cast<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES:
      return handles_of(context.devices());
    case CL_CONTEXT_PROPERTIES:
      return context.properties();
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

Context::Context(Devices devices, const cl_context_properties* properties, Listener listener,
                 void* user_data)
    : devices_(std::move(devices)),
      properties_(checked_copy(properties)),
      listener_(listener),
      user_data_(user_data) {
  require(listener != nullptr || user_data == nullptr, CL_INVALID_VALUE);
}

void Context::notify(std::string message) const {
  if (listener_ == nullptr) return;
  runtime::call_back([listener = listener_, user_data = user_data_, message = std::move(message)] {
    listener(message.c_str(), nullptr, 0, user_data);
  });
}

void add_context_calls(cl_icd_dispatch& table) {
  table.clCreateContext = entry<create_context>;
  table.clCreateContextFromType = entry<create_context_from_type>;
  table.clRetainContext = entry<retain<Context>>;
  table.clReleaseContext = entry<release<Context>>;
  table.clGetContextInfo = entry<context_info>;
}

}  // namespace heddle::opencl
