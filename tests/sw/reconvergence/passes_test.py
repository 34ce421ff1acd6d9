"""Checks the code that heddle-cc makes under each pass."""

import re
import struct
import subprocess

from command import BUILD, CommandTest

PRIORITY = re.compile(r"slti\s+zero, zero, (\d+)")
BRANCH = re.compile(r"^\tb(?:eq|ne|lt|ge|gt|le)", re.MULTILINE)

NESTED = """
kernel void k(global int* a, global int* b) {
  int i = get_global_id(0);
  while (a[i] > 0) {
    if (a[i] & 1) b[i] += a[i + 1];
    b[i + 1] = b[i + 2] * b[i + 3];
    i += 5;
  }
  b[i] = a[i + 1] * a[i + 2] + a[i + 3];
}"""


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


class Compiling(CommandTest):
    def compile(self, source, *options, suffix="cl", **settings):
        sets = [f"--set=compiler.{key}={value}" for key, value in settings.items()]
        return self.heddle("cc", self.write(f"kernel.{suffix}", source), *options, *sets).stdout

    def assembly(self, source, **settings):
        return self.compile(source, "-S", **settings)


def steps_in(text):
    """Raises are positive, lowers negative."""
    codes = map(int, PRIORITY.findall(text))
    return [code & 255 if code >> 8 == 1 else -(code & 255) for code in codes]


class Placement(Compiling):
    def expect_balanced(self, assembly, levels):
        """Walks every path of every function in the text of the assembly."""
        lines = assembly.splitlines()
        labels = {line.split(":")[0]: number for number, line in enumerate(lines)
                  if re.match(r"[.\w]+:", line)}
        pending = [(labels[name], 0) for name in re.findall(r"\.type\s+(\w+),@function", assembly)]
        level_at = {}
        while pending:
            number, level = pending.pop()
            if number in level_at:
                self.assertEqual(level, level_at[number], lines[number])
                continue
            level_at[number] = level
            for step in steps_in(lines[number]):
                self.assertLessEqual(abs(step), levels)
                level += step
            self.assertGreaterEqual(level, 0)
            words = lines[number].split("#")[0].replace(",", " ").split() or [""]
            if words[0] in ("ret", "tail"):
                self.assertEqual(level, 0)
            elif words[0] == "jr":
                targets = re.findall(r"\.word\s+(\.LBB\w+)-(\.LJTI\w+)", assembly)
                table = re.findall(r"\.LJTI\w+", "".join(lines[:number]))[-1]
                pending += [(labels[target], level) for target, of in targets if of == table]
            else:
                if words[0] == "j" or BRANCH.match(lines[number]):
                    pending.append((labels[words[-1]], level))
                if words[0] not in ("j", "unimp"):
                    pending.append((number + 1, level))

    def test_priorities_are_balanced_in_machine_code(self):
        source = run(BUILD / "tests/bin/random-kernels", "7", "1", "--source")
        for name in ("ipdom", "ics-first", "starlight", "heddle"):
            for levels in (2, 4, 8):
                with self.subTest(name, levels=levels):
                    assembly = self.assembly(source, reconvergence=name, priority_levels=levels)
                    self.assertGreater(len(steps_in(assembly)), 10)
                    self.expect_balanced(assembly, levels)

    def test_none_adds_nothing_and_minpc_only_sets(self):
        self.assertEqual(steps_in(self.assembly(NESTED, reconvergence="none")), [])
        codes = PRIORITY.findall(self.assembly(NESTED, reconvergence="minpc"))
        self.assertEqual({int(code) >> 8 for code in codes}, {3})

    def test_uniform_branches_get_nothing_from_heddle_even_in_a_callee(self):
        source = """
        __attribute__((noinline)) int sum(global int* a, int n) {
          int total = 0;
          for (int i = 0; i < n; ++i) if (a[i] > 0) total += a[a[i]] * a[i + 1];
          return total;
        }
        kernel void k(global int* a, global float* b, int n) {
          int i = get_global_id(0);
          if (sum(a, BOUND) > 4) b[i] = floor(b[i + 1]);
          for (int j = 0; j < n; ++j) b[i + j] += b[j] * b[j + 1];
          b[i] *= b[i + 2] + b[i + 3];
        }"""
        uniform = source.replace("BOUND", "n + get_group_id(0)")
        self.assertEqual(steps_in(self.assembly(uniform)), [])
        self.assertNotEqual(steps_in(self.assembly(uniform, reconvergence="starlight")), [])
        self.assertNotEqual(steps_in(self.assembly(source.replace("BOUND", "i"))), [])

    def test_starlight_yields_at_a_tiny_join_only_with_its_filter_off(self):
        source = """
        kernel void k(global volatile int* a) {
          if (a[get_global_id(0)]) a[1] = 0;
          a[2] = 0;
        }"""
        self.assertEqual(steps_in(self.assembly(source, reconvergence="starlight")), [])
        unfiltered = self.assembly(source, reconvergence="starlight", starlight_filter=0)
        self.assertEqual(steps_in(unfiltered), [1, -1])

    def test_ics_first_marks_each_construct_and_lowers_once_for_each_that_a_jump_leaves(self):
        source = """
        kernel void k(global volatile int* a) {
          int i = get_global_id(0);
          if (a[i]) {
            a[1] = 1;
            if (a[i + 2]) { a[2] = 2; goto out; }
            a[3] = 3;
          }
          a[4] = 4;
        out:
          a[5] = 5;
        }"""
        steps = steps_in(self.assembly(source, reconvergence="ics-first"))
        self.assertEqual(sorted(steps), [-2, -1, -1, 1, 1])

    def test_a_join_after_a_test_for_the_edge_of_the_grid_needs_more_work(self):
        source = """
        kernel void k(global int* a, global int* b, int n) {
          int i = get_global_id(0);
          if (CONDITION) a[i] = 0;
          b[i] = a[i + 1] * a[i + 2] + a[i + 3];
        }"""
        for condition, steps in (("2 * i + 1 < n", []), ("i > 0 && i < n", []), ("i & 1", [1, -1]),
                                 ("get_local_id(0) < n", [1, -1]), ("b[i] < n", [1, -1])):
            with self.subTest(condition):
                assembly = self.assembly(source.replace("CONDITION", condition))
                self.assertEqual(steps_in(assembly), steps)

    def test_explain_draws_divergent_branches_joins_and_levels(self):
        picture = self.compile(NESTED, "--explain")
        self.assertTrue(picture.startswith("digraph"))
        for part in ("divergent branch", r"\njoin", "lower 1 to level", r"\nline"):
            self.assertIn(part, picture)


