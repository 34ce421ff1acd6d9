"""What the tools show of launches that overlap, of several cards, and of migration."""

import csv
import json
import re
import signal
import subprocess
import time

from command import BUILD, HEDDLE, CommandTest

SCENES = BUILD / "tests/bin/scenes"
MEBIBYTE = 1 << 20
# A byte on gen 3 x16, of whose symbols 16 in 168 and 4 in 1,538 are overhead.
BYTE_NS = 1e3 / (16 * 984.6 * (1 - 16 / 168 - 4 / 1538))
SHARES = ("kernels_ns", "copies_ns", "migration_ns", "launching_ns")


def nanoseconds_of(entries):
    return {ns for e in entries for ns in range(e["start_ns"], e["start_ns"] + e["ns"])}


class SceneTest(CommandTest):
    def play(self, scene, *options, cards=1, status=0):
        words = ("--set", f"system.cards={cards}", *options, "--", SCENES, scene)
        return self.simulate(*words, status=status)

    def slices(self):
        """The names of the trace's slices, by process and track."""
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M"}
        tracks = {}
        for event in events:
            if event["ph"] == "X":
                track = names[event["pid"], 0], names[event["pid"], event["tid"]]
                tracks.setdefault(track, []).append(event["name"])
        return tracks

    def assert_shares_add_up(self, stats, summary):
        self.assertEqual(sum(stats["time"][key] for key in SHARES), stats["time"]["busy_ns"])
        self.assertEqual(sum(map(int, re.findall(r"\((\d+)%\)", summary.splitlines()[-1]))), 100)


class Streams(SceneTest):
    def test_launches_come_in_order_of_their_starts_with_their_own_figures(self):
        stats, _ = self.play("streams")
        long, short = stats["kernels"]
        self.assertLess(long["start_ns"], short["start_ns"])
        self.assertLess(short["start_ns"] + short["ns"], long["start_ns"] + long["ns"])
        self.assertEqual([(k["number"], k["card"]) for k in (long, short)], [(1, 0), (2, 0)])
        self.assertEqual(len({entry["stream"] for entry in [long, short, *stats["transfers"]]}), 4)
        ratio = long["warp_instructions"] / short["warp_instructions"]
        self.assertAlmostEqual(ratio, 10, delta=0.1)
        (profile,) = stats["profiles"]
        self.assertEqual(
            sum(instruction["issues"] for instruction in profile["instructions"]),
            long["warp_instructions"] + short["warp_instructions"],
        )
        self.assertIn("shared the card with other launches", profile["verdict"])

    def test_each_moment_counts_once(self):
        stats, summary = self.play("streams")
        kernels, copies = nanoseconds_of(stats["kernels"]), nanoseconds_of(stats["transfers"])
        self.assertEqual(stats["time"]["kernels_ns"], len(kernels))
        self.assertEqual(stats["time"]["copies_ns"], len(copies - kernels))
        self.assertEqual(
            stats["time"]["overlapped_ns"],
            sum(entry["ns"] for entry in stats["kernels"] + stats["transfers"])
            - len(kernels | copies),
        )
        self.assertLess(len(copies), 1.2 * 4096 * 280 * BYTE_NS)
        self.assert_shares_add_up(stats, summary)

    def test_the_trace_has_a_track_for_each_stream(self):
        stats, _ = self.play("streams", "--mode", "fast", "--trace", "trace.json")
        tracks = self.slices()
        for launch in stats["kernels"]:
            self.assertEqual(tracks["card", f"stream {launch['stream']}"], [launch["name"]])
        for copy in stats["transfers"]:
            self.assertEqual(
                tracks["card", f"stream {copy['stream']}"], [f"{MEBIBYTE} B {copy['direction']}"]
            )

    def test_ctrl_c_keeps_every_launch_that_was_running(self):
        words = [HEDDLE, "run", "-q", "--stats", "stats.json", "--", SCENES, "endless"]
        for seconds in 1, 4, 16:
            with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                time.sleep(seconds)
                process.send_signal(signal.SIGTERM)
            path = self.folder / "stats.json"
            kernels = json.loads(path.read_text())["kernels"] if path.exists() else []
            if len(kernels) == 2:
                break
        self.assertEqual([k["status"] for k in kernels], ["interrupted"] * 2)


