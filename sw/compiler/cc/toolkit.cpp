#include "sw/compiler/cc/toolkit.hpp"

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Regex.h>

#include "heddle/device/cuda_version.h"
#include "sw/compiler/cc/error.hpp"
#include "sw/compiler/cc/files.hpp"

namespace heddle::compiler {
namespace {

constexpr int major_version = CUDART_VERSION / 1000, minor_version = CUDART_VERSION % 1000 / 10;

std::string toolkit_folder() { return installed("lib/heddle/cuda"); }

}  // namespace

unsigned architecture_in(const std::string& text) {
  if (text == "native") return default_architecture;
  if (text == "all" || text == "all-major") return *std::rbegin(architectures);
  llvm::SmallVector<llvm::StringRef> found;
  if (!llvm::Regex("(sm|compute|lto)_([0-9]{2,3})").match(text, &found)) {
    throw OptionError("takes a name such as sm_75, not '" + text + "'");
  }
  const unsigned wanted = std::stoi(found[2].str());
  unsigned nearest = architectures[0];
  for (const unsigned each : architectures) {
    if (each <= wanted) nearest = each;
  }
  return nearest;
}

std::string version_text() {
  return fmt::format("heddle cc, on LLVM " LLVM_VERSION_STRING
                     "\nIt stands in for nvcc: NVIDIA (R) Cuda compiler driver\n"
                     "Cuda compilation tools, release {0}.{1}, V{0}.{1}.0\n",
                     major_version, minor_version);
}

std::string toolkit_text(const Options& options) {
  return fmt::format(
      "#$ TOP={0}\n#$ INCLUDES=\"-I{0}/include\"\n#$ LIBRARIES={1}\n#$ TARGET=-arch compute_{2}\n",
      toolkit_folder(), as_shell_word(library_search()),
      options.architecture.value_or(default_architecture));
}

Words version_macros() {
  return {fmt::format("-D__CUDACC_VER_MAJOR__={}", major_version),
          fmt::format("-D__CUDACC_VER_MINOR__={}", minor_version)};
}

std::string library_search() { return "-L" + toolkit_folder() + "/lib64"; }

}  // namespace heddle::compiler