class Branches(Compiling):
    def test_a_loop_is_unswitched_on_a_divergent_condition_only_if_little_is_repeated(self):
        source = """
        __attribute__((noinline)) int shared(int x) { return x * x; }
        kernel void k(global volatile int* a, int n) {
          const bool odd = get_global_id(0) & 1;
          #pragma nounroll
          for (int j = 0; j < n; ++j) {
            if (odd) a[0] = j; else a[2] += j;
            a[1] = VALUE;
          }
        }"""

        def loops(value, **settings):
            return self.assembly(source.replace("VALUE", value), **settings).count("Loop Header")

        self.assertEqual(loops("j"), 2)
        self.assertEqual(loops("shared(j)"), 1)
        self.assertEqual(loops("shared(j)", without="kept-joins"), 2)

    def test_fsel_chooses_between_a_select_and_a_branch(self):
        source = """
        kernel void k(global float* a, float x, float y) {
          float value = a[get_global_id(0)];
          a[get_global_id(0)] = value > 0 ? value : x * y;
        }"""
        for name in ("none", "heddle"):
            for fsel, selects, branches in (("true", 1, 0), ("false", 0, 1)):
                assembly = self.assembly(source, reconvergence=name, fsel=fsel)
                self.assertEqual(assembly.count(".insn r4"), selects)
                self.assertEqual(len(BRANCH.findall(assembly)), branches)


class JoinTable(Compiling):
    def joins(self, source, **options):
        """Pairs of the instructions at each branch and at its join."""
        elf, table = self.folder / "kernel.elf", self.folder / "joins"
        self.compile(source, "-o", elf, **options)
        run("llvm-objcopy-22", f"--dump-section=.heddle.joins={table}", elf)
        listing = run("llvm-objdump-22", "-d", "--no-show-raw-insn", elf)
        at = {int(address, 16): name
              for address, name in re.findall(r"^ *(\w+):\s+(\S+)", listing, re.MULTILINE)}
        return [(at[branch], at[join])
                for branch, join in struct.iter_unpack("<II", table.read_bytes())]

    def test_every_pass_gives_the_post_dominator(self):
        source = """
        kernel void k(global volatile int* a) {
          if (a[get_global_id(0)] == 0) a[1] = 0;
          barrier(CLK_GLOBAL_MEM_FENCE);
          a[2] = 0;
        }"""
        self.assertEqual(len(self.joins(source, reconvergence="none")), 1)
        self.assertEqual(self.joins(source, reconvergence="ics-first"), [("bnez", "slti")])

    def test_assembly_gets_a_table_too(self):
        source = """
        .kernel k
          beqz a1, 2f
        1:
          addi a1, a1, -1
          bltz a1, 1b
          or a2, a2, a1
        2:
          xor a1, a1, a2
          ret
        """
        self.assertEqual(self.joins(source, suffix="S"), [("beqz", "xor"), ("bltz", "or")])
