#include "sw/opencl/program.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "sw/opencl/entry.hpp"
#include "sw/opencl/platform.hpp"
#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::opencl {
namespace {

using compiler::BinaryKind;
using Status = compiler::Result::Status;
using Origin = Program::Origin;
using Build = Program::Build;

constexpr const char* source_name = "program.cl";

/// The callback that the calls to build, compile and link take.
class Notice {
 public:
  using Callback = void (*)(cl_program, void*);

  Notice(Callback callback, void* user_data) : callback_(callback), user_data_(user_data) {
    require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE);
  }

  void give(Program& program) const {
    if (callback_ == nullptr) return;
    runtime::call_back([*this, alive = share(program)] { callback_(alive->handle(), user_data_); });
  }

 private:
  Callback callback_;
  void* user_data_;
};

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::vector<Build> builds_for(const Devices& devices, const std::string& source = {}) {
  std::vector<Build> builds;
  for (const Device* device : devices) builds.push_back({device, source});
  return builds;
}

Status take_result(Build& build, compiler::Result result, BinaryKind wanted) {
  if (result.status == Status::built && compiler::kind_of(result.binary) != wanted) {
    result = {.status = Status::bad_options, .log = "error: only a link can create a library\n"};
  }
  if (result.status == Status::built && wanted == BinaryKind::executable) {
    try {
      build.module = std::make_shared<runtime::Module>(build.device->card(), result.binary);
    } catch (const runtime::Error& error) {
      result = {.log = result.log + error.what()};
    }
  }
  build.status = result.status == Status::built ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  build.binary = std::move(result.binary);
  build.log = std::move(result.log);
  return result.status;
}

cl_program create_from_source(Context& context, cl_uint count, const char** pieces,
                              const size_t* lengths) {
  require(count != 0 && pieces != nullptr, CL_INVALID_VALUE);
  std::string source;
  for (cl_uint index = 0; index < count; ++index) {
    require(pieces[index] != nullptr, CL_INVALID_VALUE);
    // Programs often count the terminating zero in a length.
    const size_t length = lengths != nullptr ? lengths[index] : 0;
    source.append(pieces[index],
                  length != 0 ? strnlen(pieces[index], length) : std::strlen(pieces[index]));
  }
  return create<Program>(context, Origin::source, builds_for(context.devices(), source)).handle();
}

/// Programs that cache binaries rely on a refusal here, when one is cut short or another device's.
bool is_usable(const std::string& binary) try {
  const BinaryKind kind = compiler::kind_of(binary);
  if (kind == BinaryKind::executable) const compiler::Module parsed(binary);
  return kind != BinaryKind::none;
} catch (const std::runtime_error&) {
  return false;
}

cl_program create_from_binary(Context& context, cl_uint count, const cl_device_id* devices,
                              const size_t* lengths, const unsigned char** binaries,
                              cl_int* statuses) {
  require(count != 0 && lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE);
  choose_from(context.devices(), count, devices);
  std::vector<Build> builds;
  cl_int worst = CL_SUCCESS;
  for (cl_uint index = 0; index < count; ++index) {
    cl_int status = CL_INVALID_VALUE;
    if (lengths[index] != 0 && binaries[index] != nullptr) {
      const std::string binary(reinterpret_cast<const char*>(binaries[index]), lengths[index]);
      status = is_usable(binary) ? CL_SUCCESS : CL_INVALID_BINARY;
      const Device* device = &lookup<Device>(devices[index]);
      if (std::ranges::count(builds, device, &Build::device) == 0)
        builds.push_back({device, binary, binary});
    }
    if (statuses != nullptr) statuses[index] = status;
    if (status != CL_SUCCESS) worst = status;
  }
  require(worst == CL_SUCCESS, worst);
  return create<Program>(context, Origin::binary, std::move(builds)).handle();
}

/// The device has no built-in kernels, so any name is invalid.
cl_program create_from_built_ins(Context& context, cl_uint count, const cl_device_id* devices,
                                 const char*) {
  choose_from(context.devices(), count, devices);
  throw Failure{CL_INVALID_VALUE};
}

void build(Program& program, cl_uint device_count, const cl_device_id* devices, const char* options,
           Notice::Callback callback, void* user_data) {
  const Devices chosen = choose_from(program.devices(), device_count, devices);
  const Notice notice(callback, user_data);
  require(program.origin() != Origin::link, CL_INVALID_OPERATION);
  const auto alive = share(program);
  const Status status = program.translate(chosen, [&](const Build& build) {
    return compiler::Request{.inputs = {{source_name, build.given}},
                             .options = text_or_empty(options)};
  });
  notice.give(program);
  require(status != Status::bad_options, CL_INVALID_BUILD_OPTIONS);
  require(status == Status::built, CL_BUILD_PROGRAM_FAILURE);
}

