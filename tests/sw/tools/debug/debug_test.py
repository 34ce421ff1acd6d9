"""Drives the real gdb-multiarch, and then the server's socket, against runs of the command."""

import json
import re
import select
import signal
import socket
import subprocess
from pathlib import Path

from command import BUILD, HEDDLE, PYTHON, SOURCE, CommandTest

KERNEL = """int twice(int value) {
  int result = 2 * value;
  return result;
}

kernel void mirror(global int* data) {
  local int tile[64];
  int id = get_global_id(0);
  int own = get_local_id(0);
  tile[own] = twice(id);
  barrier(CLK_LOCAL_MEM_FENCE);
  float half_of = tile[63 - own] * 0.5f;
  if (own % 2)
    half_of += 1000;
  data[id] = half_of;
}
"""

TWO_PROGRAMS = """
import numpy, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 256)
for name, factor in ("first", 3), ("second", 5):
    source = f"kernel void {name}(global int* out) {{\\n int v = {factor} * get_global_id(0);\\n"
    program = cl.Program(context, source + f" out[get_global_id(0)] = v; // of {name}\\n}}")
    getattr(program.build(), name)(queue, (64,), (64,), out)
    queue.finish()
raise SystemExit(7)
"""

CUDA = """__device__ int offset = 100;
__global__ void shift(int* data) {
  __shared__ int seen[64];
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  seen[threadIdx.x] = id + offset;
  data[id] = seen[threadIdx.x];
}
"""

DEBUG = ("--set", "compiler.debug=true")
HELLO = BUILD / "share/heddle/soc/hello.elf"
MODES = ("timed", "fast")


def line_of(file, text):
    lines = (SOURCE / file).read_text().splitlines()
    return f"{Path(file).name}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


def mirrored(thread):
    own = thread % 64
    return thread - own + 63 - own + 1000 * (own % 2)


class DebugTest(CommandTest):
    def start(self, command, *words):
        """Runs heddle until it waits for GDB, and returns the script that it names."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.run_ = self.spawn(HEDDLE, command, "--gdb", str(self.port), *words)
        for line in self.run_.stdout:
            if found := re.search("waiting for gdb-multiarch -x '(.*)'", line):
                return found[1]
        self.fail("heddle did not wait for GDB")

    def spawn(self, *words):
        process = subprocess.Popen(
            words, cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start_gdb(self, script, commands):
        words = [word for command in commands for word in ("-ex", command)]
        return self.spawn("gdb-multiarch", "-nx", "-batch", *(script and ("-x", script)), *words)

    def gdb(self, script, *commands, status=0):
        """Returns GDB's output, once the run has ended."""
        output = self.start_gdb(script, commands).communicate(timeout=300)[0]
        self.expect_end(status, output)
        return output

    def expect_end(self, status, output=""):
        rest = self.run_.communicate(timeout=300)[0]
        self.assertEqual(self.run_.returncode, status, output + rest)

    def mirror(self, expect=None):
        expect = expect or [mirrored(thread) for thread in range(256)]
        return self.launch_file(
            KERNEL, f"data = {{ count = 256, expect = {expect} }}", "global = 256\nlocal = 64"
        )

    def assert_values(self, output, *values):
        printed = re.findall(r"^\$\d+ = (.*)", output, re.MULTILINE)
        self.assertEqual(printed, [str(value) for value in values], output)


