"""The statistics file, the summary, fault reports and the trace."""

import json
import os
import pty
import re
import signal
import subprocess

from command import EXAMPLES, HEDDLE, CommandTest, wait_until

SCALE = """kernel void scale(global float* values) {
  values[get_global_id(0)] *= 3.0f;
}"""

HALVES = """.kernel halves, "global uint* out"
  csrr t0, lane_id
  andi t0, t0, 3
  beqz t0, 1f
  addi t1, t1, 1
1:
  addi t1, t1, 2
  ret
"""

ENDLESS = """kernel void endless(volatile global uint* count) {
  while (count[1] == 0) ++count[0];
}"""


class Statistics(CommandTest):
    def scale(self, *options, threads=4096, more=""):
        return self.simulate(
            *options,
            self.launch_file(
                SCALE,
                f"values = {{ count = {threads}, fill = 1, save = 'out.npy' }}",
                f"global = {threads}\nlocal = 64\n{more}",
            ),
        )

    def test_has_the_figures_of_a_launch_and_its_copies(self):
        stats, _ = self.scale()
        (kernel,) = stats["kernels"]
        self.assertEqual((stats["format"], kernel["name"]), (1, "scale"))
        self.assertEqual(stats["config"]["sm.scheduler"], "gto")
        self.assertEqual(
            [(copy["direction"], copy["bytes"]) for copy in stats["transfers"]],
            [("to_device", 16384), ("from_device", 16384)],
        )
        self.assertAlmostEqual(kernel["ns"], kernel["cycles"] / 1.365, delta=1)
        self.assertEqual(
            kernel["warp_instructions"], 128 * len(stats["profiles"][0]["instructions"])
        )
        self.assertEqual(kernel["simt_efficiency"], 1)
        self.assertEqual(kernel["counters"]["sm.flops"], 4096)
        self.assertEqual(kernel["occupancy"]["allowed"], 1)
        self.assertGreater(stats["firmware_instructions"], 0)

        upload, download = stats["transfers"]
        self.assertLessEqual(
            upload["start_ns"] + upload["ns"], kernel["start_ns"] - kernel["launch_ns"] + 2
        )
        self.assertGreater(kernel["launch_ns"], 0)
        self.assertLess(kernel["start_ns"] + kernel["ns"], download["start_ns"])
        self.assertLess(download["start_ns"] + download["ns"], stats["simulated_ns"])

    def test_peaks_are_those_of_the_real_card(self):
        peaks = self.scale("--gpu", "rtx2060")[0]["peaks"]
        self.assertAlmostEqual(peaks["gflops"], 30 * 64 * 2 * 1.365, delta=0.01)
        self.assertAlmostEqual(peaks["dram_gbps"], 336, delta=1)
        self.assertAlmostEqual(peaks["pcie_gbps"], 16 * 8 * 128 / 130 / 8, delta=0.01)

    def test_each_launch_has_its_own_counts_and_the_profile_their_sum(self):
        stats, _ = self.scale(more="repeat = 3")
        self.assertEqual(
            [kernel["counters"]["sm.flops"] for kernel in stats["kernels"]], [4096] * 3
        )
        (profile,) = stats["profiles"]
        self.assertEqual(profile["cycles"], sum(kernel["cycles"] for kernel in stats["kernels"]))
        self.assertEqual({row["issues"] for row in profile["instructions"]}, {3 * 128})
        self.assertEqual(
            sum(row["issues"] for row in profile["lines"]), profile["warp_instructions"]
        )

    def test_profile_gives_each_line_its_lanes_splits_and_merges(self):
        stats, _ = self.simulate(
            "--set",
            "sm.divergence=minpc",
            self.launch_file(HALVES, "out = { count = 1 }", file="halves.S"),
        )
        (profile,) = stats["profiles"]
        lines = {row["line"]: row for row in profile["lines"]}
        self.assertEqual(lines[5]["text"], "  addi t1, t1, 1")
        self.assertEqual(
            [
                (
                    lines[n]["issues"],
                    lines[n]["active_lanes"],
                    lines[n]["splits"],
                    lines[n]["merges"],
                )
                for n in (4, 5, 7)
            ],
            [(2, 32, 2, 0), (2, 24, 0, 0), (2, 32, 0, 2)],
        )
        self.assertEqual(
            [(row["lanes"], row["issues"], row["line"]) for row in profile["first_warp"]],
            [("0xffffffff", 3, 2), ("0xeeeeeeee", 1, 5), ("0xffffffff", 2, 7)],
        )
        self.assertAlmostEqual(profile["simt_efficiency"], (5 * 32 + 24) / (6 * 32), places=5)

    def test_energy_is_counts_times_coefficients(self):
        kernel = self.scale(
            "--set",
            "energy.flop=1000",
            "--set",
            "energy.instruction=0",
            "--set",
            "energy.dram_word=4000",
        )[0]["kernels"][0]
        energy = kernel["estimated_energy_nj"]
        self.assertEqual(energy["arithmetic"], 4096)
        self.assertEqual(
            energy["dram"],
            kernel["counters"]["gddr.read_bytes"] + kernel["counters"]["gddr.write_bytes"],
        )
        self.assertAlmostEqual(energy.pop("total"), sum(energy.values()), places=3)

    def test_summary_shares_out_all_the_issue_slots(self):
        _, summary = self.simulate(EXAMPLES / "collatz.toml")
        shares = re.findall(r"([\d.]+)%", re.search(r"issue slots.*", summary)[0])
        self.assertGreater(len(shares), 2)
        self.assertAlmostEqual(sum(map(float, shares)), 100)
        for word in (
            "cycles",
            "IPC",
            "SIMT efficiency",
            "limited by",
            "L2 hits",
            "GB/s",
            "copies take",
        ):
            self.assertIn(word, summary)

    def test_verdict_names_scattered_accesses_and_bank_conflicts(self):
        source = """kernel void strides(global int* v, int far, int tall) {
          volatile local int tile[1024];
          for (int i = 0; i < 8; ++i) tile[get_local_id(0) * tall] = i;
          v[get_global_id(0) * far] += 1;
        }"""

        def verdict(far, tall):
            arguments = f"v = {{ count = 131072 }}\nfar = {far}\ntall = {tall}"
            launch = self.launch_file(source, arguments, "global = 4096\nlocal = 64")
            return self.simulate(launch)[0]["profiles"][0]["verdict"]

        self.assertRegex(verdict(32, 1), r"memory-bound.*touches 32 cache lines, and 0% .* L1\.")
        self.assertRegex(verdict(1, 16), r"memory-bound.*take 16.0 passes")
        self.assertNotRegex(verdict(1, 1), "touches|passes")

    def test_verdict_adds_up_the_instructions_that_share_a_unit(self):
        body = "add t1, t0, t0\nmul t2, t0, t0\nfadd.s t3, t0, t0\n" * 8
        source = f'.kernel mix, ""\nli t0, 200\n1:\n{body}addi t0, t0, -1\nbnez t0, 1b\nret\n'
        launch = self.launch_file(source, "", "global = 4096\nlocal = 256", "mix.S")
        for unified, unit in ("false", "fp32"), ("true", "arithmetic"):
            stats, _ = self.simulate("--set", f"sm.unified_alu={unified}", launch)
            self.assertRegex(stats["profiles"][0]["verdict"], rf"the {unit} unit runs at (9.|100)%")

    def test_cuda_hints_decide_what_stays_in_l1(self):
        def hits(between, again="v[0]"):
            """Of reading a line a second time, in an L1 of eight lines."""
            source = f"""__global__ void k(float4* v) {{
              float sum = v[0].x;
              for (int i = 1; i <= 32; ++i) {{ float4* p = v + 8 * i + int(sum); {between}; }}
              v += int(sum);
              v[1000].x = {again}.x;
            }}"""
            launch = self.launch_file(source, "v = { count = 8192 }", "global = 1", "k.cu")
            stats, _ = self.simulate("--set", "l1.kb=1", launch)
            return stats["kernels"][0]["counters"]["l1.read_hits"]

        for load, expected in dict(ldca=0, ldcg=1, ldcv=1, ldcs=1, ldlu=1).items():
            self.assertEqual(hits(f"sum += __{load}(p).y + __{load}(&p[2].x)"), expected, load)
        for store, expected in dict(stwb=1, stcs=1, stcg=0, stwt=0).items():
            self.assertEqual(hits(f"__{store}(p - 8 * i + 1, float4{{}})"), expected, store)
        self.assertEqual(hits("", "__ldcg(v)"), 0)

    def verdict_on_loop(self, body, trips=20, *options):
        """Each thread runs `body` with its number in t1 and the buffer in s0."""
        source = (
            '.kernel repeat, "global int* v", shared=1024, stack=1024\n'
            f"ld s0, 0(a0)\ncsrr t1, global_id_x\nli t0, {trips}\n"
            f"1:\n{body}\naddi t0, t0, -1\nbnez t0, 1b\nret\n"
        )
        launch = self.launch_file(
            source, "v = { count = 1048576 }", "global = 4096\nlocal = 256", "repeat.S"
        )
        return self.simulate(*options, launch)[0]["profiles"][0]["verdict"]

    def test_verdict_blames_spills_and_not_the_memory_that_they_fill(self):
        slots = [f"t1, -{8 * slot}(sp)\n" for slot in range(1, 129)]
        verdict = self.verdict_on_loop("sd ".join(["", *slots]) + "ld ".join(["", *slots]), 2)
        self.assertRegex(verdict, r"memory-bound: register spills .* make (9.|100)% of the")
        self.assertNotIn("DRAM", verdict)

    def test_verdict_names_a_saturated_atomic_unit(self):
        self.assertRegex(
            self.verdict_on_loop("amofadd_w x0, s0, t1"),
            r"an atomic unit of L2 runs at (9.|100)% .* 32 lanes take turns",
        )

    def test_verdict_names_a_saturated_data_path(self):
        loads = "".join(f"lw a{index}, 0(t2)\n" for index in range(1, 8))
        for address, served in ("li t2, 0x20000000", "shared memory"), ("mv t2, s0", "L1"):
            self.assertRegex(
                self.verdict_on_loop(f"{address}\n{loads}", 100),
                rf"data path, mostly serving {served}, runs at (9.|100)%",
            )

    def test_verdict_counts_the_two_directions_of_l2_apart(self):
        body = "sh2add t2, t1, s0\n" + "extend hint=1\nlw a1, 0(t2)\nsw t0, 0(t2)\n" * 4
        verdict = self.verdict_on_loop(body, 20, "--set", "l2.slices=1")
        self.assertRegex(verdict, r"L2 runs at (7.|8.)%")

    def test_is_the_same_every_time_traced_or_not_and_has_no_host_path(self):
        self.scale()
        first = (self.folder / "stats.json").read_text()
        self.scale("--trace", "trace.json", "--report", "report.html", "--vcd", "wave.vcd")
        self.assertEqual((self.folder / "stats.json").read_text(), first)
        self.assertNotIn(self.folder.name, first)

    def test_fast_until_a_launch(self):
        stats, _ = self.scale("--timed-from", "3", more="repeat = 4")
        self.assertEqual(
            [kernel["mode"] for kernel in stats["kernels"]], ["fast", "fast", "timed", "timed"]
        )
        self.assertEqual(
            [kernel["counters"]["sm.issue_slots"] > 0 for kernel in stats["kernels"]],
            [False, False, True, True],
        )

    def test_processes_of_one_run_follow_each_other(self):
        alone, _ = self.scale()
        both, _ = self.simulate(
            "--",
            "sh",
            "-c",
            '"$0" launch.toml && "$0" launch.toml',
            HEDDLE.with_name("heddle-launch"),
        )
        self.assertEqual(both["simulated_ns"], 2 * alone["simulated_ns"])
        self.assertEqual(
            both["kernels"][1]["start_ns"], alone["simulated_ns"] + alone["kernels"][0]["start_ns"]
        )
        self.assertEqual(both["profiles"][0]["launches"], 2)

    def test_trace_has_every_layer_and_keeps_to_its_window(self):
        def spans(*options):
            stats, _ = self.scale("--trace", "trace.json", *options, threads=256)
            events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
            tracks = {
                (e["pid"], e["tid"]): e["args"]["name"]
                for e in events
                if e["name"] == "thread_name"
            }
            return stats["kernels"][0], [
                dict(e, track=tracks[e["pid"], e["tid"]]) for e in events if e["ph"] == "X"
            ]

        kernel, whole = spans()
        self.assertEqual(
            sum(span["name"] == "issue" for span in whole), kernel["warp_instructions"]
        )
        self.assertEqual(sum(span["name"].startswith("work-group") for span in whole), 4)
        self.assertIn("memory", {span["name"] for span in whole})
        for word in "kernels", "copies", "link", "queue":
            self.assertTrue(any(word in span["track"] for span in whole), word)

        start = kernel["start_ns"] / 1000
        _, part = spans("--trace-window", f"{start},{start + 0.1}")
        self.assertLess(0, len(part))
        self.assertLess(len(part), len(whole) / 2)
        for span in part:
            self.assertTrue(
                start - 0.002 <= span["ts"] + span["dur"] and span["ts"] <= start + 0.102, span
            )

    def test_no_slice_of_a_trace_nests_in_whole_nanoseconds(self):
        self.scale("--trace", "trace.json", threads=2048)
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        slices = sorted((e["pid"], e["tid"], e["ts"], e["dur"]) for e in events if e["ph"] == "X")
        self.assertGreater(len(slices), 500)
        # Perfetto's versions differ in which of these they do.
        for whole in int, round:
            ends = {}
            for pid, tid, start, length in slices:
                start, length = whole(start * 1000), whole(length * 1000)
                self.assertGreaterEqual(start, ends.get((pid, tid), 0))
                self.assertGreater(length, 0)
                ends[pid, tid] = start + length


