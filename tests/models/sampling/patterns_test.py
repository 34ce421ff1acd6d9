"""Sampled mode against timed mode, on shapes of work that would mislead a simple sampler."""

import json

from command import BUILD, CommandTest

PATTERNS = BUILD / "tests/bin/patterns"
SCALES = {"fractal": 20, "sparse": 6, "steps": 8, "phases": 6, "straggler": 4, "strides": 3,
          "persistent": 6, "chained": 4, "managed": 4, "streams": 4, "edges": 2,
          "spreading": 4}
# How often their warps poll depends on time.
POLLING = {"chained"}


class Patterns(CommandTest):
    def outcome(self, mode, name, *options):
        printed = self.heddle("run", "--stats", "stats.json", "--mode", mode, *options, "--",
                              PATTERNS, name, str(SCALES[name])).stdout
        self.assertIn("checksum", printed)
        return printed, json.loads((self.folder / "stats.json").read_text())

    def compare(self, name, *options):
        """Gives the statistics of both modes."""
        (expected, timed), (printed, sampled) = (
            self.outcome(mode, name, *options) for mode in ("timed", "sampled"))
        self.assertEqual(printed, expected)
        self.assertLess(sampled["timed_share"], 0.6)
        self.assertAlmostEqual(sampled["simulated_ns"] / timed["simulated_ns"], 1, delta=0.05)
        for estimate, truth in zip(sampled["profiles"], timed["profiles"], strict=True):
            self.assertAlmostEqual(estimate["cycles"] / truth["cycles"], 1, delta=0.05)
        if name not in POLLING:
            counter = "sm.thread_instructions"
            self.assertEqual(sampled["counters"][counter], timed["counters"][counter])
        return timed, sampled

    def test_results_are_exact_times_are_near_and_intervals_hold(self):
        misses = []
        for name in SCALES:
            with self.subTest(name):
                timed, sampled = self.compare(name)
                if abs(sampled["simulated_ns"] - timed["simulated_ns"]) > sampled["ns_error"]:
                    misses.append(name)
        self.assertLessEqual(len(misses), 1, misses)

    def test_other_cards_and_policies_are_sampled_too(self):
        self.compare("phases", "--gpu=gtx480")
        self.compare("fractal", "--set=sm.scheduler=lrr", "--set=sm.divergence=stack")

    def test_the_interval_widens_where_uneven_groups_come_in_few_waves(self):
        (_, timed), (_, sampled) = (
            self.outcome(mode, "fractal", "--gpu=gtx480") for mode in ("timed", "sampled"))
        estimate, truth = sampled["profiles"][0], timed["profiles"][0]
        self.assertLess(abs(estimate["cycles"] - truth["cycles"]), estimate["cycles_error"])
        self.assertLess(estimate["cycles_error"], 0.15 * truth["cycles"])

    def test_a_run_repeats_and_its_issue_slots_are_all_accounted_for(self):
        for name in "phases", "steps":
            (_, first), (_, second) = (self.outcome("sampled", name) for _ in range(2))
            self.assertTrue(first == second, name)
            for launch in first["kernels"]:
                counters = launch["counters"]
                stalls = sum(value for key, value in counters.items() if key.startswith("stall."))
                self.assertEqual(counters["sm.warp_instructions"] + stalls, 16 * launch["cycles"])

    def test_paths_overtake_each_other_in_skimmed_work_too(self):
        timed, sampled = (stats["counters"]["sm.warp_instructions"]
                          for stats in self.compare("edges"))
        in_order = self.outcome("fast", "edges")[1]["kernels"][0]["warp_instructions"]
        self.assertGreater(timed, 1.01 * in_order)
        self.assertLess(abs(sampled - timed), (timed - in_order) / 2)

    def test_misses_are_scaled_up_from_the_timed_work(self):
        timed, sampled = self.compare("strides")
        for name in "l1.read_misses", "l2.read_hits":
            ratio = sampled["counters"][name] / timed["counters"][name]
            self.assertAlmostEqual(ratio, 1, delta=0.1)

    def test_a_fault_or_a_hang_in_skimmed_work_is_reported_as_in_timed_work(self):
        for name, words in ("fault", "patterns.cu"), ("hang", "livelock"):
            for mode in "timed", "sampled":
                result = self.heddle("run", "--mode", mode, "--", PATTERNS, name, "2", status=2)
                self.assertIn(words, result.stderr)
                self.assertIn("end_badly", result.stderr)
