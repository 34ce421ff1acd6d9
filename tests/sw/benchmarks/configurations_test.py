"""Seeded random configurations, drawn from all that `heddle list parameters` declares.

HEDDLE_CONFIGURATIONS is the number of seeds for each test.
"""

import math
import os
import random
import re
import subprocess

from command import BUILD, HEDDLE, CommandTest

SEEDS = range(int(os.environ.get("HEDDLE_CONFIGURATIONS", "12")))
BENCHMARKS = [line.split() for line in (BUILD / "benchmarks/list.txt").read_text().splitlines()]

# Below these a card is valid, but the benchmarks do not fit it or its watchdog ends them.
FLOORS = {"shared.kb": 8, "sm.registers": 32768, "sm.scheduler_timeout": 100000,
          "gddr.t_refi": 3333}
LARGEST_FIXED_GROUP = 32
# What must hold between keys, stated apart from the model.
RULES = {
    ("gddr.write_batch", "gddr.write_queue"): lambda batch, queue: batch <= queue,
    ("pcie.data_credits", "pcie.max_payload"): lambda credits, payload: 16 * credits >= payload,
    ("compiler.priority_levels", "sm.priority_levels"): lambda used, there: used <= there,
    ("sm.warps", "sm.schedulers"): lambda warps, schedulers: warps <= 64 * schedulers,
    ("icache.kb", "icache.ways", "memory.line_bytes"):
        lambda kb, ways, line: 1024 * kb >= ways * line,
    ("l2.kb", "l2.slices", "l2.ways", "memory.line_bytes"):
        lambda kb, slices, ways, line: kb == 0 or 1024 * kb // slices >= ways * line,
}


class Parameter:
    def __init__(self, row):
        self.key, self.default, _, allowed = (cell.strip(" `") for cell in row.split("|")[1:5])
        numbers = re.fullmatch(r"(a power of two, )?(\d+) to (\d+)", allowed)
        self.choices = None if numbers else allowed.split(", ")
        if numbers:
            self.is_power, self.least, self.most = bool(numbers[1]), *map(int, numbers.groups()[1:])

    def valid(self, rng):
        """Often the least, since tight queues find the most faults."""
        if self.choices:
            return rng.choice(self.choices)
        exponent = rng.randint(-3, 2) if self.is_power else rng.uniform(-3, 2)
        value = 0 if rng.random() < 0.2 else round(float(self.default) * 2**exponent)
        return min(max(value, self.least, FLOORS.get(self.key, 0)), self.most)

    def invalid(self, rng):
        if self.choices:
            return rng.choice(["", "7", rng.choice(self.choices) + "x"])
        odd = [self.most - 1] * 4 * self.is_power
        return rng.choice([self.least - 1, self.most + 1, 2**64, "many", "", "nan", *odd])


def declared_parameters():
    table = subprocess.check_output([HEDDLE, "list", "--markdown", "parameters"], text=True)
    parameters = map(Parameter, table.splitlines()[2:])
    # Injected faults are meant to fail a run, and only `heddle soc` has the SoC's keys.
    return {each.key: each for each in parameters if not each.key.startswith(("inject.", "soc."))}


PARAMETERS = declared_parameters()


def values(settings, *keys):
    return [int(settings.get(key, PARAMETERS[key].default)) for key in keys]


def broken_rules(settings):
    return [keys for keys, holds in RULES.items() if not holds(*values(settings, *keys))]


def valid_settings(rng):
    """Each key draws by itself, so that a new parameter leaves the others as they were."""
    while True:
        seed = rng.random()
        draws = {key: random.Random(f"{seed} {key}") for key in PARAMETERS}
        settings = {key: PARAMETERS[key].valid(own) for key, own in draws.items()
                    if own.random() < 0.4}
        threads = math.prod(values(settings, "sm.warps", "sm.warp_size"))
        if threads >= LARGEST_FIXED_GROUP and not broken_rules(settings):
            return settings


def command(settings, rng):
    name, _, size = rng.choice(BENCHMARKS)
    return ["run", "--quiet", "--mode", rng.choice(["timed", "timed", "timed", "fast"]),
            *(f"--set={key}={value}" for key, value in settings.items()),
            "--", str(BUILD / "benchmarks" / name), size]


class Configurations(CommandTest):
    def each_seed(self, check):
        for seed in SEEDS:
            rng = random.Random(seed)
            with self.subTest(seed=seed):
                check(valid_settings(rng), rng)

    def assert_refused(self, settings, rng, keys):
        result = self.heddle(*command(settings, rng), status=2)
        self.assertEqual(result.stdout, "")
        for key in keys:
            self.assertIn(key, result.stderr)

    def test_valid_ones_give_right_answers(self):
        def check(settings, rng):
            words = [str(HEDDLE), *command(settings, rng)]
            result = subprocess.run(words, capture_output=True, text=True, timeout=300)
            self.assertEqual(result.returncode, 0, f"{' '.join(words)}\n{result.stderr}")
            self.assertIn(": passed, ", result.stdout)

        self.each_seed(check)

    def test_a_value_that_is_not_allowed_is_refused_by_name(self):
        def check(settings, rng):
            key = rng.choice(list(PARAMETERS))
            self.assert_refused(settings | {key: PARAMETERS[key].invalid(rng)}, rng, [key])

        self.each_seed(check)

    def test_values_that_do_not_go_together_are_refused_by_name(self):
        def check(settings, rng):
            keys = rng.choice(list(RULES))
            while broken_rules(settings) != [keys]:
                settings = valid_settings(rng)
                for each in map(PARAMETERS.get, keys):
                    settings[each.key] = rng.choice([each.least, each.most, each.valid(rng)])
            self.assert_refused(settings, rng, keys)

        self.each_seed(check)
