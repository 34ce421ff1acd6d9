"""A launch's counters are its own, whatever kernels and copies overlap it."""

from command import SOURCE, CommandTest

# These follow from a kernel's instructions, whenever they issue.
TIMELESS = ("sm.issued.", "sm.warp_instructions", "sm.thread_instructions", "sm.groups_run",
            "shared.", "lsu.", "rf.writes", "l1.read_misses", "l1.writes", "l2.writes",
            "dispatch.groups")
ONLY_KERNELS = ("sm.", "stall.", "shared.", "lsu.", "rf.", "l1.", "dispatch.groups")


def timeless(launch):
    return {name: count for name, count in launch["counters"].items() if name.startswith(TIMELESS)}


class Overlap(CommandTest):
    def launches(self, *words):
        stats, _ = self.simulate("--set", "sm.count=1", *words)
        return stats, {each["name"].split("(")[0]: each for each in stats["kernels"]}

    def test_launches_keep_their_own_counts(self):
        self.heddle("cc", SOURCE / "tests/timing/overlap.cu", "-o", "overlap")
        for mode in "fast", "timed":
            _, alone = self.launches("--mode", mode, "--", "./overlap")
            stats, together = self.launches("--mode", mode, "--", "./overlap", "streams")
            self.assertLess(max(each["start_ns"] for each in together.values()),
                            min(each["start_ns"] + each["ns"] for each in together.values()))
            for name in "reads", "shares", "crosses":
                self.assertEqual(timeless(together[name]), timeless(alone[name]), (mode, name))
            for name, total in stats["counters"].items():
                if name.startswith(ONLY_KERNELS):
                    self.assertEqual(sum(each["counters"][name] for each in together.values()),
                                     total, (mode, name))

        reads, shares, crosses = (together[name]["counters"]
                                  for name in ("reads", "shares", "crosses"))
        self.assertEqual(reads["l1.read_misses"], 64 * 1024 * 4 // 32)
        self.assertEqual(shares["shared.accesses"], 2 * (1 + 2 * 2048 + 1))
        self.assertEqual(crosses["pcie.bytes_to_host"], 32 * 64 * 4)
        self.assertEqual(crosses["pcie.bytes_to_device"], 32 * 64 * 4)
        self.assertGreaterEqual(stats["counters"]["gddr.write_bytes"], 1 << 20)
        for own in reads, shares, crosses:
            self.assertEqual((own["copy.bytes"], own["gddr.write_bytes"]), (0, 0))
        for own in reads, shares:
            self.assertEqual(own["pcie.bytes_to_device"], 0)

    def test_launches_on_different_sms_contend_for_dram(self):
        self.heddle("cc", SOURCE / "tests/timing/contention.cu", "-o", "contention")
        # Two megabytes, over one channel that moves 28 bytes a nanosecond.
        least_ns = (2 << 20) / 28
        for mode in "fast", "timed":
            stats, _ = self.simulate("--mode", mode, "--set", "gddr.channels=1", "./contention")
            first, second = stats["kernels"]
            self.assertLess(second["start_ns"], first["start_ns"] + first["ns"] / 2)
            end = max(each["start_ns"] + each["ns"] for each in (first, second))
            self.assertAlmostEqual((end - first["start_ns"]) / least_ns, 1.15, delta=0.15, msg=mode)
