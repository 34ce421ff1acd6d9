"""GDB with launches that overlap, and with several cards."""

import re

import debug_test
from command import BUILD

SCENES = BUILD / "tests/bin/scenes"


class Overlap(debug_test.DebugTest):
    def session(self, scene, cards, *commands, status=0):
        words = ("--mode", "fast", "--set", f"system.cards={cards}", "--", SCENES, scene)
        return self.gdb(self.start("run", *words), *commands, status=status)

    def test_warps_of_two_launches_show_their_own_arguments(self):
        # The second argument of `count` lies 8 bytes into the argument window.
        rounds = "*(int*)0x10000008"
        output = self.session(
            "streams", 1, "set language c", f"break count if {rounds} == 2000", "continue",
            "info threads", f"print {rounds}", "thread 3", f"print {rounds}", "delete", "continue",
        )
        launches = re.findall(r"\(launch (\d), SM \d, running\)", output)
        self.assertCountEqual(launches, ["1", "2"], output)
        self.assert_values(output, 2000, 20000)

    def test_each_card_has_its_control_core_and_meets_the_breakpoint(self):
        stop = ("continue", "print *(int*)0x10000008", "info threads")
        output = self.session("launches", 2, "break count", *stop, *stop, "delete", "continue")
        self.assertCountEqual(re.findall(r"^\$\d = (\d+)", output, re.M), ["100", "101"], output)
        for card in 0, 1:
            self.assertIn(f"control core of card {card}", output)
            self.assertRegex(output, rf"\* .*\(card {card}, .*SM 0, running\).*count")

    def test_a_fault_stops_on_its_card(self):
        output = self.session("fault", 2, "continue", "info threads", "continue", status=3)
        self.assertIn("(launch 2) on card 1: store", output)
        self.assertRegex(output, r"\* .*\(card 1, SM 0, running\)")

    def test_any_thread_reads_managed_memory_and_a_peers(self):
        first = "print **(int**)0x10000000"
        output = self.session("managed", 2, "tbreak count", "continue", first, "continue")
        self.assert_values(output, 0x01010101)
        second = "print **(int**)0x10000008"
        output = self.session("peer_loads", 2, "tbreak gather", "continue", second, "continue")
        self.assert_values(output, 0x02020202)