void compile(Program& program, cl_uint device_count, const cl_device_id* devices,
             const char* options, cl_uint header_count, const cl_program* headers,
             const char** header_names, Notice::Callback callback, void* user_data) {
  const Devices chosen = choose_from(program.devices(), device_count, devices);
  const Notice notice(callback, user_data);
  require((header_count == 0) == (headers == nullptr) &&
              (header_count == 0) == (header_names == nullptr),
          CL_INVALID_VALUE);
  require(program.origin() == Origin::source, CL_INVALID_OPERATION);
  compiler::Request request{.inputs = {{source_name, program.source()}},
                            .options = text_or_empty(options),
                            .output = BinaryKind::object};
  for (cl_uint index = 0; index < header_count; ++index) {
    const Program& header = lookup<Program>(headers[index]);
    require(header_names[index] != nullptr, CL_INVALID_VALUE);
    require(header.origin() == Origin::source, CL_INVALID_OPERATION);
    request.headers.push_back({header_names[index], header.source()});
  }
  const auto alive = share(program);
  const Status status = program.translate(chosen, [&](const Build&) { return request; });
  notice.give(program);
  require(status != Status::bad_options, CL_INVALID_COMPILER_OPTIONS);
  require(status == Status::built, CL_COMPILE_PROGRAM_FAILURE);
}

/// Null unless the program has an object or a library for the device.
const std::string* linkable(cl_program handle, const Device& device) {
  const Build* build = lookup<Program>(handle).build_for(device);
  const BinaryKind kind = build != nullptr ? compiler::kind_of(build->binary) : BinaryKind::none;
  return kind == BinaryKind::object || kind == BinaryKind::library ? &build->binary : nullptr;
}

/// A device for which no input has been compiled is left out of a link.
Devices devices_to_link(Devices devices, std::span<const cl_program> inputs) {
  std::erase_if(devices, [&](const Device* device) {
    return std::ranges::none_of(
        inputs, [&](cl_program input) { return linkable(input, *device) != nullptr; });
  });
  require(!devices.empty(), CL_INVALID_OPERATION);
  return devices;
}

compiler::Request link_request(const char* options, std::span<const cl_program> inputs,
                               const Device& device) {
  compiler::Request request{.options = text_or_empty(options)};
  if (request.options.find("-create-library") != std::string::npos) {
    request.output = BinaryKind::library;
  }
  for (const cl_program handle : inputs) {
    const std::string* binary = linkable(handle, device);
    require(binary != nullptr, CL_INVALID_OPERATION);
    request.inputs.push_back({"input" + std::to_string(request.inputs.size()), *binary});
  }
  return request;
}

/// Not an entry<>, because a link that fails still returns its program, for the log.
cl_program link(cl_context context, cl_uint device_count, const cl_device_id* devices,
                const char* options, cl_uint input_count, const cl_program* inputs,
                Notice::Callback callback, void* user_data, cl_int* error) {
  cl_program result = nullptr;
  const cl_int code = guarded([&] {
    auto& owner = lookup<Context>(context);
    const Devices chosen = choose_from(owner.devices(), device_count, devices);
    const auto program = std::make_shared<Program>(owner, Origin::link, builds_for(chosen));
    const Notice notice(callback, user_data);
    require(input_count != 0 && inputs != nullptr, CL_INVALID_VALUE);
    const std::span parts(inputs, input_count);
    const Status status = program->translate(
        devices_to_link(chosen, parts),
        [&](const Build& build) { return link_request(options, parts, *build.device); });
    require(status != Status::bad_options, CL_INVALID_LINKER_OPTIONS);
    program->retain();
    result = program->handle();
    notice.give(*program);
    require(status == Status::built, CL_LINK_PROGRAM_FAILURE);
  });
  if (error != nullptr) *error = code;
  return result;
}

std::string kernel_names(const Program& program) {
  std::string names;
  for (const compiler::Kernel& kernel : program.executable().contents().kernels()) {
    names += (names.empty() ? "" : ";") + kernel.name;
  }
  return names;
}

std::vector<size_t> binary_sizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const Build& build : program.builds()) sizes.push_back(build.binary.size());
  return sizes;
}

