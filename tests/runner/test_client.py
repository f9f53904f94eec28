"""The runner as a client, on loopback, against the tickerplant in tests/helpers/tickerplant.

Usage: test_client.py RUNNER. The scripts in client/ make most checks; those here need a process.
"""

import contextlib
import os
import pty
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

import tickerplant

RUNNER = sys.argv[1]
PROGRAM = tickerplant.program_beside(RUNNER)
TESTS = Path(__file__).resolve().parent.parent
PATIENCE = 120
DEFINE = "h(`.u.define;enlist[`t]!enlist([]n:0#0));"


def read_until(descriptor, ending):
    """Reads a byte at a time, so that it takes nothing past the ending."""
    text = b""
    while not text.endswith(ending.encode()):
        ready = select.select([descriptor], [], [], PATIENCE)[0]
        byte = os.read(descriptor, 1) if ready else b""
        assert byte, f"wanted {ending!r} but read {text!r}"
        text += byte
    return text.decode()


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.scripts = 0

    def plant(self, *flags):
        return self.enterContext(tickerplant.running(PROGRAM, *flags))

    def events(self, name):
        """Source that opens `h` to a tickerplant, and then loads a script in client/events."""
        return f"h:hopen {self.plant().port}\n\\l runner/client/events/{name}.q"

    def start(self, source, *arguments, stdin=subprocess.DEVNULL, **streams):
        self.scripts += 1
        script = self.folder / f"{self.scripts}.q"
        script.write_text(source + "\n")
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [RUNNER, script, *map(str, arguments)]
        process = self.enterContext(
            subprocess.Popen(command, stdin=stdin, cwd=TESTS, text=True, **streams)
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process):
        out, errors = process.communicate(timeout=PATIENCE)
        return process.returncode, out, errors

    def expect(self, source, out, errors=""):
        self.assertEqual(self.finish(self.start(source)), (0, out, errors))

    def await_line(self, process, line):
        self.assertEqual(read_until(process.stdout.fileno(), "\n"), line + "\n")


class Scripts(Case):
    def check(self, name, *arguments, errors=""):
        port = self.plant("--log", self.folder, "--date", "2024.01.31").port
        result = self.finish(
            self.start(f"\\l runner/client/{name}.q", port, self.folder, *arguments)
        )
        self.assertRegex(result[1], r"^[1-9]\d* passed, 0 failed\n$", result[2])
        self.assertEqual((result[0], result[2]), (0, errors))

    def test_calls(self):
        self.check("calls")

    def test_arrivals(self):
        self.check("arrivals", errors="'expected\n")

    def test_compression(self):
        library = PROGRAM.parents[2] / "kx/libe.so"
        command = [sys.executable, "helpers/kx_compressor.py", str(library), str(self.folder)]
        self.check("compression", shlex.join(command))

    def test_subscription(self):
        self.check("subscription")


class Opening(Case):
    def test_credentials(self):
        port = self.plant("--credentials", "ann:secret").port
        tries = f'{{-1@[{{hopen[x](`echo;"in")}};"::{port}",x;::];}}'
        self.expect(tries + 'each(":ann:wrong";"";":ann:secret");exit 0', "access\naccess\nin\n")

    def test_nobody_listening(self):
        with socket.socket() as reserved:
            reserved.bind(("127.0.0.1", 0))
            source = f"-1@[hopen;{reserved.getsockname()[1]};::];"
            self.expect(source, "hop. OS reports: Connection refused\n")

    def test_a_shell_command_inherits_no_socket(self):
        source = f'h:hopen {self.plant().port};system"ls -l /proc/self/fd"'
        status, out, _ = self.finish(self.start(source + "\nexit 0"))
        self.assertEqual(status, 0)
        self.assertIn("pipe:", out)
        self.assertNotIn("socket:", out)