class Interruption(CommandTest):
    def test_a_terminal_shows_progress_and_ctrl_c_keeps_the_statistics(self):
        launch = self.launch_file(ENDLESS, "count = { count = 2 }", "global = 1")
        process, terminal = pty.fork()
        if process == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.chdir(self.folder)
            os.execv(HEDDLE, [HEDDLE, "run", "--stats", "stats.json", launch])
        self.addCleanup(os.close, terminal)
        shown = b""
        while shown.count(b"endless (launch 1), work-group 1 of 1") < 2:
            shown += os.read(terminal, 1024)
        os.write(terminal, b"\x03")

        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]), 130)
        stats = json.loads((self.folder / "stats.json").read_text())
        (kernel,) = stats["kernels"]
        self.assertEqual((stats["interrupted"], kernel["status"]), (True, "interrupted"))
        self.assertGreater(kernel["warp_instructions"], 0)
        self.assertEqual(
            sum(row["issues"] for row in stats["profiles"][0]["lines"]), kernel["warp_instructions"]
        )

    def test_a_signal_to_the_command_reaches_the_program(self):
        script = '"$0" "$1" && touch done && exec sleep 100'
        with subprocess.Popen(
            [
                HEDDLE,
                "run",
                "--stats",
                "stats.json",
                "--",
                "sh",
                "-c",
                script,
                HEDDLE.with_name("heddle-launch"),
                EXAMPLES / "collatz.toml",
            ],
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
        ) as process:
            wait_until((self.folder / "done").exists)
            process.terminate()
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)
        self.assertEqual(
            json.loads((self.folder / "stats.json").read_text())["kernels"][0]["status"], "finished"
        )


