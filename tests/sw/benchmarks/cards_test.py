import csv
import sys
import unittest
from xml.etree import ElementTree

from command import BUILD, SOURCE, CommandTest

sys.path.insert(0, str(SOURCE / "scripts"))
from validation import agreement, ladders, plot  # noqa: E402
from validation.results import Timing, at_most  # noqa: E402

PROGRAMS = BUILD / "benchmarks/cards"


def timings(*pairs):
    return [Timing("kernel", "g80", model, measured) for model, measured in pairs]


class Programs(CommandTest):
    def output(self, program, *words):
        return self.heddle("run", "--mode", "fast", "--", PROGRAMS / program, *words).stdout

    def test_every_measured_kernel_gives_right_answers(self):
        for program in ("textbook", "sgemm", "reduction"):
            with self.subTest(program), open(
                    SOURCE / f"sw/benchmarks/cards/measured/{program}.csv") as table:
                self.assertEqual(self.output(program).splitlines(),
                                 [f"{row['kernel']}: passed" for row in csv.DictReader(table)])

    def test_a_strip_predicts_a_longer_one(self):
        short, longer = (float(self.output("convolution", waves).split()[-2]) for waves in "26")
        self.assertAlmostEqual(short / longer, 1, delta=0.1)

    def test_an_unknown_kernel_is_refused_with_the_names(self):
        self.assertIn("  coalesced\n", self.refusal("run", "--", PROGRAMS / "sgemm", "best"))


class Verdicts(unittest.TestCase):
    def test_errors_of_opposite_signs_do_not_cancel(self):
        self.assertAlmostEqual(agreement.mean_error_percent(timings((110, 100), (35, 50))), 20)

    def test_rank_correlation_sees_only_the_order(self):
        swapped = timings((1, 10), (300, 20), (20, 30), (4000, 40))
        self.assertAlmostEqual(agreement.rank_correlation(swapped), 0.8)
        self.assertEqual(agreement.ranks([5, 1, 5, 9]), [1.5, 0, 1.5, 3])

    def test_a_step_that_does_not_pay_is_a_miss(self):
        step, overall = ladders.gains({"a": 1, "b": 9, "c": 8}, "a", "c", 4)
        self.assertIn("`c`", step.what)
        self.assertFalse(step.is_met())
        self.assertTrue(overall.is_met())

    def test_a_limit_of_zero_can_be_missed(self):
        self.assertTrue(at_most("spills", 0, 0).is_met())
        self.assertFalse(at_most("spills", 1, 0).is_met())


class Plot(CommandTest):
    def test_a_part_replaces_only_its_own_points(self):
        file = self.folder / "plot.svg"
        plot.update(file, "first", timings((100, 100)))
        plot.update(file, "second", timings((200, 100)))
        plot.update(file, "second", timings((50, 100)))
        titles = ElementTree.parse(file).iterfind(".//{*}title")
        self.assertEqual([each.text for each in titles if each.text.startswith("kernel")],
                         ["kernel: +0%", "kernel: -50%"])
