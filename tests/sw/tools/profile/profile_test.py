"""The firmware's profile, and the outputs of a program that drives only the registers."""

import json
import re
import shlex
import subprocess
from collections import Counter
from pathlib import Path

from command import BUILD, EXAMPLES, PYTHON, CommandTest

GUESTS = BUILD / "tests/sw/tools/profile"
REGISTERS = GUESTS / "registers.elf"
CALLS = GUESTS / "calls.elf"
LEAF_NS = 402 * 2.5


class Profile(CommandTest):
    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def folded(self) -> dict[str, int]:
        rows = (line.rsplit(" ", 1) for line in self.read("p.folded").splitlines())
        return {stack: int(ns) for stack, ns in rows}

    def profile_calls(self, name: str, firmware: Path | str = CALLS) -> None:
        self.heddle("soc", "--firmware", firmware, "--profile-firmware", name,
                    "--stats", "s.json", REGISTERS)

    def test_each_way_to_a_function_has_its_stack_and_its_time(self) -> None:
        self.profile_calls("p.folded")
        times = self.folded()
        calls = {"start;twice;leaf": 2, "start;recursive;leaf": 3, "start;escaping;leaf": 1,
                 "start;yielding;leaf": 1, "task;leaf": 1}
        self.assertEqual({stack for stack in times if "leaf" in stack}, calls.keys())
        for stack, count in calls.items():
            self.assertAlmostEqual(times[stack], count * LEAF_NS, delta=2, msg=stack)
        self.assertAlmostEqual(times["start;millicode"], 4 * 2.5, delta=1)
        # Two traps of 3 cycles, each with five instructions and an mret.
        self.assertAlmostEqual(times["switch_tasks"], 2 * (3 + 5 + 3) * 2.5, delta=1)
        self.assertAlmostEqual(times["start;nap;[asleep]"], 100_000, delta=50)
        # The core runs from a few microseconds after power-on to the end.
        simulated = json.loads(self.read("s.json"))["simulated_ns"]
        self.assertAlmostEqual(sum(times.values()), simulated - 2500, delta=2500)

    def test_callgrind_annotate_reads_it_and_every_instruction_is_there(self) -> None:
        self.profile_calls("callgrind.out")
        table = subprocess.run(
            ["callgrind_annotate", "--inclusive=yes", "--show-percs=no", "--auto=no",
             "--threshold=100", "--show=instructions", "--tree=calling", "callgrind.out"],
            cwd=self.folder, check=True, capture_output=True, text=True)
        self.assertEqual(table.stderr, "")
        total = json.loads(self.read("s.json"))["firmware_instructions"]
        self.assertRegex(table.stdout, f"{total:,} +PROGRAM TOTALS")
        self.assertRegex(table.stdout, rf"{8 * 202:,} +\* +\S*calls.S:leaf")
        self.assertRegex(table.stdout, rf"{2 * 202 + 6} +\* +\S*calls.S:twice.*\n"
                                       rf" *{2 * 202} +> +\S*calls.S:leaf \(2x\)")

    def test_speedscopes_form_has_the_same_stacks(self) -> None:
        self.profile_calls("p.folded")
        self.profile_calls("P.JSON")
        file = json.loads(self.read("P.JSON"))
        awake, whole = file["profiles"]
        times = Counter()
        for stack, ns in zip(whole["samples"], whole["weights"], strict=True):
            times[";".join(file["shared"]["frames"][frame]["name"] for frame in stack)] += ns
        self.assertEqual(times, self.folded())
        self.assertEqual(awake["endValue"],
                         sum(ns for stack, ns in times.items() if "asleep" not in stack))

    def test_stripped_firmware_has_addresses_for_names(self) -> None:
        subprocess.run(["llvm-strip-22", CALLS, "-o", self.folder / "bare.elf"], check=True)
        self.profile_calls("p.folded", "bare.elf")
        thrice = [stack for stack, ns in self.folded().items() if abs(ns - 3 * LEAF_NS) <= 2]
        self.assertRegex(" ".join(thrice), r"^code_at_0x400000(;code_at_0x400\w+){2}$")

    def test_it_changes_no_statistic_and_shows_inlined_calls(self) -> None:
        launch = EXAMPLES / "collatz.toml"
        plain, _ = self.simulate("--mode", "fast", launch)
        watched, _ = self.simulate("--mode", "fast", "--profile-firmware", "p.folded", launch)
        self.assertEqual(watched, plain)
        self.assertIn("_start;run;rings_serve;serve;start_command;launch_start;slot_start",
                      self.folded())

    def test_processes_add_up_also_if_one_is_killed(self) -> None:
        once = f'"{BUILD}/bin/heddle-launch" "{EXAMPLES}/collatz.toml"'
        self.heddle("run", "--mode", "fast", "--profile-firmware", "p.folded", "--", "sh", "-c",
                    once)
        boot = self.folded()["[boot ROM]"]
        killed = ("import os, pyopencl as cl; cl.Buffer(cl.Context(cl.get_platforms()[0]"
                  ".get_devices()), 0, 4); os.kill(os.getpid(), 9)")
        self.heddle("run", "--mode", "fast", "--profile-firmware", "p.folded", "--", "sh", "-c",
                    f'{once}; exec {shlex.join(PYTHON)} -c "{killed}"', status=137)
        self.assertEqual(self.folded()["[boot ROM]"], 2 * boot)

    def test_mistakes_are_named(self) -> None:
        self.assertIn("both name", self.refusal(
            "soc", "--stats", "same", "--profile-firmware", "same", REGISTERS))
        self.assertIn("does not apply", self.refusal(
            "run", "--profile-firmware", "p", self.write("a.csv", "address,kind\n")))
        warning = self.heddle("run", "--profile-firmware", "p", "--", "true").stderr
        self.assertIn("the firmware never ran", warning)
        self.assertFalse((self.folder / "p").exists())


class RegistersOnly(CommandTest):
    def test_it_has_used_the_card_and_gets_its_outputs_even_if_it_fails(self) -> None:
        outputs = {"--stats": "s.json", "--report": "r.html", "--series": "s.csv"}
        for firmware, status in (["--firmware", CALLS], 0), ([], 1):
            for name in outputs.values():
                self.write(name, "earlier")
            summary = self.heddle("soc", *firmware, *sum(outputs.items(), ()), REGISTERS,
                                  status=status).stderr
            self.assertNotIn("never used", summary)
            self.assertIn("The program ran no kernel and no copy.", summary)
            for name in outputs.values():
                self.assertNotEqual((self.folder / name).read_text(), "earlier")
            stats = json.loads((self.folder / "s.json").read_text())
            self.assertTrue(stats["used_card"])
            self.assertEqual(re.search(r"firmware +([\d,]+) instructions", summary)[1],
                             f"{stats['firmware_instructions']:,}")

    def test_a_runtime_that_only_starts_the_card_is_no_use_of_it(self) -> None:
        stats, warning = self.simulate("--", "clinfo", "-l")
        self.assertIn("clinfo never used the simulated device", warning)
        self.assertFalse(stats["used_card"])
        self.assertGreater(stats["firmware_instructions"], 0)
