"""Very long kernels are compiled in pieces, and still compute what their source says."""

import random

from command import CommandTest

SEAM = "callbr"
WORDS = """kernel void k(global uint* a) {{
  uint x = a[0], y = a[1], k = a[7];
  {}
  a[0] = x, a[1] = y;
}}"""


def random_line(choose):
    """A line of OpenCL C, and the same in Python. Each uses `k`."""
    number, place = choose.randrange(1, 2**32), choose.randrange(2, 64)
    return choose.choice([
        (f"x = (x ^ {number}u) * k + (y >> 3);",
         f"x = ((x ^ {number}) * k + (y >> 3)) % 2**32"),
        (f"a[{place}] += x; y += a[x * k % 62u + 2u];",
         f"a[{place}] = (a[{place}] + x) % 2**32; y = (y + a[x * k % 2**32 % 62 + 2]) % 2**32"),
        (f"if (x > {number}u) y = (y ^ x) * k;", f"if x > {number}: y = (y ^ x) * k % 2**32")])


class LongCode(CommandTest):
    def ir(self, source):
        return self.heddle("cc", self.write("kernel.cl", source), "--emit-llvm").stdout

    def test_a_kernel_in_pieces_agrees_with_python(self):
        choose = random.Random(1)
        lines, python = zip(*(random_line(choose) for _ in range(1200)))
        state = {"a": list(range(64)), "x": 0, "y": 1, "k": 7}
        exec("\n".join(python), state)
        expected = [state["x"], state["y"], *state["a"][2:]]

        source = WORDS.format("\n".join(lines))
        optimised = self.ir(source)
        self.assertIn(SEAM, optimised)
        self.assertNotIn("heddle.copy", optimised)
        self.heddle("run", self.launch_file(
            source, f"a = {{ count = 64, sequence = [0, 1], expect = {expected} }}", "global = 1"))

    def test_a_kernel_of_ordinary_length_stays_whole(self):
        self.assertNotIn(SEAM, self.ir(WORDS.format("x = x * y + (x >> 3);" * 500)))

    def test_a_function_is_inlined_a_few_times_and_not_hundreds(self):
        def calls_left(calls):
            source = f"kernel void k(global double* a) {{ {'*a = sin(*a);' * calls} }}"
            return sum("call" in line and "@_Z3sind" in line
                       for line in self.ir(source).splitlines())

        self.assertEqual(calls_left(4), 0)
        self.assertEqual(calls_left(300), 300)