class Kernels(DebugTest):
    def test_variables_of_each_memory_in_each_lane(self):
        for mode in MODES:
            output = self.gdb(
                self.start("run", "--mode", mode, *DEBUG, self.mirror()),
                *("break 'kernel.cl':14 if id == 133", "continue", "print own", "print half_of"),
                *("print tile[1]", "print $global_x", "print $group_x", "info threads", "lane"),
                *("lane 4", "print id", "lane 40", "delete", "watch -l data[135]", "continue"),
                *("print data[133]", "delete", "continue"),
            )
            self.assert_values(output, 5, 186, 258, 133, 2, 132, mirrored(133))
            self.assertRegex(output, r'"group 2 warp 0 lane 5" hit Breakpoint 1, mirror .*cl:14')
            self.assertRegex(output, r"\* lanes 1,3,5,.*running\n  lanes 0,2,4,.*diverged")
            self.assertIn("15\t  data[id] = half_of;", output)
            self.assertIn("No such lane", output)
            self.assertIn(f"Old value = 0\nNew value = {mirrored(135)}\n", output)
            self.assertIn("exited normally", output)

    def test_an_optimised_variable_in_an_upper_register(self):
        values = range(60)
        source = "\n".join([
            "kernel void k(volatile global int* data) {",
            *(f"int v{each} = data[get_global_id(0) + {each}];" for each in values),
            "data[0] = 0;",
            *(f"data[200] = v{each};" for each in values), "}"])
        arguments = f"data = {{ values = {list(range(201))} }}"
        output = self.gdb(
            self.start("run", self.launch_file(source, arguments, 'global = 32\noptions = "-g"')),
            *("break kernel.cl:62", "continue", "lane 7", "print v3", "print v55", "next 57"),
            *("print v58", "print *(long*)(0xF000000 + 8 * 2) == (long)$sp", "detach"),
        )
        self.assert_values(output, 7 + 3, 7 + 55, 7 + 58, 1)

    def test_stepping_keeps_to_one_lane_and_waits_at_a_barrier(self):
        for mode in MODES:
            output = self.gdb(
                self.start("run", "--mode", mode, *DEBUG, self.mirror()),
                *("break kernel.cl:10 if $global_x == 64", "continue", "lane 3", "step", "next"),
                *("print result", "backtrace", "delete", "finish", "next", "next"),
                *("print tile[63]", "next", "next", "next", "print half_of", "detach"),
            )
            self.assertRegex(output, r"#0  twice \(value=67\) .*cl:3\n#1 .* in mirror .*cl:10")
            self.assertRegex(output, r"Value returned is \$2 = 134\n11\t.*\n12\t")
            self.assert_values(output, 134, 254, mirrored(67))

    def test_the_user_hears_of_warps_that_pass_a_breakpoint_during_a_step(self):
        for locking, notes in ("step", 1), ("off", 0):
            output = self.gdb(
                self.start("run", *DEBUG, self.mirror()),
                *(f"set scheduler-locking {locking}", "break kernel.cl:9", "continue", "next 4"),
            )
            self.assertEqual(output.count("Other warps run on"), notes, output)

    def test_each_warp_stops_once_even_on_a_barrier(self):
        for mode in MODES:
            output = self.gdb(
                self.start("run", "--mode", mode, *DEBUG, self.mirror()),
                *("break kernel.cl:11", "break kernel.cl:16", *["continue"] * 17),
            )
            warps = [f"group {group} warp {warp}" for group in range(4) for warp in range(2)]
            for number in 1, 2:
                hits = re.findall(f'"(.*) lane 0" hit Breakpoint {number},', output)
                self.assertEqual(sorted(hits), warps, output)

    def test_conditions_are_tried_on_every_lane_by_gdb_or_by_the_server(self):
        condition = "(id * 3 - 700) / -7 == 28 && id % 8 == 6 && tile[own] >> 1 != -id && ~own < 0"
        for language, test in ("c", condition), ("opencl", "half_of == 153.0f"):
            output = self.gdb(
                self.start("run", *DEBUG, self.mirror()),
                *("tbreak mirror", "continue", f"set language {language}", "set debug remote on"),
                *(f"break kernel.cl:13 if {test}", "continue", "print id", "continue"),
            )
            self.assert_values(output, 166)
            self.assertEqual(output.count("swbreak") == 1, language == "c")

    def test_watchpoints_tell_work_groups_and_lanes_apart(self):
        output = self.gdb(
            self.start("run", *DEBUG, self.mirror()),
            *("tbreak kernel.cl:9 if id == 128", "continue", "watch -l tile[40]", "continue"),
            *("print id", "delete", "rwatch -l id", "continue", "print $global_x", "delete"),
            "continue",
        )
        self.assert_values(output, 168, 168)
        self.assertIn("New value = 336\n", output)

    def test_a_changed_variable_reaches_the_result(self):
        expect = [77 if thread == 9 else mirrored(thread) for thread in range(256)]
        self.gdb(
            self.start("run", *DEBUG, self.mirror(expect)),
            *("tbreak kernel.cl:15 if id == 9", "continue", "set var half_of = 77", "continue"),
        )

    def test_a_lane_that_ends_under_a_step_leaves_gdb_usable(self):
        output = self.gdb(
            self.start("run", *DEBUG, self.mirror()),
            *("tbreak kernel.cl:16", "continue", "next", "stepi", "info threads", "continue"),
        )
        self.assertRegex(output, r"(?s)The lane has ended.*\(SM \d, ended\).*exited normally")

    def test_a_fault_stops_at_its_lane(self):
        source = "kernel void wild(global int* p) {\n  long at = get_global_id(0) == 37;\n"
        launch = self.launch_file(source + "  p[at << 30] = 1;\n}", "p = { count = 1 }")
        for mode in MODES:
            script = self.start("run", "--mode", mode, *DEBUG, launch)
            output = self.gdb(script, "continue", "print at", "continue", status=3)
            self.assertRegex(output, r'warp 1 lane 5" received signal SIGSEGV.*\n.*\n.*cl:3\n')
            self.assert_values(output, 1)

    def test_a_hang_stops_with_each_path_where_it_stands(self):
        source = "kernel void stuck(volatile global int* p) {\n  if (get_local_id(0) < 8)\n"
        source += "    barrier(CLK_LOCAL_MEM_FENCE);\n  else\n    while (*p == 0);\n}"
        launch = self.launch_file(source, "p = { count = 1 }")
        output = self.gdb(
            self.start("run", *DEBUG, "--set", "sm.warp_size=64", launch),
            *("continue", "lane", "lane 7", "lane 63", "continue"),
            status=3,
        )
        self.assertRegex(output, r"(?s)livelock.*SIGABRT.*lanes 0-7 at \w+, at a barrier")
        self.assertRegex(output, r"(?s)lane 7\]\n.*cl:3\n.*lane 63\]\n.*cl:5\n")

    def test_ctrl_c_stops_a_kernel_and_kill_ends_the_run(self):
        source = "kernel void spin(global int* p) {\n  for (;;) atomic_inc(p);\n}"
        script = self.start("run", self.launch_file(source, "p = { count = 1 }"))
        commands = ["tbreak spin", "continue", "set debug remote on", "continue", "bt", "kill"]
        gdb = self.start_gdb(script, commands)
        next(line for line in gdb.stdout if "wait: exit" in line)
        gdb.send_signal(signal.SIGINT)
        output = gdb.stdout.read()
        self.assertRegex(output, r"(?s)received signal SIGINT.*#\d .*spin .*kernel.cl:2")
        self.expect_end(128 + signal.SIGKILL, output)

    def test_programs_built_at_run_time_show_their_own_sources(self):
        program = self.write("two.py", TWO_PROGRAMS)
        output = self.gdb(
            self.start("run", *DEBUG, "--", *PYTHON, program),
            *("tbreak first", "tbreak second", *["continue", "next", "lane 2", "print v"] * 2),
            "continue",
            status=7,
        )
        self.assert_values(output, 6, 10)
        self.assertRegex(output, r"(?s)v; // of first.*v; // of second.*exited with code 07")

    def test_cuda(self):
        grid = "groups = 2\nlocal = 64"
        launch = self.launch_file(CUDA, 'data = { count = 128, type = "int" }', grid, "shift.cu")
        output = self.gdb(
            self.start("run", *DEBUG, launch),
            *("tbreak shift.cu:6 if id == 99", "continue", "print seen[35]", "print offset"),
        )
        self.assert_values(output, 199, 100)


