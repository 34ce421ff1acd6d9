"""Many registers, vectors and constant operands, from the source to the card."""

import random
import re
from itertools import product

from command import CommandTest

THREADS, MASK = 64, 0xFFFFFFFF
GRID = f"groups = 1\nlocal = {THREADS}"


def mix(a, b):
    return (a * 5 + (b >> 3)) & MASK


def crowded(seed, count):
    """A kernel with `count` values live round a divergent loop with calls, and its answers."""
    generator = random.Random(seed)
    steps = [(target, generator.randrange(count), generator.randrange(count),
              generator.choice(["sum", "sum", "choice", "call", "if"]), generator.getrandbits(32))
             for target in generator.sample(range(count), count)]
    forms = {"sum": "v{0} = v{0} * v{1} + {4}u;", "choice": "v{0} += v{1} & 4 ? v{2} : {4}u;",
             "call": "v{0} ^= mix(v{1}, v{2});", "if": "if (v{1} % 3 == 0) out[0] = v{0} -= v{2};"}
    source = "\n".join([
        "__attribute__((noinline)) uint mix(uint a, uint b) { return a * 5 + (b >> 3); }",
        "kernel void k(global uint* out) {",
        "uint t = get_global_id(0);", f"out += t * {count};",
        *(f"uint v{each} = t * {2 * each + 1} + out[{each}];" for each in range(count)),
        "for (uint round = 0; round <= t % 3; ++round) {",
        *(forms[step[3]].format(*step) for step in steps), "}",
        *(f"out[{each}] = v{each};" for each in range(count)), "}"])
    answers = []
    for thread in range(THREADS):
        v = [thread * (2 * each + 1) + 9 for each in range(count)]
        for _ in range(thread % 3 + 1):
            for target, a, b, kind, number in steps:
                v[target] = MASK & {
                    "sum": v[target] * v[a] + number,
                    "choice": v[target] + (v[b] if v[a] & 4 else number),
                    "call": v[target] ^ mix(v[a], v[b]),
                    "if": v[target] - (0 if v[a] % 3 else v[b])}[kind]
        answers += v
    return source, f"out = {{ count = {len(answers)}, fill = 9, expect = {answers} }}"


def tile_of_sums(side, bounds=""):
    """side² values are live throughout its loop."""
    return f"""
        __global__ void {bounds} k(float* out, const float* in, int n) {{
          float sum[{side}][{side}] = {{}};
          #pragma unroll 1
          for (int i = 0; i < n; ++i, in += 99)
            for (int y = 0; y < {side}; ++y)
              for (int x = 0; x < {side}; ++x)
                sum[y][x] += in[threadIdx.x + y] * in[threadIdx.x + 40 + x];
          for (int y = 0; y < {side}; ++y)
            for (int x = 0; x < {side}; ++x) out[(y * {side} + x) * n + threadIdx.x] = sum[y][x];
        }}"""


