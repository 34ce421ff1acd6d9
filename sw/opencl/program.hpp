#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sw/compiler/client/compile.hpp"
#include "sw/opencl/context.hpp"
#include "sw/runtime/module.hpp"

namespace heddle::opencl {

class Program : public InContext<cl_program, CL_INVALID_PROGRAM> {
 public:
  enum class Origin { source, binary, link };

  /// What the program is for one of its devices.
  struct Build {
    const Device* device;
    /// The source or the binary that the program passed in.
    std::string given;
    std::string binary, options, log;
    cl_build_status status = CL_BUILD_NONE;
    std::shared_ptr<const runtime::Module> module;
  };
  using RequestFor = std::function<compiler::Request(const Build&)>;

  Program(Context& context, Origin origin, std::vector<Build> builds)
      : InContext(context), origin_(origin), builds_(std::move(builds)) {}

  Origin origin() const { return origin_; }
  const std::string& source() const { return builds_.front().given; }
  Devices devices() const;
  const std::vector<Build>& builds() const { return builds_; }
  /// Null unless it is one of the program's devices.
  const Build* build_for(const Device& device) const;
  /// OpenCL withholds the arguments' names and types unless a source was built to give them.
  bool describes_arguments() const;

  /// Compiles, links or does both, and loads each result that is an executable. Gives the status of
  /// the last that failed.
  compiler::Result::Status translate(const Devices& devices, const RequestFor& request_for);
  /// The first device's that has one. Fails with CL_INVALID_PROGRAM_EXECUTABLE if none has.
  const runtime::Module& executable() const;

  /// A program cannot be built again while it has kernels.
  unsigned live_kernels = 0;

 private:
  Origin origin_;
  std::vector<Build> builds_;
};

}  // namespace heddle::opencl