class EventLoop(Case):
    def test_serves_until_the_peer_closes(self):
        self.expect(
            self.events("peer_closes"),
            "1\n1b\n(1b;0i;`s#`int$())\n0i\n",
            "'type\n",
        )

    def test_answers_a_request(self):
        self.expect(self.events("request"), "42\n")

    def test_serves_what_arrived_behind_a_response(self):
        self.expect(self.events("behind_response"), "1\n2\n")

    def test_closes_on_a_message_over_the_limit(self):
        self.expect(self.events("over_limit"), "closed\n", "'limit\n")

    def test_sends_a_long_queue_while_the_peer_floods(self):
        self.expect(self.events("flood"), "60000000\n")

    def test_timer_goes_on_after_an_error_until_it_is_stopped(self):
        source = r"\l runner/client/events/timer_errors.q"
        self.expect(source, "(-12h;1b)\n", "'early\n'early\n")

    def test_timer_ticks_during_a_stream_of_messages(self):
        self.assertEqual(self.finish(self.start(self.events("timer_in_stream"))), (3, "", ""))

    def test_serves_while_a_line_of_input_is_incomplete(self):
        source = f"h:hopen {self.plant().port}"
        process = self.start(source, stdin=subprocess.PIPE)
        os.write(process.stdin.fileno(), b'a:read0 0\nread\nneg[h](`push;"-1 a")\nhclose h;1')
        self.await_line(process, "read")
        os.write(process.stdin.fileno(), b"+1")
        self.assertEqual(self.finish(process), (0, "2\n", ""))

    def test_subscriber_catches_up_after_the_tickerplant_is_killed(self):
        flags = "--log", self.folder / "logs"
        first = self.plant(*flags)
        feed = f"h:hopen {first.port};{DEFINE}h(`.u.upd;`t;enlist 1000#%d);exit 0"
        self.expect(feed % 1, "")
        subscriber = self.start(r"\l runner/client/events/subscriber.q", first.port)
        self.await_line(subscriber, "1000")
        self.expect(feed % 2, "")
        self.await_line(subscriber, "3000")
        first.process.kill()
        first.process.wait()
        self.await_line(subscriber, "lost")
        schema = self.folder / "schema"
        self.expect(f"`:{schema} set enlist[`t]!enlist([]n:0#0);", "")
        self.plant(*flags, "--port", first.port, "--schema", schema)
        self.await_line(subscriber, "1000")
        self.await_line(subscriber, "3000")
        self.expect(feed % 4, "")
        self.await_line(subscriber, "7000")
        self.expect(f'h:hopen {first.port};0N!h".u.i";h".u.endofday[]";exit 0', "3\n")
        self.assertEqual(self.finish(subscriber), (4, "", ""))

    def test_tickerplant_refuses_a_log_that_is_cut_short(self):
        (self.folder / "sym2024.01.02").write_bytes(b"\xff\x01\0\0\1\0\0\0\xf5up")
        result = subprocess.run(
            [PROGRAM, "--log", self.folder], capture_output=True, text=True, timeout=PATIENCE
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("cut it to 8 bytes", result.stderr)


class Termination(Case):
    def test_exits_from_the_event_loop(self):
        process = self.start(self.events("exit_handler"))
        self.await_line(process, "ready")
        process.terminate()
        self.assertEqual(self.finish(process), (0, "0i\n", ""))

    def test_finishes_the_current_task_first(self):
        source = """.z.ts:{system"kill ",string .z.i;do[100000;1];-1"finished";}\n\\t 1"""
        self.expect(source, "finished\n")

    def test_waits_for_a_script_that_has_an_exit_handler(self):
        self.expect('.z.exit:{0N!x}\nsystem"kill ",string .z.i;\n1\n\\t 1', "1\n0i\n")

    def test_kills_a_script_that_has_none(self):
        process = self.start('-1"ready";while[1b]')
        self.await_line(process, "ready")
        process.terminate()
        self.assertEqual(self.finish(process)[0], -signal.SIGTERM)


class Terminal(Case):
    def setUp(self):
        super().setUp()
        self.keyboard, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, self.terminal)
        self.modes = termios.tcgetattr(self.terminal)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.terminal)
        environment = os.environ | {"LC_ALL": "C.UTF-8"}
        self.process = self.start(f"h:hopen {self.plant().port}", env=environment, **streams)
        read_until(self.keyboard, "q)")

    def exchange(self, typed, wanted):
        os.write(self.keyboard, typed.encode())
        read_until(self.keyboard, wanted)

    def test_serves_while_a_line_is_half_typed(self):
        self.exchange('neg[h]each((`delay;200;0);(`push;"0N!6*7"));\n', "q)")
        self.exchange('100+count"é', "42")
        self.exchange('"\n', "102")

    def test_exit_in_a_callback_restores_the_terminal(self):
        self.exchange('.z.ts:{exit 6};system"t 50"\n', "q)")
        self.assertEqual(self.process.wait(PATIENCE), 6)
        self.assertEqual(termios.tcgetattr(self.terminal), self.modes)

    def test_interrupting_a_call_closes_its_handle(self):
        self.exchange("0N!6*7;h(`delay;100000;0)\n", "42")
        self.process.send_signal(signal.SIGINT)
        self.exchange("", "Interrupted system call")
        self.exchange("100+count .z.H\n", "\n100\r")

    def test_ctrl_d_leaves_though_a_handle_is_open(self):
        # libedit prompts before it changes the terminal's mode, and takes a Ctrl-D that comes in
        # between as text. Ctrl-U clears that for the next try.
        for _ in range(PATIENCE):
            os.write(self.keyboard, b"\x15\x04")
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
                break
        self.assertEqual(self.process.returncode, 0)


if __name__ == "__main__":
    if not PROGRAM.exists():
        print("skipped: the tickerplant needs KX's C library")
        sys.exit(77)
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