class Cards(SceneTest):
    def test_uploads_share_the_switchs_link_and_the_summary_says_so(self):
        for mode in "timed", "fast":
            stats, summary = self.play("uploads", "--mode", mode, cards=4)
            self.assertCountEqual([copy["card"] for copy in stats["transfers"]], range(4))
            on_the_wire = 4 * 4096 * 276 * BYTE_NS
            elapsed = stats["copies"]["to_device"]["elapsed_ns"]
            self.assertAlmostEqual(elapsed / on_the_wire, 1, delta=0.02)
            busy = stats["counters"]["switch.busy_ns_from_host"]
            self.assertAlmostEqual(busy / on_the_wire, 1, delta=0.1)
            for name, total in stats["counters"].items():
                self.assertEqual(sum(card["counters"][name] for card in stats["cards"]), total)
            self.assertIn("on 4 cards of small", summary)
            self.assertRegex(summary, r"Uploads saturate the switch's link from the host \(\d+%")
            self.assert_shares_add_up(stats, summary)

    def test_a_fast_upstream_link_is_not_blamed(self):
        stats, summary = self.play("uploads", "--set", "switch.generation=5", cards=2)
        self.assertLess(stats["copies"]["to_device"]["elapsed_ns"], 1.3 * 4096 * 276 * BYTE_NS)
        self.assertNotIn("saturate", summary)

    def test_a_copy_between_cards_keeps_off_the_upstream_link(self):
        stats, summary = self.play("peer_copy", cards=2)
        (copy,) = stats["transfers"]
        self.assertIn((copy["direction"], copy["card"]), [("to_peer", 0), ("from_peer", 1)])
        self.assertAlmostEqual(copy["ns"] / (4096 * 280 * BYTE_NS), 1, delta=0.05)
        self.assertGreaterEqual(stats["cards"][1]["counters"]["gddr.write_bytes"], MEBIBYTE)
        self.assertLess(stats["counters"]["switch.bytes_to_host"], MEBIBYTE / 10)
        self.assertIn("Copies between cards saturate a card's link", summary)

    def test_a_kernel_that_reads_its_peer_is_bound_by_a_narrow_link(self):
        stats, _ = self.play("peer_loads", "--set", "pcie.lanes=4", cards=2)
        (launch,) = stats["kernels"]
        self.assertEqual(launch["counters"]["switch.peer_bytes_read"], MEBIBYTE)
        self.assertEqual(launch["counters"]["pcie.bytes_to_device"], MEBIBYTE)
        self.assertRegex(stats["profiles"][0]["verdict"], "link-bound: the link into the card")

    def test_on_a_wide_link_it_waits_for_the_latency(self):
        stats, _ = self.play("peer_loads", cards=2)
        # Each of the 128 resident warps has one load under way, over two links and back.
        round_trip = 2 * (2 * 450 + 100)
        self.assertAlmostEqual(stats["kernels"][0]["ns"] / (64 * round_trip), 1.2, delta=0.2)
        self.assertIn("sends 8192 accesses across the link", stats["profiles"][0]["verdict"])

    def test_the_links_counters_account_for_the_stencils_halos(self):
        stencil = ("--mode", "fast", "--", BUILD / "benchmarks/cuda_stencil", "256")
        stats, _ = self.simulate("--set", "system.cards=4", *stencil)
        # In each of 8 steps, a row of 4 packets goes to each neighbour.
        for card, neighbours in zip(stats["cards"], (1, 2, 2, 1), strict=True):
            packets = 8 * 4 * neighbours
            counters = card["counters"]
            self.assertEqual(counters["switch.peer_bytes_written"], packets * 256)
            on_the_wire = packets * 280 * BYTE_NS
            self.assertAlmostEqual(counters["switch.peer_busy_ns"], on_the_wire, delta=1)

    def test_launches_are_numbered_over_all_cards(self):
        stats, _ = self.play("launches", "--timed-from", "4", cards=2)
        self.assertEqual(
            [(k["number"], k["mode"]) for k in stats["kernels"]],
            [(1, "fast"), (2, "fast"), (3, "fast"), (4, "timed")],
        )
        self.assertCountEqual([k["card"] for k in stats["kernels"]], [0, 0, 1, 1])
        self.assertEqual([profile["launches"] for profile in stats["profiles"]], [3, 1])

    def test_a_fault_names_its_card(self):
        stats, report = self.play("fault", cards=3, status=3)
        self.assertRegex(report, r"::mark \(launch 2\) on card 1: store")
        self.assertEqual([(f["launch"], f["card"]) for f in stats["faults"]], [(2, 1)])
        self.assertEqual(
            [k["status"] for k in stats["kernels"]], ["finished", "faulted", "finished"]
        )

    def test_traces_logs_and_waveforms_tell_the_cards_apart_and_change_nothing(self):
        plain, _ = self.play("launches", cards=2)
        probes = ("--trace", "trace.json", "--register-log", "log.txt", "--vcd", "lines.vcd")
        self.assertEqual(self.play("launches", *probes, cards=2)[0], plain)
        tracks = self.slices()
        for card in "card 0", "card 1":
            self.assertEqual(len(tracks[card, "kernels"]), 2)
            self.assertIn((f"{card}, SM 0", "warp slot 00"), tracks)
            self.assertIn((card, "switch from host"), tracks)
        log = (self.folder / "log.txt").read_text().splitlines()
        self.assertEqual({line[:7] for line in log}, {"card 0 ", "card 1 "})
        waveform = (self.folder / "lines.vcd").read_text()
        self.assertEqual(re.findall(r"\$scope module (card\d)", waveform), ["card0", "card1"])

    def test_a_sweep_over_the_number_of_cards(self):
        self.heddle("sweep", "--vary", "system.cards=1,2", "-o", "study", "--", SCENES, "launches")
        with (self.folder / "study/results.csv").open() as table:
            rows = list(csv.DictReader(table))
        self.assertEqual(
            sorted((row["system.cards"], row["card"]) for row in rows),
            [("1", "0")] * 2 + [("2", "0")] * 2 + [("2", "1")] * 2,
        )
        self.assertNotIn("", {row[key] for row in rows for key in ("busy_ns", "stream")})

    def test_refuses_more_than_eight(self):
        self.assertIn("system.cards", self.refusal("run", "--set", "system.cards=9", "--", "true"))


class Migration(SceneTest):
    def test_has_its_own_share_and_track(self):
        stats, summary = self.play("managed", "--trace", "trace.json")
        migrating = nanoseconds_of(stats["migrations"])
        self.assertEqual(stats["time"]["migration_ns"], len(migrating))
        self.assertEqual(
            stats["time"]["kernels_ns"], len(nanoseconds_of(stats["kernels"]) - migrating)
        )
        self.assertEqual(
            stats["migrated"]["card_fault"]["bytes_in"],
            stats["counters"]["managed.bytes_to_device"],
        )
        self.assertEqual(stats["profiles"][0]["bound"], "migration")
        self.assertIn("Migration dominates", summary)
        self.assert_shares_add_up(stats, summary)
        self.assertEqual(len(self.slices()["card", "migration"]), len(stats["migrations"]))
