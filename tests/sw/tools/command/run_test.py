"""Options, exit status and listings."""

import os
import re
import subprocess

from command import BUILD, EXAMPLES, HEDDLE, SOURCE, CommandTest


class Run(CommandTest):
    def test_leaves_the_program_its_streams_arguments_and_status(self):
        result = self.heddle(
            "run",
            "--",
            "sh",
            "-c",
            'cat; echo "$1"; exit 7',
            "sh",
            "--help a",
            input="in\n",
            status=7,
        )
        self.assertEqual((result.stdout, result.stderr), ("in\n--help a\n", ""))

    def test_warns_of_a_program_that_never_uses_the_device(self):
        stats, warning = self.simulate("--", "true")
        self.assertIn("warning: true never used the simulated device", warning)
        self.assertEqual(stats["kernels"], [])

    def test_tells_of_a_program_that_is_missing_or_crashes(self):
        self.write("stats.json", "earlier")
        missing = self.heddle("run", "--stats", "stats.json", "--", "./absent", status=127)
        self.assertIn("cannot run ./absent", missing.stderr)
        self.assertEqual((self.folder / "stats.json").read_text(), "earlier")
        crash = self.heddle("run", "--", "sh", "-c", "kill -KILL $$", status=137)
        self.assertIn("ended by a signal", crash.stderr)

    def test_never_takes_another_file_for_a_shell_script(self):
        (self.folder / self.write("riscv.elf", "touch ran\n")).chmod(0o755)
        self.assertIn("Exec format error", self.heddle("run", "./riscv.elf", status=126).stderr)
        self.assertIn("write ./riscv.elf", self.heddle("run", "riscv.elf", status=127).stderr)
        self.assertIn("launch file", self.refusal("run", EXAMPLES / "vecadd.cl"))
        self.assertFalse((self.folder / "ran").exists())

    def test_never_loads_a_library_from_the_current_folder(self):
        for library in "libstdc++.so.6", "libm.so.6", "libc.so.6":
            self.write(library, "junk")
        stats, _ = self.simulate("--", BUILD / "benchmarks/vecadd", "64")
        self.assertEqual(len(stats["kernels"]), 1)

    def test_refuses_a_mistake_before_the_program_starts(self):
        for options, message in [
            ("--set sm.scheduler=fifo", "--set: sm.scheduler cannot be 'fifo'; allowed: gto, lrr"),
            ("--set sm.cuont=2", "the nearest is 'sm.count'"),
            ("--set compiler.fsel=maybe", "allowed: true, false"),
            ("--set sm.count", "KEY=VALUE"),
            ("--gpu rtx9090", "presets: g80"),
            ("--mode slow", "allowed: timed, fast, sampled"),
            ("--mode sampled --gdb 1234", "--gdb cannot go with --mode sampled"),
            ("--mode fast --mode timed", "--mode is given twice"),
            ("--mode timed --timed-from 2", "cannot go with"),
            ("--stat s.json", "the nearest is --stats"),
            ("--stats absent/s.json", "cannot write absent/s.json"),
            ("--stats a --trace ./a", "both name"),
            ("--trace t.json --trace-window 5,2", "two rising times"),
            ("--firmware absent.elf", "absent.elf"),
            ("--gdb 70000", "1 to 65535"),
        ]:
            with self.subTest(options):
                self.assertIn(message, self.refusal("run", *options.split(), "--", "touch", "ran"))
                self.assertEqual(os.listdir(self.folder), [])

    def test_refuses_malformed_firmware_before_the_program_starts(self):
        junk = self.write("junk.elf", "junk")
        self.assertIn("junk.elf", self.refusal("run", "--firmware", junk, "--", "touch", "ran"))
        self.assertFalse((self.folder / "ran").exists())

    def test_no_output_replaces_an_input(self):
        card = self.write("card.toml", "sm.count = 1\n")
        self.assertIn("both name", self.refusal("run", "--stats", card, card))
        self.assertIn("both name", self.refusal("run", "--gpu", card, "--vcd", card, "--", "true"))

    def test_each_process_keeps_its_waveform_and_register_log(self):
        twice = ["sh", "-c", '"$0" 1; "$0" 5', BUILD / "benchmarks/launches"]
        self.heddle("run", "--vcd", "wave", "--register-log", "log", "--", *twice)
        for name, launches in ("log", 1), ("log.2", 5):
            starts = re.findall("DISPATCH_CONTROL .* START", (self.folder / name).read_text())
            self.assertEqual(len(starts), launches)
        for name in "wave", "wave.2":
            self.assertIn("$enddefinitions", (self.folder / name).read_text())

    def test_set_overrides_the_file_which_overrides_its_preset(self):
        gpu = self.write("my gpu.toml", 'extends = "gtx480"\n[sm]\ncount = 3\nscheduler = "oldest"')
        stats, _ = self.simulate(
            "--set", "sm.scheduler=LRR", "--gpu", gpu, EXAMPLES / "collatz.toml"
        )
        self.assertEqual(
            [stats["config"][key] for key in ("sm.scheduler", "sm.count", "sm.warps")],
            ["lrr", 3, 48],
        )
        self.assertEqual(stats["gpu"], "my gpu")

    def test_leaves_no_temporary_file(self):
        self.heddle("run", EXAMPLES / "collatz.toml", env=dict(os.environ, TMPDIR=str(self.folder)))
        self.assertEqual(os.listdir(self.folder), [])


class Lists(CommandTest):
    def test_lists_what_a_run_records(self):
        def listed(topic):
            return [line.split()[0] for line in self.heddle("list", topic).stdout.splitlines()[1:]]

        stats, _ = self.simulate(EXAMPLES / "collatz.toml")
        for topic, field in ("parameters", "config"), ("counters", "counters"):
            of_a_run = [name for name in listed(topic) if not name.startswith("soc.")]
            self.assertEqual(of_a_run, list(stats[field]))
        self.assertIn("sm.divergence", listed("policies"))
        for gpu in listed("gpus"):
            self.assertRegex(
                self.heddle("list", "--gpu", gpu, "parameters", "sm.count").stdout,
                r"sm.count +\d+ +SMs",
            )

    def test_the_manuals_reference_is_current(self):
        subprocess.run([SOURCE / "scripts/update-reference", HEDDLE, self.folder], check=True)
        for page in "parameters.md", "counters.md":
            self.assertEqual(
                (SOURCE / "docs" / page).read_text().splitlines(),
                (self.folder / page).read_text().splitlines(),
                "run scripts/update-reference",
            )

    def test_every_command_has_help(self):
        for command in "run", "cc", "soc", "sweep", "report", "list":
            self.assertIn(f"heddle {command}", self.heddle("--help").stdout)
            self.assertIn("usage", self.heddle(command, "--help").stdout.lower())
        self.assertIn("the nearest is 'sweep'", self.refusal("swep"))
