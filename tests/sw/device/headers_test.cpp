// CUDA's headers, and what the compiler makes of the kernels that use them.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "tests/harness/command.hpp"

namespace heddle::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Outcome run_program(const std::string& name, unsigned lanes = 32) {
  return heddle_run({"--mode", "fast", "--set", "sm.warp_size=" + std::to_string(lanes)},
                    {built("tests/bin/cuda_" + name)});
}

TEST(Intrinsics, AgreeWithTheHostsArithmetic) {
  EXPECT_EQ(run_program("intrinsics").out, "193 of 193 agree\n");
}

TEST(Intrinsics, MathematicsKeepsToTheGuidesErrors) {
  EXPECT_EQ(run_program("accuracy").out, "78 of 78 agree\n");
}

TEST(Groups, WorkOnWarpsOf32And64) {
  constexpr int checks = 64 * (7 + 10 + 3 + 8);
  for (const unsigned lanes : {32, 64}) {
    EXPECT_EQ(run_program("groups", lanes).out, std::to_string(checks) + " passed, cudaSuccess\n");
  }
}

/// The launches of warp_widths.cu that are refused. Every other must be right.
std::set<std::string> refusals(unsigned lanes) {
  std::istringstream lines(run_program("warp_widths", lanes).out);
  std::string kernel, threads, verdict;
  lines >> kernel >> threads;
  EXPECT_EQ(threads, std::to_string(std::min(lanes, 32U)));
  std::set<std::string> refused;
  while (lines >> kernel >> threads >> verdict) {
    EXPECT_NE(verdict, "wrong") << kernel << " on " << lanes << " lanes";
    if (verdict == "refused") refused.insert(kernel.append(" ").append(threads));
  }
  return refused;
}

TEST(WarpWidths, AKernelIsRightOrRefused) {
  std::set<std::string> expected = {"bounded 33"};
  EXPECT_EQ(refusals(64), expected);
  EXPECT_EQ(refusals(32), expected);
  expected.insert({"fixed_vote 64", "fixed_distance 64", "fixed_leader 64", "slot_for_each_warp 64",
                   "lock_step 64", "parent 64"});
  EXPECT_EQ(refusals(16), expected);
  expected.insert("tiles_of_16 64");
  EXPECT_EQ(refusals(8), expected);
  expected.insert({"any_width 64", "segments_of_4 64"});
  EXPECT_EQ(refusals(12), expected);
  EXPECT_EQ(refusals(48), expected);
}

TEST(WarpWidths, ARefusalGivesTheLineAndTheKey) {
  const std::string errors = run_program("warp_widths", 8).err;
  EXPECT_THAT(errors, HasSubstr("a block has 33 threads, but its __launch_bounds__ allow 32"));
  EXPECT_THAT(errors,
              ContainsRegex("fixed_leader needs warps of 32 lanes, but the card's have 8 "
                            ".sm.warp_size.: .*warp_widths.cu:[0-9]+ takes 32 lanes for granted"));
}

class Source : public testing::Test {
 protected:
  Outcome cc(const std::string& name, const std::string& text, const Words& options) const {
    scratch.write(name, text);
    Words words = {"cc", name};
    words.insert(words.end(), options.begin(), options.end());
    return run_heddle(words, scratch.path());
  }

  Scratch scratch;
};

TEST_F(Source, MayVouchForAnyWarpSizeAndBringItsOwnAtomics) {
  const std::string program = R"(
    __device__ long long atomicAdd(long long*, long long) { return 7; }
    __global__ void count() {
      const int lanes = __popc(__ballot_sync(~0u, 1));
      if (threadIdx.x == 0) printf(" %d", printf("%d %lld", lanes, atomicAdd((long long*)0, 1)));
    }
    int main() { count<<<1, 32>>>(); return cudaDeviceSynchronize(); })";
  const Outcome built = cc("own.cu", program, {"-DHEDDLE_ANY_WARP_SIZE"});
  ASSERT_EQ(built.status, 0) << built.err;
#ifndef __SANITIZE_ADDRESS__  // the linker warns of what its library holds
  ASSERT_EQ(built.err, "");
#endif
  EXPECT_EQ(heddle_run({"--mode", "fast", "--set", "sm.warp_size=8"}, {scratch.path("a.out")}).out,
            "8 7 2");
}

TEST_F(Source, WithTooManyBytesOfArgumentsMakesNoObject) {
  const std::string big = "struct Big { char bytes[4092]; };";
  for (const Outcome& run :
       {cc("big.cu", big + "__global__ void k(struct Big big, char* out) {}", {"-dc"}),
        cc("big.cl", big + "kernel void k(struct Big big, global char* out) {}", {"-c"})}) {
    EXPECT_THAT(run.err, HasSubstr("kernel k take 4104 bytes, and the limit is 4096"));
    EXPECT_EQ(run.status, 1);
  }
  EXPECT_EQ(cc("fits.cl", big + "kernel void k(struct Big big, int last) {}", {"-c"}).status, 0);
}

TEST_F(Source, FindsTheToolkitsMacros) {
  std::string text =
      "#include <cuda.h>\n#include <device_functions.h>\n#include <math_functions.h>\n";
  const auto expect = [&](const Words& macros) {
    for (const std::string& macro : macros) {
      text.append("#ifndef ").append(macro).append("\n#error\n#endif\n");
    }
  };
  expect({"__CUDA_RUNTIME_H__", "__CUDA_RUNTIME_API_H__", "__DRIVER_TYPES_H__",
          "__HOST_DEFINES_H__", "__VECTOR_TYPES_H__", "__VECTOR_FUNCTIONS_H__",
          "__BUILTIN_TYPES_H__", "CUDA_VERSION"});
  text += "cudaError_t (CUDARTAPI *finish)(void) = cudaDeviceSynchronize;\n";
  EXPECT_EQ(cc("host.c", text, {"-c"}).err, "");
  expect({"__NVCC__", "__CUDACC_VER_BUILD__", "__CUDACC_VER_MAJOR__"});
  EXPECT_EQ(cc("both.cu", text, {"-c"}).err, "");
}

}  // namespace
}  // namespace heddle::test
