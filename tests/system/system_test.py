"""Whole programs in which launches, copies, migrations and cards overlap."""

import os
import re

from command import BUILD, CommandTest

RANDOM = BUILD / "tests/bin/random_program"
OVERLAPS = BUILD / "tests/bin/overlaps"
URGENT = BUILD / "benchmarks/urgent"
MODES = "timed", "fast"


class RandomPrograms(CommandTest):
    def test_they_agree_with_a_serial_evaluation_and_repeat_their_statistics(self):
        for seed in range(int(os.environ.get("HEDDLE_PROGRAMS", 9))):
            sharing = ("priority", "leftover", "even-split")[seed // 2 % 3]
            options = ["--set", f"system.cards={(2, 1, 3)[seed % 3]}", "--set", "sm.count=2",
                       "--set", f"dispatch.sharing={sharing}"]
            for mode in MODES:
                with self.subTest(seed=seed, mode=mode):
                    words = *options, "--mode", mode, "--quiet", "--", RANDOM, str(seed), "99"
                    (first, errors), (second, _) = self.simulate(*words), self.simulate(*words)
                    self.assertEqual(errors, "")
                    for key in "simulated_ns", "counters", "kernels", "transfers":
                        self.assertEqual(first[key], second[key], key)


class Overlaps(CommandTest):
    def kernels(self, which, mode="timed"):
        return self.simulate("--mode", mode, "--", OVERLAPS, which)[0]["kernels"]

    def test_four_streams_take_under_four_tenths_of_the_time_of_one(self):
        def span(kernels):
            return max(each["start_ns"] + each["ns"] for each in kernels) - kernels[0]["start_ns"]

        for mode in MODES:
            self.assertLess(span(self.kernels("four", mode)), 0.4 * span(self.kernels("one", mode)))

    def test_a_kernel_that_prints_can_wait_for_another_streams_or_for_its_child(self):
        for mode in MODES:
            for which, value in ("flag", 1), ("child", 2):
                printed = self.heddle("run", "--mode", mode, "--", OVERLAPS, which).stdout
                self.assertEqual(sorted(printed.splitlines()), [f"raising {value}", f"saw {value}"])

    def test_only_children_in_one_stream_wait_for_each_other(self):
        children = [each for each in self.kernels("spread") if each["depth"] == 1]
        first_end = min(each["start_ns"] + each["ns"] for each in children)
        late = [each["group_size"][0] for each in children if each["start_ns"] > first_end]
        self.assertEqual((len(children), late), (12, [1, 1]))

    def test_an_urgent_kernel_waits_as_each_policy_says(self):
        def latency(policy):
            printed = self.heddle("run", "--set", f"dispatch.sharing={policy}", "--set",
                                  "sm.count=2", "--set", "sm.groups=1", "--", URGENT, "6")
            return int(re.search(r"beside the long one (\d+) us", printed.stdout)[1])

        # It arrives in the first of the long one's 6 rounds, and ends with round 2, 3 or 7.
        priority, even_split, leftover = map(latency, ("priority", "even-split", "leftover"))
        self.assertEqual(round((leftover - priority) / (even_split - priority)), 5)