Answer program_info(const Program& program, cl_program_info name) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return program.references();
    case CL_PROGRAM_CONTEXT:
      return program.context().handle();
    case CL_PROGRAM_NUM_DEVICES:
      return static_cast<cl_uint>(program.builds().size());
    case CL_PROGRAM_DEVICES:
      return handles_of(program.devices());
    case CL_PROGRAM_SOURCE:
      return program.origin() == Origin::source ? program.source() : "";
    case CL_PROGRAM_BINARY_SIZES:
      return binary_sizes(program);
    case CL_PROGRAM_NUM_KERNELS:
      return program.executable().contents().kernels().size();
    case CL_PROGRAM_KERNEL_NAMES:
      return kernel_names(program);
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

void get_program_info(Program& program, cl_program_info name, size_t capacity, void* value,
                      size_t* size) {
  if (name != CL_PROGRAM_BINARIES) {
    return program_info(program, name).deliver(capacity, value, size);
  }
  // Here `value` is an input: a list of the places to which to copy each device's binary.
  const size_t list_bytes = program.builds().size() * sizeof(char*);
  if (auto* const* destination = static_cast<char**>(value)) {
    require(capacity >= list_bytes, CL_INVALID_VALUE);
    for (const Build& build : program.builds()) {
      if (*destination != nullptr) build.binary.copy(*destination, build.binary.size());
      ++destination;
    }
  }
  if (size != nullptr) *size = list_bytes;
}

cl_program_binary_type binary_type(const Build& build) {
  switch (compiler::kind_of(build.binary)) {
    case BinaryKind::object:
      return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case BinaryKind::library:
      return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    case BinaryKind::executable:
      return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    default:
      return CL_PROGRAM_BINARY_TYPE_NONE;
  }
}

Answer build_info(Program& program, Device& device, cl_program_build_info name) {
  const Build* build = program.build_for(device);
  require(build != nullptr, CL_INVALID_DEVICE);
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return build->status;
    case CL_PROGRAM_BUILD_OPTIONS:
      return build->options;
    case CL_PROGRAM_BUILD_LOG:
      return build->log;
    case CL_PROGRAM_BINARY_TYPE:
      return binary_type(*build);
    default:
      throw Failure{CL_INVALID_VALUE};
  }
}

}  // namespace

Devices Program::devices() const {
  Devices devices(builds_.size());
  std::ranges::transform(builds_, devices.begin(), &Build::device);
  return devices;
}

const Build* Program::build_for(const Device& device) const {
  const auto build = std::ranges::find(builds_, &device, &Build::device);
  return build == builds_.end() ? nullptr : &*build;
}

bool Program::describes_arguments() const {
  return origin_ != Origin::source || std::ranges::any_of(builds_, [](const Build& build) {
           return build.options.find("-cl-kernel-arg-info") != std::string::npos;
         });
}

Status Program::translate(const Devices& devices, const RequestFor& request_for) {
  std::vector<std::pair<Build*, compiler::Request>> jobs;
  for (Build& build : builds_) {
    if (std::ranges::count(devices, build.device) == 0) continue;
    require(build.status != CL_BUILD_IN_PROGRESS && live_kernels == 0, CL_INVALID_OPERATION);
    jobs.emplace_back(&build, request_for(build));
  }
  for (const auto& [build, request] : jobs) {
    build->status = CL_BUILD_IN_PROGRESS;
    build->options = request.options;
    build->module.reset();
  }
  Status worst = Status::built;
  compiler::Result result;
  const compiler::Request* compiled = nullptr;
  for (const auto& [build, request] : jobs) {
    // The cards are all alike, so one compilation serves all that have the same inputs.
    constexpr auto contents = &compiler::File::contents;
    if (compiled == nullptr ||
        !std::ranges::equal(compiled->inputs, request.inputs, {}, contents, contents)) {
      result = runtime::Device::compile(request);
      compiled = &request;
    }
    const Status status = take_result(*build, result, request.output);
    if (status != Status::built) worst = status;
  }
  return worst;
}

const runtime::Module& Program::executable() const {
  const auto built =
      std::ranges::find_if(builds_, [](const Build& build) { return build.module != nullptr; });
  require(built != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE);
  return *built->module;
}

void add_program_calls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<create_from_source>;
  table.clCreateProgramWithBinary = entry<create_from_binary>;
  table.clCreateProgramWithBuiltInKernels = entry<create_from_built_ins>;
  table.clRetainProgram = entry<retain<Program>>;
  table.clReleaseProgram = entry<release<Program>>;
  table.clBuildProgram = entry<build>;
  table.clCompileProgram = entry<compile>;
  table.clLinkProgram = link;
  table.clGetProgramInfo = entry<get_program_info>;
  table.clGetProgramBuildInfo = entry<build_info>;
}

}  // namespace heddle::opencl