class Registers(CommandTest):
    def usage(self, source, *options):
        """Registers and bytes of stack."""
        report = self.heddle("cc", self.write("k.cu", source), "-o", "k.elf", "--resource-usage",
                             *options).stderr
        return tuple(map(int, re.search(r"(\d+) registers, (\d+) bytes", report).groups()))

    def test_crowded_kernels_are_right_under_every_cap_and_mechanism(self):
        mechanisms = ["independent", "priority", "stack", "minpc"]
        for seed, (count, cap) in enumerate([(40, 255), (200, 255), (300, 255), (90, 64), (60, 30),
                                             (60, 12), (33, 33), (120, 100)]):
            with self.subTest(count=count, cap=cap):
                stats, _ = self.simulate(
                    "--set", f"compiler.max_registers={cap}",
                    "--set", f"sm.divergence={mechanisms[seed % 4]}",
                    "--mode", ["timed", "fast"][seed // 4],
                    self.launch_file(*crowded(seed, count), GRID))
                self.assertLessEqual(stats["kernels"][0]["registers"], cap)

    def test_a_callee_keeps_its_callers_upper_registers(self):
        count = 50
        values = ", ".join(f"v{each} = seed * {each + 2} ^ depth" for each in range(count))
        total = " ^ ".join(f"v{each} * below" for each in range(count))
        source = f"""
            __device__ __noinline__ unsigned deep(unsigned seed, unsigned depth) {{
              unsigned {values};
              asm("" : {", ".join(f'"+r"(v{each})' for each in range(0, count, 3))});
              const unsigned below = depth == 0 ? 3 : deep(seed + 1, depth - 1) | 1;
              return {total};
            }}
            __global__ void k(unsigned* out) {{
              out[threadIdx.x] = deep(threadIdx.x, threadIdx.x % 4);
            }}"""

        def deep(seed, depth):
            below, result = deep(seed + 1, depth - 1) | 1 if depth else 3, 0
            for each in range(count):
                result ^= (seed * (each + 2) ^ depth) * below & MASK
            return result

        expected = [deep(thread, thread % 4) for thread in range(THREADS)]
        arguments = f'out = {{ type = "uint", count = {THREADS}, expect = {expected} }}'
        stats, _ = self.simulate(self.launch_file(source, arguments, GRID, "kernel.cu"))
        self.assertGreater(stats["kernels"][0]["registers"], 32)

    def test_a_tile_of_sums_does_not_spill(self):
        registers, stack = self.usage(tile_of_sums(8))
        self.assertTrue(64 + 8 < registers <= 128, registers)
        self.assertEqual(stack, 0)

    def test_each_cap_trades_registers_for_spills(self):
        for cap, bounds, options in [(48, "", ["-maxrregcount=48"]),
                                     (40, "", ["--set", "compiler.max_registers=40"]),
                                     (65536 // 1024, "__launch_bounds__(1024)", []),
                                     (56, "__launch_bounds__(288, 4)", []),
                                     (65536 // 2048, "__launch_bounds__(256, 8)", [])]:
            with self.subTest(bounds=bounds, options=options):
                registers, stack = self.usage(tile_of_sums(8, bounds), *options)
                self.assertIn(registers, range(cap - 2, cap + 1))
                self.assertGreater(stack, 0)

    def test_launch_bounds_override_maxrregcount(self):
        source = tile_of_sums(8, "__launch_bounds__(256)")
        self.assertEqual(self.usage(source, "-maxrregcount=32")[1], 0)

    def test_sums_that_share_loads_fall_into_step(self):
        # In the order of the source, the loads of 8 rows of 15 are live at once.
        registers, stack = self.usage("""
            __constant__ float weights[15][15];
            __global__ void k(float* out, const float* __restrict__ in) {
              float sum[5] = {};
              #pragma unroll
              for (int y = 0; y < 15; ++y)
                #pragma unroll
                for (int x = 0; x < 15; ++x)
                  for (int row = 0; row < 5; ++row)
                    sum[row] += in[threadIdx.x + (y + 2 * row) * 20 + x] * weights[y][x];
              for (int row = 0; row < 5; ++row) out[threadIdx.x + 64 * row] = sum[row];
            }""")
        self.assertLessEqual(registers, 64)
        self.assertEqual(stack, 0)

    def test_loads_of_one_place_are_one_and_aligned_neighbours_a_vector(self):
        source = """__global__ void k(int* out) {
          __shared__ int tile[80][4];
          const int t = threadIdx.x;
          for (int i = t; i < 320; i += blockDim.x) tile[i / 4][i % 4] = i;
          __syncthreads();
          int sum = 0;
          for (int near = 0; near < 3; ++near)
            for (int far = 0; far < 3; ++far)
              for (int x = 0; x < 4; ++x) sum = 3 * sum + tile[t + near + 2 * far][x];
          out[t] = sum & 0xFFFF;
        }"""
        expected = [0] * THREADS
        for thread, near, far, x in product(range(THREADS), range(3), range(3), range(4)):
            expected[thread] = 3 * expected[thread] + 4 * (thread + near + 2 * far) + x & 0xFFFF
        arguments = f"out = {{ count = {THREADS}, expect = {expected} }}"
        stats, _ = self.simulate(self.launch_file(source, arguments, GRID, "kernel.cu"))
        stores, rows = 5, 7
        self.assertEqual(stats["kernels"][0]["counters"]["shared.accesses"], 2 * (stores + rows))

    def test_an_unrolled_window_loads_each_shared_word_once(self):
        source = """__global__ void k(float* out) {
          __shared__ float patch[20][300];
          patch[threadIdx.y][threadIdx.x] = out[threadIdx.x];
          __syncthreads();
          float sum[4][4] = {};
          #pragma unroll
          for (int i = 0; i < 15; ++i)
            #pragma unroll
            for (int j = 0; j < 15; ++j)
              for (int y = 0; y < 4; ++y)
                for (int x = 0; x < 4; ++x)
                  sum[y][x] += patch[threadIdx.y + y + i][threadIdx.x + 64 * x + j] * (i + .5f);
          for (int i = 0; i < 16; ++i) out[threadIdx.x + 64 * i] = sum[i / 4][i % 4];
        }"""
        arguments = 'out = { type = "float", count = 1024 }'
        stats, _ = self.simulate(self.launch_file(source, arguments, GRID, "kernel.cu"))
        self.assertEqual(stats["kernels"][0]["counters"]["shared.accesses"], 2 * (1 + 18 * 4 * 15))

    def test_occupancy_follows_from_the_registers(self):
        stats, _ = self.simulate(self.launch_file(*crowded(1, 200), GRID))
        kernel = stats["kernels"][0]
        self.assertGreater(kernel["registers"], 200)
        self.assertEqual(kernel["occupancy"]["groups"], 65536 // (THREADS * kernel["registers"]))

    def test_arguments_and_constants_are_operands(self):
        source = """
            __constant__ float table[3] = {0.5f, 2, 8};
            __global__ void k(float* out, float scale) {
              out[threadIdx.x] = (threadIdx.x * scale + 1.25f) * table[2];
            }"""
        expected = [(thread * 3 + 1.25) * 8 for thread in range(THREADS)]
        arguments = f'scale = 3.0\nout = {{ type = "float", count = 64, expect = {expected} }}'
        stats, _ = self.simulate(self.launch_file(source, arguments, GRID, "kernel.cu"))
        self.assertEqual(stats["kernels"][0]["counters"]["sm.issued.memory"], THREADS // 32)

    def test_floats_that_start_a_loop_may_be_constants(self):
        source = """kernel void k(global float* out, float one, int rounds) {
          float2 x = (float2)(0, 1) * one;
          for (int i = 0; i < rounds; ++i) x = fma(x, one, one);
          out[0] = x.s0 + x.s1;
        }"""
        arguments = "one = 2.0\nrounds = 3\nout = { count = 1, expect = [44] }"
        self.simulate(self.launch_file(source, arguments))

    def test_a_struct_is_copied_in_its_widest_pieces(self):
        # Those that may overlap become moves. Each piece is a load and a store of two warps.
        for members, words, pieces in [("float4 a, b;", 8, 2), ("long a, b, c;", 6, 3),
                                       ("int a[5];", 5, 5), ("int4 a[40];", 160, 40)]:
            source = f"""struct S {{ {members} }};
                __global__ void k(int* out, int from) {{
                  S* all = (S*)out + 2 * threadIdx.x;
                  const S kept = all[from];
                  all[0] = kept;
                }}"""
            given = list(range(2 * words * THREADS))
            expected = [each + words * (each // words % 2 == 0) for each in given]
            arguments = f"from = 1\nout = {{ values = {given}, expect = {expected} }}"
            with self.subTest(members):
                stats, _ = self.simulate(self.launch_file(source, arguments, GRID, "kernel.cu"))
                self.assertEqual(stats["kernels"][0]["counters"]["sm.issued.memory"], pieces * 4)

    def test_loads_of_global_vectors_pass_stores_to_shared_memory(self):
        source = """__global__ void k(float* out, const float4* in, int rounds) {
          __shared__ float4 tiles[2][64];
          #pragma unroll 1
          for (int round = 0; round < rounds; ++round) {
            for (int tile = 0; tile < 2; ++tile) {
              const float4 four = in[(tile * rounds + round) * 64 + threadIdx.x];
              tiles[tile][threadIdx.x] = make_float4(four.x, four.y, four.z, four.w);
            }
            __syncthreads();
            atomicAdd(out, tiles[round % 2][63 - threadIdx.x].y);
          }
        }"""
        code = self.heddle("cc", "-S", self.write("k.cu", source), "-o", "-").stdout
        self.assertEqual(re.findall(r"^\s+([ls])[wd]\s", code, re.M)[:4], ["l", "l", "s", "s"])

    def test_the_default_cache_operator_reaches_global_accesses(self):
        source = self.write("k.cu", "__global__ void k(int* out) { out[1] = out[0]; }")
        self.heddle("cc", source, "-o", "k.elf", "-Xptxas", "-dlcm=cg,-dscm=cs")
        launch = f'file = "k.elf"\n{GRID}\n[arguments]\nout = {{ type = "int", count = 2 }}'
        stats = str(self.simulate(self.write("launch.toml", launch))[0])
        self.assertIn("lw.coherent", stats)
        self.assertIn("sw.streaming", stats)

    def test_a_cold_function_may_round(self):
        source = """__attribute__((cold, noinline)) float down(float x) { return floor(x); }
                    kernel void k(global float* out) { out[0] = down(out[1]); }"""
        arguments = "out = { count = 2, fill = 2.5, expect = [2, 2.5] }"
        self.simulate(self.launch_file(source, arguments))

    def test_a_vector_is_one_access_in_every_space(self):
        for vector, count in [("uint4", 4), ("ulong2", 2), ("uint2", 2), ("uchar16", 16)]:
            source = f"""kernel void k(global {vector}* out, constant {vector}* in) {{
              local {vector} tile[64];
              const size_t t = get_local_id(0);
              tile[t] = out[t] + in[0];
              barrier(CLK_LOCAL_MEM_FENCE);
              out[t] = tile[t ^ 1] + ({vector})(1);
            }}"""
            arguments = (f"out = {{ count = 64, fill = 2, expect = {[8] * 64 * count} }}\n"
                         "in = { count = 1, fill = 5 }")
            with self.subTest(vector):
                stats, _ = self.simulate(self.launch_file(source, arguments, GRID))
                self.assertEqual(stats["kernels"][0]["counters"]["sm.issued.memory"], 5 * 2)