class Cores(DebugTest):
    def test_the_firmware_with_no_script(self):
        self.start("run", self.mirror())
        output = self.gdb(
            "",
            f"target remote 127.0.0.1:{self.port}",
            "break " + line_of("sw/firmware/launch.c", "ring->state = RING_RUNNING;"),
            *("continue", "print ring->command.launch.descriptor.group_count", "backtrace"),
            *("print/x $mie", "print $lane", "delete", "continue"),
        )
        self.assert_values(output, "{4, 1, 1}", "0x880", "<unavailable>")
        self.assertRegex(output, r"(?s)#0  launch_start .* rings_serve .* run .* _start ")

    def test_host_firmware_and_kernel_in_one_session(self):
        for mode in MODES:
            output = self.gdb(
                self.start("soc", "--mode", mode, HELLO),
                *("tbreak launch_start", "continue", "print ring->index"),
                *("tbreak kernels.cl:5 if $global_x == 70", "continue", "print id"),
                *("thread 1", "backtrace", "monitor time"),
                *("print 'hello.c'::values[77]", "monitor time"),
                *("tbreak " + line_of("sw/examples/soc/hello.c", "heddle_destroy"), "continue"),
                *("print values[77]", "tbreak board.c:print", "continue"),
                *("print now_ns() > 0", "continue"),
            )
            self.assert_values(output, 0, 70, 77, 77 * 77, 1)
            self.assertRegex(output, r'(?s)"control core" hit.*lane 6" hit.*"host core" hit')
            self.assertRegex(output, r"(?s) heddle_wait .* run_kernel .* main ")
            before, after = re.findall(r"^(\d+) ns$", output, re.MULTILINE)
            self.assertEqual(before, after)

    def test_a_trap_stops_the_core_before_its_handler(self):
        output = self.gdb(
            self.start("soc", HELLO),
            *("tbreak main", "continue", "set var $sp = 8", "continue", "print $mcause", "kill"),
            status=128 + signal.SIGKILL,
        )
        self.assertIn('"host core" received signal SIGSEGV', output)
        self.assert_values(output, 0)

    def test_a_host_that_can_never_go_on_stops_where_it_is(self):
        script = self.start("soc", BUILD / "tests/platforms/soc/sleeper.elf")
        output = self.gdb(script, "continue", "print/x $pc", "continue", status=1)
        self.assertRegex(output, r"(?s)nothing is left to wake it.*SIGABRT.*exited with code 01")
        self.assert_values(output, "0x40000008")

    def test_the_rings_in_host_memory_show_at_the_cards_addresses(self):
        for command, program in ("run", self.mirror()), ("soc", HELLO):
            # A ring has 64 commands of 192 bytes, and then 64 completions of 64.
            slot = "rings_address + ring->index * 64 * (192 + 64) + ring->done * 192"
            output = self.gdb(
                self.start(command, program),
                *("tbreak launch_start", "continue"),
                f"print *(enum heddle_opcode*) ({slot})",
            )
            self.assert_values(output, "HEDDLE_COMMAND_LAUNCH")

    def test_statistics_are_those_of_a_run_without_gdb(self):
        visit = ["continue"] * 4 + ["stepi", "next", "info threads", "backtrace", "info locals"]
        for mode in MODES:
            for command, kernel, *operands in (
                ("run", "mirror", *DEBUG, self.mirror()),
                ("soc", "square", HELLO),
            ):
                options = ["--mode", mode, *operands]
                self.heddle(command, "--stats", "alone.json", *options)
                output = self.gdb(
                    self.start(command, "--stats", "watched.json", *options),
                    *("tbreak launch_start", f"break {kernel}", *visit, "delete"),
                    *("watch turn", "continue", "delete", "continue"),
                )
                self.assertRegex(output, r"(?s)lane 0\" hit Breakpoint.*New value.*exited normally")
                alone, watched = (self.folder / name for name in ("alone.json", "watched.json"))
                self.assertEqual(json.loads(watched.read_text()), json.loads(alone.read_text()))


