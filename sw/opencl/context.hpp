#pragma once

#include <string>
#include <vector>

#include "sw/opencl/platform.hpp"

namespace heddle::opencl {

class Context : public ObjectOf<cl_context, CL_INVALID_CONTEXT> {
 public:
  using Listener = void (*)(const char* message, const void*, size_t, void* user_data);

  Context(Devices devices, const cl_context_properties* properties, Listener listener,
          void* user_data);

  const Devices& devices() const { return devices_; }
  const std::vector<cl_context_properties>& properties() const { return properties_; }
  /// Tells the program's error callback, if it gave one.
  void notify(std::string message) const;

  /// Those whose status the program has yet to set.
  size_t pending_user_events = 0;

 private:
  Devices devices_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  void* user_data_;
};

/// An object that belongs to a context, and keeps it alive.
template <class Handle, cl_int invalid>
class InContext : public ObjectOf<Handle, invalid> {
 public:
  explicit InContext(Context& context) : context_(share(context)) {}

  Context& context() const { return *context_; }
  void require_context(const Context& other) const {
    require(context_.get() == &other, CL_INVALID_CONTEXT);
  }

 private:
  std::shared_ptr<Context> context_;
};

}  // namespace heddle::opencl
