"""Runs the scenarios of this folder's CUDA program, and checks what they moved."""

import json
import os
import signal
from unittest import mock

from command import BUILD, PYTHON, CommandTest

FOLDER = BUILD / "tests/sw/managed"
BLOCK = 64 << 10
CHUNK = 2 << 20
PLUGIN = ("--plugin", FOLDER / "libnewest.so")
SMALL_VRAM = ("--set", "vram.mb=16")
TWO_CARDS = ("--set", "system.cards=2")
MODES = ("fast", "timed")
LIBRARY = """#include <unistd.h>
__managed__ char text[] = "hello";
__global__ void change() { text[0] = 'j'; }
extern "C" void greet() {
  change<<<1, 1>>>();
  cudaDeviceSynchronize();
  (void)write(1, text, 5);
}
"""
OTHER_WRAPPER = """#include <sys/syscall.h>
#include <unistd.h>
ssize_t write(int file, const void* data, size_t n) { return syscall(SYS_write, file, data, n); }
"""


class Scenarios(CommandTest):
    def play(self, scenario, *options, mode="fast", status=0):
        result = self.heddle("run", "-q", "--mode", mode, "--stats", "stats.json", *options, "--",
                             FOLDER / "scenarios", *scenario.split(), status=status)
        self.statistics = (self.folder / "stats.json").read_text()
        return result

    def counts(self, scenario, *options, **more):
        """The managed.* counters that are not zero."""
        self.play(scenario, *options, **more)
        return {name.removeprefix("managed."): count
                for name, count in json.loads(self.statistics)["counters"].items()
                if name.startswith("managed.") and count}

    def expect(self, scenario, *options, **counts):
        for mode in MODES:
            with self.subTest(scenario=scenario, mode=mode):
                self.assertEqual(self.counts(scenario, *options, mode=mode), counts)


class Traffic(Scenarios):
    def test_only_the_block_in_use_moves_and_only_once(self):
        self.expect("one_word_of_many", faults=1, batches=1, bytes_to_device=BLOCK,
                    host_faults=1, bytes_to_host=BLOCK)

    def test_each_prefetch_policy_on_a_sweep_of_two_chunks(self):
        # The tree faults at blocks 0, 1, 2, 4, 8 and 16 of each chunk; stream at 0, 1, 8 and 32.
        for policy, faults in (("none", 64), ("next", 32), ("tree", 12), ("stream", 4)):
            self.expect("sweep", *PLUGIN, "--set", f"managed.prefetch={policy}",
                        faults=faults, batches=faults, host_faults=faults,
                        bytes_to_device=2 * CHUNK, bytes_to_host=2 * CHUNK)

    def test_a_downward_sweep_is_read_ahead_too(self):
        self.expect("sweep_down", faults=4, batches=4, bytes_cleared=2 * CHUNK)

    def test_untouched_blocks_are_cleared_and_not_copied(self):
        self.expect("untouched", bytes_to_device=BLOCK, bytes_cleared=31 * BLOCK)

    def test_a_prefetch_saves_the_faults_of_both_sides(self):
        self.expect("prefetch_both_ways", bytes_to_device=3 * BLOCK, bytes_to_host=2 * BLOCK)

    def test_read_mostly_blocks_are_in_both_places_until_one_writes(self):
        # The card reads, the host writes, the card reads and then writes, the host reads.
        self.expect("read_mostly", faults=3, batches=3, bytes_to_device=2 * BLOCK,
                    host_faults=2, bytes_to_host=BLOCK)

    def test_a_block_in_its_preferred_place_stays_there(self):
        self.expect("preferred_on_host", faults=1, batches=1, remote_blocks=1)
        self.expect("preferred_on_peer", *TWO_CARDS, faults=2, batches=2, bytes_cleared=BLOCK,
                    remote_blocks=1, host_faults=1, bytes_to_host=BLOCK)

    def test_accessed_by_keeps_a_block_mapped_wherever_it_goes(self):
        self.expect("accessed_by", bytes_to_device=BLOCK, host_faults=1, bytes_to_host=BLOCK)

    def test_a_block_goes_straight_from_card_to_card(self):
        self.expect("from_card_to_card", *TWO_CARDS, faults=3, batches=3, bytes_to_device=BLOCK,
                    bytes_from_peers=2 * BLOCK, host_faults=1, bytes_to_host=BLOCK)

    def test_a_thrashing_block_stays_on_the_host_until_the_launch_ends(self):
        # It comes three times, is then mapped, and comes again for the next launch.
        self.expect("thrash_with_host", faults=5, batches=5, bytes_to_device=4 * BLOCK,
                    host_faults=3, bytes_to_host=3 * BLOCK, remote_blocks=1, thrashing_blocks=1)

    def test_two_cards_that_take_turns_on_a_block_get_on(self):
        for mode in MODES:
            counts = self.counts("thrash_between_cards", *TWO_CARDS, mode=mode)
            self.assertEqual((counts["bytes_from_peers"], counts["thrashing_blocks"]),
                             (5 * BLOCK, 1))

    def test_each_eviction_policy(self):
        moved = {"evictions": 1, "bytes_to_device": 7 * BLOCK}
        self.expect("evict_one", *SMALL_VRAM, **moved, host_faults=1, bytes_to_host=2 * BLOCK)
        for policy in ("fifo", "newest"):
            self.expect("evict_one", *SMALL_VRAM, *PLUGIN, "--set", f"managed.eviction={policy}",
                        **moved, bytes_to_host=BLOCK)

    def test_a_buffer_takes_vram_from_managed_memory(self):
        self.expect("room_for_a_buffer", *SMALL_VRAM, faults=16, batches=16, evictions=8,
                    bytes_cleared=8 * BLOCK, bytes_to_host=8 * BLOCK, remote_blocks=8)

    def test_three_times_vram_with_pointers_inside(self):
        for mode, policy in (("fast", "random"), ("timed", "lru")):
            counts = self.counts("three_times_vram", *SMALL_VRAM, "--set",
                                 f"managed.eviction={policy}", mode=mode)
            self.assertGreaterEqual(counts["bytes_to_device"], 48 << 20)

    def test_faults_cost_more_than_a_prefetch(self):
        output = self.play("faults_against_prefetch", mode="timed").stdout
        faulting, prefetch, resident = map(float, output.split())
        self.assertTrue(1.5 < faulting / prefetch < 3, output)
        self.assertTrue(1.5 < faulting / (prefetch + resident) < 3, output)

    def test_random_work_agrees_with_a_model_and_repeats(self):
        for seed, mode, cards in ((1, "fast", 1), (2, "fast", 3), (3, "timed", 2)):
            options = (f"random_work {seed}", *SMALL_VRAM, "--set", f"system.cards={cards}")
            self.play(*options, mode=mode)
        first = self.statistics
        self.play(*options, mode=mode)
        self.assertEqual(self.statistics, first)


