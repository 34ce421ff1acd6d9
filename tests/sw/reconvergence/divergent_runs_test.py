"""Runs divergent OpenCL C on the card."""

import subprocess
import sys

from command import BUILD, SOURCE, CommandTest

LOCKED_COUNTER = """kernel void k(global volatile int* lock, global volatile int* count) {
  ACQUIRE
  *count += 1;
  RELEASE
}"""
LOCKS = {
    "compare and swap": ("while (atomic_cmpxchg(lock, 0, 1) != 0) {}", "atomic_xchg(lock, 0);"),
    "test first": ("do { while (*lock) {} } while (atomic_xchg(lock, 1));", "*lock = 0;"),
    "ticket": ("int mine = atomic_inc(lock); while (lock[1] != mine) {}", "lock[1] = mine + 1;"),
}


def run(*command, **more):
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **more)
    return result.stdout


def rows_of(table):
    """The cells of Markdown tables."""
    return [[cell.strip() for cell in line.split("|")[1:-1]]
            for line in table.splitlines() if line.startswith("| ")]


class Locks(CommandTest):
    def counter(self, lock):
        acquire, release = LOCKS[lock]
        source = LOCKED_COUNTER.replace("ACQUIRE", acquire).replace("RELEASE", release)
        return self.launch_file(source, "lock = { count = 2 }\ncount = { count = 1, expect = 40 }",
                                "global = 40\nlocal = 40")

    def test_finish_under_the_defaults(self):
        for lock in LOCKS:
            with self.subTest(lock):
                self.heddle("run", self.counter(lock))

    def test_are_reported_with_lanes_and_lines_where_they_cannot_finish(self):
        for mechanism in ("priority", "stack", "minpc"):
            report = self.heddle("run", f"--set=sm.divergence={mechanism}",
                                 self.counter("compare and swap"), status=3).stderr
            self.assertRegex(report, r"lanes 1-31, .*spinning\n.*kernel.cl:2: +while")
            self.assertRegex(report, r"lane 0, .*never scheduled\n.*kernel.cl:3: +\*count")


class Profiles(CommandTest):
    def profile(self, source, *options):
        launch = self.launch_file(source, "a = { count = 256, sequence = [0, 1] }")
        return self.simulate(*options, launch)[0]["profiles"][0]

    def test_lines_show_where_lanes_split_and_merge(self):
        profile = self.profile("""kernel void k(global volatile int* a) {
          int i = get_global_id(0);
          if (i % 4 == 0)
            a[i] = 1;
          a[64] += a[128] + a[192];
        }""")
        lines = {line["line"]: line for line in profile["lines"]}
        # Each of two warps splits once, with 8 of its 32 lanes on line 4, and merges once.
        self.assertEqual({number: line["splits"] for number, line in lines.items()
                          if line["splits"]}, {3: 2})
        self.assertEqual((lines[5]["merges"], sum(line["merges"] for line in lines.values())),
                         (2, 2))
        self.assertEqual(lines[4]["active_lanes"], 8)
        stores = [(each["line"], each["issues"], each["active_lanes"])
                  for each in profile["instructions"] if each["text"].startswith("sw")]
        self.assertEqual(stores, [(4, 2, 8), (5, 2, 32)])

    def test_gathering_runs_a_heavy_part_once_for_lanes_of_different_iterations(self):
        source = """
        __attribute__((INLINING)) bool succeeds(uint step, uint rounds) {
          if (step % 8 != 0) return false;
          uint x = step;
          for (uint round = 0; round < rounds; ++round) x = (x * x + step) ^ (x >> 3) ^ (x >> 7);
          return x != 12345;
        }
        kernel void k(global uint* a) {
          uint i = get_global_id(0), step = a[i];
          while (!succeeds(step, 40 + i % 2)) ++step;
          a[i] = step + a[i + 64] + a[i + 128];
        }"""

        def multiplications(inlining, without):
            profile = self.profile(source.replace("INLINING", inlining),
                                   f"--set=compiler.without={without}")
            return sum(each["issues"] for each in profile["instructions"]
                       if each["text"].startswith(("mul", "madd")))

        # Two warps; lanes get to the inner loop on one of 8 iterations, the odd ones for 41 rounds.
        for inlining in ("always_inline", "noinline"):
            with self.subTest(inlining):
                self.assertEqual(multiplications(inlining, "nothing"), 2 * 41)
                self.assertEqual(multiplications(inlining, "gathering"), 2 * (4 * 40 + 4 * 41))

    def test_lanes_that_return_at_different_times_run_the_callers_work_once(self):
        source = """
        __attribute__((noinline)) void clear(global volatile int* a, int i) {
          if (i % 4 == 0) return;
          a[i] = 0;
        }
        kernel void k(global int* a) {
          int i = get_global_id(0);
          clear(a, i);
          a[i + 64] = as_int(sqrt((float)a[i + 128]));
        }"""

        def loads(without):
            profile = self.profile(source, f"--set=compiler.without={without}")
            return sum(each["issues"] for each in profile["instructions"]
                       if each["text"].startswith("lw"))

        self.assertEqual(loads("calls"), 2 * loads("nothing"))


