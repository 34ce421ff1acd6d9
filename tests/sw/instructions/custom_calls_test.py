"""Custom instructions give their results in each language and mode, and tools name them."""

import json
import re
import socket
import subprocess
from typing import Any

from command import BUILD, HEDDLE, PYTHON, CommandTest
from plugins import MODES, ODD

BLEND = """kernel void k(global double* out, float weight) {
  long id = get_global_id(0);
  out[id] = __custom_blend(weight, id, -(1L << 40) * id) + __custom_blend(0.5f, 3, id);
}"""

PYOPENCL = '''
import numpy, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
source = """#ifndef __custom_bump
#define __custom_bump -
#endif
kernel void k(global int* o) { o[get_global_id(0)] = __custom_bump(get_global_id(0)); }"""
result = numpy.empty(3, numpy.int32)
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 12)
cl.Program(context, source).build(cache_dir="binaries").k(queue, (3,), None, out)
cl.enqueue_copy(queue, result, out)
print(result)
'''

CHILD = """__device__ int twice_bumped(int value) { return __custom_bump(__custom_bump(value)); }"""
PARENT = """#include <cstdio>
extern __device__ int twice_bumped(int value);
__global__ void child(int value) { printf("%d\\n", twice_bumped(value)); }
__global__ void parent() { child<<<1, 1>>>(40); }
__global__ void plain() { printf("plain\\n"); }
int main() {
  plain<<<1, 1>>>();
  cudaDeviceSynchronize();
  parent<<<1, 1>>>();
  return cudaGetLastError() == cudaErrorNoKernelImageForDevice ? 7 : cudaDeviceSynchronize();
}
"""