class Host(Scenarios):
    def test_programs_that_check_themselves(self):
        for scenario in ("system_calls", "a_kernel_beside_a_blocked_read", "handler_before",
                         "handler_after", "threads", "callbacks_and_results", "spinning",
                         "many_edges", "reuse_gives_zeros", "child_process", "refusals",
                         "copies_and_attributes"):
            with self.subTest(scenario):
                self.play(scenario)

    def test_variables_and_attributes_on_two_cards(self):
        self.play("variables", *TWO_CARDS)
        self.play("range_attributes", *TWO_CARDS)

    def test_small_allocations_are_packed(self):
        self.assertLess(self.counts("many_small")["bytes_to_device"], 20_000 * 600)

    def test_a_real_segmentation_fault_ends_the_program(self):
        # In a sanitized build, the sanitizer's handler would count as the program's own.
        options = os.environ.get("ASAN_OPTIONS", "") + ":handle_segv=0"
        with mock.patch.dict(os.environ, ASAN_OPTIONS=options):
            self.play("crash", status=128 + signal.SIGSEGV)

    def test_accesses_outside_an_allocation_are_faults(self):
        self.assertIn("store", self.play("store_outside", status=3).stderr)
        self.assertIn("load", self.play("load_far_outside", status=3).stderr)

    def test_a_library_that_another_program_opens(self):
        self.heddle("cc", "-shared", self.write("wrapper.c", OTHER_WRAPPER), "-o", "wrapper.so")
        self.heddle("cc", "-c", self.write("library.cu", LIBRARY))
        beside_a_wrapper = ["-Xlinker=--no-as-needed,-rpath=.", "-lcudart", "-L.", "-l:wrapper.so"]
        # A sanitizer's library is such a wrapper already, and Heddle passes over none.
        for more in [[]] if "HEDDLE_SANITIZER_LIBRARIES" in os.environ else [[], beside_a_wrapper]:
            self.heddle("cc", "-shared", "library.o", *more, "-o", "library.so")
            result = self.heddle("run", "-q", "--", *PYTHON, "-X", "faulthandler", "-c",
                                 "import ctypes; ctypes.CDLL('./library.so').greet()")
            self.assertEqual(result.stdout, "jello", more)

    def test_a_program_built_with_address_sanitizer(self):
        source = self.write("program.cu", LIBRARY + "int main() { greet(); return *text != 'j'; }")
        self.heddle("cc", "-Xcompiler", "-fsanitize=address", source)
        result = self.heddle("run", "-q", "--", "env", "ASAN_OPTIONS=detect_leaks=0", "./a.out")
        self.assertEqual(result.stdout, "jello")

    def test_the_address_of_a_variable_is_no_constant_on_the_card(self):
        source = self.write("program.cu", "__managed__ int word; __device__ int* to = &word;")
        self.assertIn("cannot initialise 'to'", self.heddle("cc", "-c", source, status=1).stderr)

    def test_a_static_destructor_reads_what_a_kernel_wrote(self):
        self.assertEqual(self.play("static_destructor").stdout, "42\n")