class Loops(CommandTest):
    def cycles(self, benchmark, size, setting):
        statistics, _ = self.simulate("--gpu=simtix", f"--set=compiler.{setting}", "--",
                                      BUILD / "benchmarks" / benchmark, size)
        return statistics["kernels"][0]["cycles"]

    def test_heddle_keeps_up_with_every_pass_on_two_entries_and_on_ragged_loops(self):
        for benchmark, size in ("binary_gcd", "2048"), ("cell_lists", "256"):
            with self.subTest(benchmark):
                heddle, *others = (self.cycles(benchmark, size, f"reconvergence={name}")
                                   for name in ("heddle", "none", "ipdom", "starlight"))
                self.assertLess(heddle, 1.02 * min(others))


class DeletedIdea(CommandTest):
    SETTING = "compiler.without=if-conversion"

    def setUp(self):
        super().setUp()
        self.launch = self.launch_file("kernel void k(global int* a) { *a = 1; }",
                                       "a = { count = 1, expect = 1 }")

    def test_reads_as_nothing_from_an_option_and_from_a_card_file(self):
        card = self.write("card.toml", '[compiler]\nwithout = "if-conversion"\n')
        for option in f"--set={self.SETTING}", f"--gpu={card}":
            statistics, _ = self.simulate(option, self.launch)
            self.assertEqual(statistics["config"]["compiler.without"], "nothing")

    def test_is_taken_by_the_compiler(self):
        self.heddle("cc", "-S", "kernel.cl", f"--set={self.SETTING}")

    def test_is_taken_by_a_sweep_and_when_it_resumes(self):
        for _ in range(2):
            self.heddle("sweep", f"--vary={self.SETTING},calls", "--out=sweep", self.launch)

    def test_is_not_offered_in_place_of_an_unknown_one(self):
        message = self.refusal("run", "--set=compiler.without=luck", self.launch)
        self.assertIn("allowed: nothing, uniformity", message)
        self.assertNotIn("if-conversion", message)


class Scripts(CommandTest):
    def test_random_kernels_and_a_benchmark_agree_under_every_mechanism_and_pass(self):
        report = run(SOURCE / "scripts/check-divergence", "--build", BUILD, "--seeds", "2",
                     "stack_vm")
        self.assertEqual(report, "50 of 50 runs agree\n")

    def test_the_study_divides_cycles_by_those_of_no_pass(self):
        program = [BUILD / "benchmarks/stack_vm", "70"]
        table = run(sys.executable, SOURCE / "scripts/study-divergence", "--build", BUILD,
                    "--out", self.folder, "--table=passes", "--lanes=4",
                    f"--program=vm='{program[0]}' {program[1]}")
        row = dict(zip(*rows_of(table)[:2]))
        none, heddle = (
            self.simulate("--gpu=simtix", f"--set=compiler.reconvergence={name}", "--",
                          *program)[0]["kernels"][0]["cycles"] for name in ("none", "heddle"))
        self.assertEqual(row["heddle"], f"{100 * heddle / none:.1f}")
        self.assertLess(heddle, none)

    def test_a_divergent_if_saves_loads_but_little_arithmetic(self):
        table = run(sys.executable, SOURCE / "sw/examples/if_cost/measure.py")
        header, *rows = rows_of(table)

        def cost_of_a_quarter(work, form):
            row = dict(zip(header, next(row for row in rows if row[:2] == [work, form])))
            return int(row["25%"].replace(",", "")) / int(row["100%"].replace(",", ""))

        self.assertLess(cost_of_a_quarter("arithmetic", "uniform branch"), 0.7)
        self.assertGreater(cost_of_a_quarter("arithmetic", "divergent branch"), 0.9)
        self.assertLess(cost_of_a_quarter("loads", "divergent branch"), 0.6)