class Calls(CommandTest):
    def check(self, launch: str, *words: str) -> dict[str, Any]:
        """Runs it in both modes, and returns the timed profile."""
        timed, fast = (
            self.simulate(ODD, "--mode", mode, *words, launch)[0]["profiles"][0] for mode in MODES
        )
        for name, count in timed["counters"].items():
            if name.startswith("sm.issued."):
                self.assertEqual(fast["counters"][name], count, name)
        return dict(timed)

    def blend(self) -> str:
        expected = [2.5 * i - 2**40 * i + 1.5 + i for i in range(64)]
        return self.launch_file(
            BLEND, f"out = {{ count = 64, expect = {expected}, tolerance = 0 }}\nweight = 2.5"
        )

    def test_mixed_types_from_registers_arguments_and_literals(self) -> None:
        for debug in "false", "true":
            kernel = self.check(self.blend(), "--set", f"compiler.debug={debug}")
            counters = kernel["counters"]
            self.assertEqual(counters["sm.issued.blend"], 2 * 2)
            self.assertEqual(counters["sm.flops"], 64 * (2 + 2 + 1))
            issued = sum(n for name, n in counters.items() if name.startswith("sm.issued."))
            self.assertEqual(issued, counters["sm.warp_instructions"])

    def test_operands_in_upper_registers_and_spilt_ones(self) -> None:
        count = 60
        loads = "".join(f"int v{i} = __custom_bump(data[id + {i}]);" for i in range(count))
        total = "+".join(f"__custom_quotient(v{i} * 100, v{count - 1 - i})" for i in range(count))
        expected = [
            sum((t + i + 1) * 100 // (t + count - i) for i in range(count)) for t in range(64)
        ]
        launch = self.launch_file(
            "kernel void k(global int* data, global int* out) { int id = get_global_id(0);"
            f"{loads} barrier(CLK_GLOBAL_MEM_FENCE); out[id] = {total}; }}",
            "data = { count = 128, sequence = [0, 1] }\n"
            f"out = {{ count = 64, expect = {expected} }}",
        )
        texts = [row["text"] for row in self.check(launch)["instructions"]]
        self.assertTrue(any(re.match(r"quotient .*\bx\d\d", text) for text in texts), texts)
        self.check(launch, "--set", "compiler.max_registers=16")

    def test_a_warp_reads_zeros_from_inactive_lanes_at_any_width(self) -> None:
        for width in 4, 32, 64:
            opposite = [i - i % width + width - 1 - i % width for i in range(64)]
            expected = [o * i * (o % 3 != 0) if i % 3 else -1 for i, o in enumerate(opposite)]
            launch = self.launch_file(
                "kernel void k(global float* out) { int id = get_global_id(0); float v = -1;"
                "if (id % 3) v = __custom_mirror(id, id); out[id] = v; }",
                f"out = {{ count = 64, expect = {expected} }}",
            )
            self.check(launch, "--set", f"sm.warp_size={width}")

    def test_calls_with_state_are_neither_merged_nor_dropped(self) -> None:
        launch = self.launch_file(
            "kernel void k(global int* out) { __custom_ticket(); int first = __custom_ticket();"
            "out[get_global_id(0)] = 1000 * first + __custom_ticket(); }",
            f"out = {{ count = 32, expect = {[1000 * (32 + i) + 64 + i for i in range(32)]} }}",
            "global = 32\nlocal = 32",
        )
        self.check(launch)

    def test_waiting_for_an_instruction_with_state_is_no_hang(self) -> None:
        source = "kernel void k() { while (!__custom_ready()) {} }"
        kernel = self.check(self.launch_file(source, "", "global = 1"))
        self.assertEqual(kernel["counters"]["sm.issued.ready"], 20001)

    def test_a_guarded_call_is_not_speculated(self) -> None:
        launch = self.launch_file(
            "kernel void k(global int* out) { int id = get_global_id(0);"
            "out[id] = id % 4 ? __custom_quotient(60, id % 4) : 7; }",
            f"out = {{ count = 64, expect = {[7, 60, 30, 20] * 16} }}",
        )
        self.check(launch)

    def test_assembly_with_prefixes_and_no_result(self) -> None:
        source = """.kernel k, "global long* out"
            ld a0, 0(a0)
            extend rd=200, source=1, value=-8
            bump x8, x0
            bump zero, a0
            extend rs2=200
            sd x8, 0(a0)
            sd zero, 8(a0)
            exit"""
        launch = self.launch_file(
            source, "out = { values = [1, 1], expect = [-3, 0] }", "global = 1", "k.S"
        )
        rows = self.check(launch, "--set", "bump.step=5")["instructions"]
        named = [(row["text"], row["line"]) for row in rows if "bump" in row["text"]]
        self.assertEqual(named, [("bump x200, -8", 3), ("bump zero, a0", 5)])

    def test_an_opencl_program_that_keeps_its_binaries_builds_again(self) -> None:
        for plugins, expected in ([], "[ 0 -1 -2]\n"), ([ODD], "[1 2 3]\n"):
            result = self.heddle("run", *plugins, "--", *PYTHON, "-c", PYOPENCL)
            self.assertEqual(result.stdout, expected)

    def test_cuda_objects_keep_it_and_only_its_kernels_need_the_plugin(self) -> None:
        for words in [
            (ODD, "-dc", self.write("child.cu", CHILD)),
            ("-dc", self.write("parent.cu", PARENT)),
            ("child.o", "parent.o", "-o", "program"),
        ]:
            subprocess.run([BUILD / "bin/heddle-nvcc", *words], cwd=self.folder, check=True)
        self.assertEqual(self.heddle("run", ODD, "--", "./program").stdout, "plain\n42\n")
        without = self.heddle("run", "--", "./program", status=7)
        self.assertEqual(without.stdout, "plain\n")
        self.assertIn("parent needs the custom instruction '0: lane int bump(int)'", without.stderr)

    def test_listings_and_traces_name_it(self) -> None:
        launch = self.blend()
        self.assertEqual(self.heddle("cc", ODD, "-S", "kernel.cl").stdout.count("# blend"), 2)
        self.simulate(ODD, "--trace", "trace.json", launch)
        trace = json.loads((self.folder / "trace.json").read_text())
        events = trace["traceEvents"] if isinstance(trace, dict) else trace
        names = [event.get("args", {}).get("instruction") for event in events]
        self.assertEqual([name for name in names if name], ["blend"] * 4)
        table = self.heddle("list", ODD, "--set", "unit.blend.latency=9", "instructions", "bl")
        self.assertRegex(table.stdout, r"blend +fp32 +9 +2 +31: lane double blend\(float, ")

    def test_gdb_names_it_and_reads_past_its_prefix(self) -> None:
        source = """.kernel k, ""
            extend source=1, value=7
            bump a1, x0
            add a2, a1, a1
            exit"""
        launch = self.launch_file(source, "", "global = 1", "k.S")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        command = [str(HEDDLE), "run", ODD, "--gdb", port, launch]
        run = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, text=True, stderr=subprocess.PIPE)
        )
        self.addCleanup(run.kill)
        assert run.stderr
        script = next(line for line in run.stderr if "waiting for" in line).split("'")[1]
        steps = ["break k", "continue", "x/3i $pc", "monitor instruction", "stepi", "print $a1"]
        output = subprocess.check_output(
            ["gdb-multiarch", "-nx", "-batch", "-x", script]
            + [word for step in steps for word in ("-ex", step)],
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        self.assertRegex(output, r"<k>:\tbump\ta1, 7\n.*<k\+12>:\tadd\ta2,a1,a1\n.*:\texit\n")
        self.assertIn("\nbump a1, 7\n", output)
        self.assertIn("$1 = 8", output)
