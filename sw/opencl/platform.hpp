#pragma once

#include <vector>

#include "sw/opencl/object.hpp"
#include "sw/runtime/device.hpp"

namespace heddle::opencl {

inline constexpr const char* vendor_name = "Heddle";
inline constexpr const char* profile_name = "FULL_PROFILE";
inline constexpr const char* version_text = "OpenCL 1.2 Heddle " HEDDLE_VERSION;

class Platform : public ObjectOf<cl_platform_id, CL_INVALID_PLATFORM> {
 public:
  static Platform& instance();
};

class Device;
using Devices = std::vector<const Device*>;

class Device : public ObjectOf<cl_device_id, CL_INVALID_DEVICE> {
 public:
  explicit Device(unsigned index) : index_(index) {}

  /// Fails with CL_DEVICE_NOT_FOUND unless there is one. The default device is the first card.
  static Devices of_type(cl_device_type types);

  unsigned index() const { return index_; }
  /// Boots it if need be.
  runtime::Device& card() const { return runtime::Device::at(index_); }

  static constexpr cl_command_queue_properties queue_properties =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
  /// What a sub-buffer's origin must be a multiple of: the size of a long16.
  static constexpr size_t buffer_alignment = 128;
  static cl_ulong max_buffer_bytes();

 private:
  unsigned index_;
};

/// The devices in a program's list, each once. It is empty if the list is absent.
Devices devices_in(cl_uint count, const cl_device_id* list);
/// The same for a choice among `all`, which an absent list stands for.
Devices choose_from(const Devices& all, cl_uint count, const cl_device_id* list);
std::vector<cl_device_id> handles_of(const Devices& devices);

}  // namespace heddle::opencl