class Faults(CommandTest):
    def test_report_names_the_line_lane_and_callers(self):
        stats, report = self.simulate(
            self.launch_file(
                """
            __attribute__((noinline)) void put(global int* at) {
              *at = 1;
            }
            void put_at(global int* base, size_t index) { put(base + index); base[0] = 2; }
            kernel void spill(global int* out) {
              put_at(out, get_global_id(0) == 37 ? 1 << 20 : 0);
            }""",
                "out = { count = 64 }",
            ),
            status=3,
        )
        (fault,) = stats["faults"]
        self.assertEqual(
            [fault[key] for key in ("kind", "kernel", "warp", "lane", "file", "line")],
            ["store", "spill", 1, 5, "kernel.cl", 3],
        )
        self.assertEqual(stats["kernels"][0]["status"], "faulted")
        self.assertIn(f"store outside every buffer, at address {fault['address']}", report)
        self.assertIn("SM 0, work-group (0, 0, 0), warp 1, lane 5", report)
        self.assertEqual(
            re.findall(r"#\d (\w+) at kernel.cl:(\d)", report),
            [("put", "3"), ("put_at", "5"), ("spill", "7")],
        )

    def test_a_fault_fails_a_program_that_ignores_it(self):
        launch = self.launch_file(
            "kernel void wild(global int* out) { out[1 << 20] = 1; }", "out = { count = 1 }"
        )
        self.simulate(
            "--",
            "sh",
            "-c",
            '"$0" "$1" || true',
            HEDDLE.with_name("heddle-launch"),
            launch,
            status=3,
        )

    def test_a_stray_load_is_told_once_and_is_no_failure(self):
        _, report = self.simulate(
            self.launch_file(
                "kernel void peek(global int* out) { out[0] = out[1 << 20]; }",
                "out = { count = 1 }",
                "global = 64\nrepeat = 3",
            )
        )
        self.assertEqual(report.count("warning in kernel peek"), 1)