class Protocol(DebugTest):
    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=60))

    def ask(self, link, packet):
        link.sendall(f"${packet}#{sum(packet.encode()) % 256:02x}".encode())
        reply = b""
        while not re.search(rb"#..$", reply):
            reply += link.recv(1)
        self.assertEqual(reply[:2], b"+$")
        self.assertEqual(int(reply[-2:], 16), sum(reply[2:-3]) % 256)
        return reply[2:-3].decode()

    def test_it_listens_on_loopback_and_serves_only_gdb(self):
        self.start("soc", HELLO)
        listening = re.findall(
            f"(\\w+):{self.port:04X} 0+:0000 0A", Path("/proc/net/tcp").read_text()
        )
        self.assertEqual(listening, ["0100007F"])
        self.assertIn("Address already in use", self.refusal("soc", f"--gdb={self.port}", HELLO))
        self.connect().close()
        browser = self.connect()
        browser.sendall(b"POST / HTTP/1.1\r\n\r\n$k#6b")
        self.assertEqual(browser.recv(1), b"")

        link = self.connect()
        self.assertEqual(self.ask(link, "?"), "T05thread:1;")
        own_file = self.folder / self.write("notes", "not for GDB")
        self.assertEqual(self.ask(link, f"vFile:open:{bytes(own_file).hex()},0,0"), "F-1,2")
        link.close()
        self.expect_end(0)

    def test_all_registers_are_written_at_once_or_not_at_all(self):
        self.start("soc", HELLO)
        link = self.connect()
        before = self.ask(link, "g")
        changed = before[:80] + "efcdab8967452301" + before[96:]  # x5
        for wrong in changed[:-2], changed + "00", changed[:-16] + "01" * 8:
            self.assertEqual((self.ask(link, "G" + wrong), self.ask(link, "g")), ("E01", before))
        self.assertEqual(self.ask(link, "G" + changed), "OK")
        self.assertEqual((self.ask(link, "g"), self.ask(link, "p5")), (changed, "efcdab8967452301"))

    def test_hardware_breakpoints_and_the_packets_older_than_vcont(self):
        self.start("soc", HELLO)
        link = self.connect()
        for packet, reply in [
            ("Hc1", "OK"),
            ("s", "T05thread:1;"),
            ("p20", "0400004000000000"),
            ("Z0,40000008,4", "OK"),
            ("Z1,40000008,4", "OK"),
            ("z0,40000008,4", "OK"),
            ("Hc-1", "OK"),
            ("c", "T05thread:1;hwbreak:;"),
            ("z1,40000008,4", "OK"),
            ("S05;40000000", "T05thread:1;"),
            ("p20", "0400004000000000"),
            ("C05", "T05thread:1;library:;"),
        ]:
            self.assertEqual(self.ask(link, packet), reply, packet)

    def test_gdb_needs_only_the_basic_packets(self):
        output = self.gdb(
            self.start("run", *DEBUG, self.mirror()),
            *("set remote set-register-packet off", "set remote verbose-resume-packet off"),
            *("break twice", "continue", "delete", "set $t6 = 1234"),
            "maintenance flush register-cache",
            *("print $t6", "next", "print result", "continue"),
        )
        self.assert_values(output, "1234", "0")

    def test_malformed_packets_get_errors(self):
        self.start("soc", HELLO)
        link = self.connect()
        link.sendall(b"$?#00")
        self.assertEqual(link.recv(1), b"-")
        for packet in (
            *("m", "mzz,4", "m8,4", "M40000000,4:00", "P20=1", "Pffff=00", "Hg99", "vCont;"),
            *("vCont;s:99", "Z0", "Z0,4,4;X9,00", "qRcmd,1", "qXfer:threads:read::"),
            *("G", "Hc99", "pffff", "P5=" + "0" * 18, "czz"),
        ):
            self.assertEqual(self.ask(link, packet), "E01", packet)
        self.assertEqual(self.ask(link, "qUnheardOf"), "")
        self.assertEqual(len(self.ask(link, "m40000000,ffffffffffffffff")), 0x4000)
        self.assertEqual(self.ask(link, "Z0,40000004,4;X3,210000"), "OK")  # a loop for ever
        self.assertEqual(self.ask(link, "vCont;c"), "T05thread:1;swbreak:;")
        self.assertFalse(select.select([link], [], [], 0)[0])
        self.assertEqual(self.ask(link, "D"), "OK")
        self.expect_end(0)
