"""examples/subscriber.q and remote_fit.q, against the test tickerplant."""

import functools
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import harness
import numpy
import tickerplant

ROOT = Path(__file__).resolve().parents[2]

RUNNER = Path(harness.RUNNER).resolve()
PROGRAM = tickerplant.program_beside(RUNNER)
SUBSCRIBER = ROOT / "examples/subscriber.q"
PATIENCE = 120
TICKS = 3000
DAYS = ["2024.01.02", "2024.01.03", "2024.01.04"]

FIXTURES = harness.load("examples/subscriber/fixtures.q")

FEED = harness.load("examples/subscriber/feed.q")
PUBLISHED = harness.load("examples/subscriber/published.q")


def run_q(folder, *lines):
    (folder / "script.q").write_text("\n".join([*lines, "exit 0", ""]))
    result = subprocess.run(
        [RUNNER, "script.q"], stdin=subprocess.DEVNULL, cwd=folder, capture_output=True, text=True
    )
    complaints = re.sub(r"(?m)^.*built without libxsmm.*\n", "", result.stderr)
    assert (result.returncode, complaints) == (0, ""), result.stdout + result.stderr
    return result.stdout


def setUpModule():
    global fixtures
    fixtures = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    run_q(fixtures, f"n:{TICKS}", FIXTURES)


class Case(unittest.TestCase):
    longest_batch = 8

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(fixtures, self.folder, dirs_exist_ok=True)
        self.deploy("old.plan")
        self.port = 0
        self.subscriber = None

    def q(self, *lines):
        return run_q(self.folder, *lines)

    def start_plant(self, *flags, schema="schema", logs=True):
        """After the first time, it has the same port and goes on with its last log."""
        flags += ("--port", self.port, "--schema", self.folder / schema)
        flags += ("--log", self.folder / "logs") if logs else ()
        flags += () if self.port else ("--date", DAYS[0])
        plant = self.enterContext(tickerplant.running(PROGRAM, *flags))
        self.plant, self.port = plant.process, plant.port

    def launch(self, command, **more):
        with open(self.folder / "out", "w") as out, open(self.folder / "errors", "w") as errors:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": errors}
            self.subscriber = subprocess.Popen(command, cwd=self.folder, **streams, **more)
        self.addCleanup(self.kill, self.subscriber)

    def command(self, *options):
        address = f"127.0.0.1:{self.port}"
        return [RUNNER, SUBSCRIBER, "-tickerplant", address, "-plan", "trade.plan", *options]

    def start_subscriber(self):
        self.launch(self.command("-poll", "0D00:00:00.01"))
        self.await_text("out", "subscribed")

    def start_both(self):
        self.start_plant()
        self.start_subscriber()

    def kill(self, *processes):
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()

    def stop(self, process):
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)

    def deploy(self, name):
        shutil.copy(self.folder / name, self.folder / "part")
        (self.folder / "part").replace(self.folder / "trade.plan")

    def text(self, name):
        return (self.folder / name).read_text()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertIsNone(self.subscriber.poll(), self.text("errors"))
            self.assertLess(time.monotonic(), deadline, self.text("errors"))
            time.sleep(0.01)

    def await_text(self, name, text, times=1):
        self.wait_until(lambda: self.text(name).count(text) >= times)

    def ask(self, *lines):
        return self.q(f"h:hopen`:127.0.0.1:{self.port}", *lines)

    def feed(self, start, end, table="trade"):
        self.ask(FEED, f"feed[{self.longest_batch}]{start}_{end}#get`:{table}")

    def end_day(self):
        self.ask('h".u.endofday[]";')

    def await_scores(self, count):
        self.wait_until(lambda: int(self.q(PUBLISHED, "count signal")) >= count)

    def expect(self, *days, table="trade"):
        """Each day is q for its scores. Every tick must have its own, once and in order."""
        lists = "(" + ";".join(days) + ";::)"
        total = int(self.q(f"sum count each -1_{lists}"))
        self.await_scores(total)
        verdict = self.q(PUBLISHED, f"verdict[`:{table};{DAYS[0]};-1_{lists}]")
        self.assertEqual(verdict, "111b\n")

    def published_scores(self):
        serialised = bytes.fromhex(self.q(PUBLISHED, "-1 raze string -8!signal`score;"))
        return numpy.frombuffer(serialised[14:], numpy.float64)


class Kills(Case):
    """In a batch, rounding depends on which groups had been prepared, and so on the clock."""

    tolerance = 1e-6

    @classmethod
    @functools.cache
    def unbroken_scores(cls):
        run = cls()
        try:
            run.setUp()
            run.start_both()
            run.feed(0, TICKS)
            run.await_scores(TICKS)
            return run.published_scores()
        finally:
            run.doCleanups()

    def expect_the_unbroken_run(self):
        self.expect("get`:old")
        scores = self.published_scores()
        numpy.testing.assert_allclose(scores, self.unbroken_scores(), rtol=0, atol=self.tolerance)

    def test_an_unbroken_run_gives_what_predict_gives(self):
        self.start_both()
        self.feed(0, TICKS)
        self.expect("get`:old")
        self.assertEqual(self.text("errors"), "")

    def test_a_first_start_scores_what_is_in_the_log(self):
        self.start_plant()
        self.feed(0, 1000)
        self.start_subscriber()
        self.feed(1000, TICKS)
        self.expect_the_unbroken_run()

    def test_the_subscriber_is_killed(self):
        self.start_both()
        for start in range(0, TICKS, 600):
            self.feed(start, start + 400)
            self.kill(self.subscriber)
            self.feed(start + 400, start + 600)
            self.start_subscriber()
        self.expect_the_unbroken_run()

    def test_the_tickerplant_is_killed_with_scores_on_their_way(self):
        self.start_both()
        self.feed(0, 1000)
        self.await_scores(1000)
        self.stop(self.subscriber)
        self.feed(1000, 1200)
        self.stop(self.plant)
        self.subscriber.send_signal(signal.SIGCONT)
        # Its complaint shows that the subscriber has run, and sent scores that will never be read.
        (self.folder / "trade.plan").unlink()
        self.await_text("errors", "cannot use")
        self.kill(self.plant)
        self.await_text("errors", "will keep trying")
        self.start_plant()
        self.feed(1200, TICKS)
        self.expect_the_unbroken_run()

    def test_both_are_killed(self):
        self.start_both()
        for start in range(0, TICKS, 1000):
            self.feed(start, start + 500)
            self.stop(self.subscriber)
            self.feed(start + 500, start + 1000)
            self.kill(self.plant, self.subscriber)
            self.launch(self.command("-poll", "0D00:00:00.01"))
            self.await_text("errors", "will keep trying")
            self.start_plant()
        self.expect_the_unbroken_run()


class KillsWithSingleTicks(Kills):
    """With one tick in each message, the scores are the same to the bit."""

    longest_batch = 1
    tolerance = 0


class Recovery(Case):
    def test_kills_while_the_feed_is_sending(self):
        """After each kill, the feed goes on from the last tick that was logged."""
        self.start_both()
        log = self.folder / f"logs/sym{DAYS[0]}"
        resume = [
            f"h:hopen`:127.0.0.1:{self.port}",
            FEED,
            harness.load("examples/subscriber/logged.q"),
        ]
        rest = "feed[8]each 100 cut 9000#logged _get`:long;"
        (self.folder / "feed.q").write_text("\n".join([*resume, rest, ""]))
        for victims in 2 * (["subscriber"], ["plant"], ["subscriber", "plant"]):
            size = log.stat().st_size
            feed = subprocess.Popen([RUNNER, "feed.q"], cwd=self.folder, stdin=subprocess.DEVNULL)
            self.addCleanup(self.kill, feed)
            self.wait_until(lambda size=size: log.stat().st_size > size + 100_000)
            # A kill within a write could tear the log, and the tickerplant would then not start.
            self.stop(self.plant)
            self.kill(feed, *(getattr(self, name) for name in victims))
            if "plant" in victims:
                self.start_plant()
            self.plant.send_signal(signal.SIGCONT)
            if "subscriber" in victims:
                self.start_subscriber()
            else:
                self.await_text("out", "subscribed", 2)
        self.q(*resume, "feed[8]logged _get`:long")
        self.expect("get`:longScores", table="long")

    def test_an_empty_message_in_the_log_is_passed_over(self):
        self.start_plant()
        self.feed(0, 100)
        self.ask("h(`.u.upd;`trade;value flip 0#get`:trade);")
        self.start_subscriber()
        self.await_scores(100)
        self.kill(self.subscriber)
        self.start_subscriber()
        self.feed(100, 200)
        self.expect("200#get`:old")

    def test_a_batch_that_was_scored_in_part(self):
        """A batching tickerplant logs ticks in other batches than it publishes."""
        self.start_plant()
        self.ask(f"day:{DAYS[0]}", harness.load("examples/subscriber/scored_in_part.q"))
        self.start_subscriber()
        self.expect("100#get`:old")

    def test_bad_rows_score_null_live_and_from_the_log(self):
        for plan, complains in ("old.plan", True), ("skipping.plan", False):
            with self.subTest(plan):
                self.setUp()
                self.deploy(plan)
                self.start_both()
                self.feed(0, 150, "bad")
                self.await_scores(150)
                self.assertEqual("some ticks score null" in self.text("errors"), complains)
                self.kill(self.subscriber)
                self.feed(150, 250, "bad")
                self.start_subscriber()
                self.feed(250, 300, "bad")
                self.expect("300#get`:skipped", table="bad")


class Plans(Case):
    def test_a_swap_and_restarts_after_it(self):
        self.start_both()
        self.feed(0, 500)
        self.await_scores(500)
        self.deploy("new.plan")
        self.await_text("out", "swapped")
        self.feed(500, 1000)
        self.kill(self.subscriber)
        self.start_subscriber()
        self.feed(1000, 1500)
        self.kill(self.subscriber)
        self.deploy("plain.plan")
        self.start_subscriber()
        self.assertIn("cannot use", self.text("errors"))
        self.feed(1500, 2000)
        self.expect("(500#get`:old),500_2000#get`:new")
        self.assertEqual(self.q("1e-3<med abs get[`:old]-get`:new"), "1b\n")

    def test_an_unusable_file_is_reported_once(self):
        whole = (self.folder / "new.plan").read_bytes()
        (self.folder / "half.plan").write_bytes(whole[: len(whole) // 2])
        (self.folder / "flipped.plan").write_bytes(
            whole[:99] + bytes([whole[99] ^ 1]) + whole[100:]
        )
        names = ["half", "flipped", "plain", "reordered", "wider", "two"]
        self.start_both()
        for i, name in enumerate(names):
            self.deploy(f"{name}.plan")
            self.await_text("errors", "cannot use", i + 1)
            self.feed(100 * i, 100 * i + 100)
            self.await_scores(100 * i + 100)
        self.deploy("new.plan")
        self.await_text("out", "swapped")
        self.feed(600, 700)
        self.expect("(600#get`:old),600_700#get`:new")
        self.assertEqual(len(self.text("errors").splitlines()), len(names))

    def refusal(self, *options):
        self.launch(self.command(*options))
        self.assertEqual(self.subscriber.wait(PATIENCE), 1)
        (self.folder / "trade.plan.live").unlink(missing_ok=True)
        return self.text("errors")

    def test_it_does_not_start_without_a_usable_plan(self):
        self.start_plant()
        for name, message in (
            ("schema", "cannot use :trade.plan"),
            ("plain.plan", "not compiled with the option `columns"),
            ("reordered.plan", "has `time`sym`price`size, but the plan has `time`sym`size`price"),
            ("wider.plan", "has `time`sym`price`size, but .*`venue"),
            ("two.plan", "one number for each tick"),
        ):
            self.deploy(name)
            self.assertRegex(self.refusal(), message)
        (self.folder / "trade.plan").unlink()
        self.assertIn("cannot use :trade.plan", self.refusal())
        self.assertIn("give a valid -poll", self.refusal("-poll", "often"))
        self.assertIn("there is no option -pol", self.refusal("-pol", "1"))

    def test_it_does_not_start_with_an_unsuitable_tickerplant(self):
        for flags, message in (
            ({"schema": "unscored.schema"}, "has no table signal"),
            ({"schema": "narrow.schema"}, "signal must have"),
            ({"schema": "symbolic.schema"}, "cannot use :trade.plan: .*`price"),
            ({"logs": False}, "keeps no log"),
        ):
            self.start_plant(**flags)
            self.assertRegex(self.refusal(), message)
            self.kill(self.plant)


class Days(Case):
    def scored_in(self, day):
        counts = f"sum .kiln.health[.kiln.load`:trade.plan.{day}]`scored`short"
        return int(self.q(r"\l kilnscore.q", counts))

    def test_the_day_ends_before_its_last_scores_are_logged(self):
        self.start_both()
        self.stop(self.subscriber)
        self.feed(0, 300)
        self.end_day()
        self.feed(0, 100)
        self.subscriber.send_signal(signal.SIGCONT)
        self.await_scores(400)
        self.assertEqual(self.scored_in(DAYS[0]), 300)
        self.assertNotIn("swapped", self.text("out"))
        self.kill(self.subscriber)
        self.feed(100, 200)
        self.start_subscriber()
        self.expect("300#get`:old", "200#get`:old")

    def test_days_end_while_the_subscriber_is_down(self):
        self.start_both()
        self.feed(0, 100)
        self.await_scores(100)
        self.kill(self.subscriber)
        self.feed(100, 300)
        self.end_day()
        self.feed(0, 200)
        self.end_day()
        self.feed(0, 50)
        self.start_subscriber()
        self.feed(50, 100)
        self.expect("300#get`:old", "200#get`:old", "100#get`:old")
        self.assertEqual(self.scored_in(DAYS[0]), 300)

    def test_the_tickerplant_comes_back_on_the_next_day(self):
        self.start_both()
        self.stop(self.subscriber)
        self.feed(0, 300)
        self.kill(self.plant)
        self.start_plant("--date", DAYS[1])
        self.feed(0, 100)
        self.subscriber.send_signal(signal.SIGCONT)
        self.expect("300#get`:old", "100#get`:old")


class FromTheStart(Case):
    def expect_what_the_plan_gives(self):
        self.q(r"\l kilnscore.q", "`:own set .kiln.score[.kiln.load`:trade.plan;500#get`:trade];")
        self.assertGreater(int(self.q("sum not null get`:own").strip("i\n")), 400)
        self.feed(0, 500)
        self.expect("get`:own")

    def test_remote_fit_saves_a_plan_for_the_subscriber(self):
        """Prices zigzag, so the next return can be learnt. Rows lie as a partitioned table's do."""
        self.q(f"day:{DAYS[0]}", harness.load("examples/subscriber/zigzag.q"))
        self.start_plant("--table", self.folder / "stored")
        (self.folder / "trade.plan").unlink()
        self.launch([RUNNER, ROOT / "examples/remote_fit.q", "-database", f"127.0.0.1:{self.port}"])
        self.assertEqual(self.subscriber.wait(PATIENCE), 0, self.text("errors"))
        self.assertIn("from 4 days", self.text("out"))
        correlation = self.q(f"day:{DAYS[0]}", harness.load("examples/subscriber/correlation.q"))
        self.assertGreater(float(correlation.strip("f\n")), 0.9)
        self.start_subscriber()
        self.expect_what_the_plan_gives()

    @unittest.skipIf(harness.SANITIZER, "a sanitized runner links the checkout's C++ library")
    def test_the_manual_from_an_installation(self):
        page = (ROOT / "docs/serving.md").read_text()
        section = page.split("\n## From a model to a subscriber\n")[1].split("\n## ")[0]
        training, schema = re.findall(r"```q\n(.*?)```", section, re.DOTALL)
        install, start, deploy = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
        home = self.folder / "home"
        (home / "q").mkdir(parents=True)
        shell = {"shell": True, "env": {"HOME": str(home), "PATH": os.defpath}}

        # This is the step of `make install-score` that follows its build.
        build = RUNNER.parents[1]
        cmake = re.search(r"CMAKE_COMMAND:INTERNAL=(.*)", (build / "CMakeCache.txt").read_text())[1]
        staging = [cmake, "--install", build, "--component", "score", "--prefix", home / "kiln"]
        subprocess.run(staging, check=True, stdout=subprocess.DEVNULL)
        subprocess.run(install.splitlines()[-1], check=True, stdout=subprocess.DEVNULL, **shell)
        self.assertTrue((home / "q/l64/kilnscore.so").exists())

        (self.folder / "trade.plan").unlink()
        self.q(
            f"{training}{schema}`:schema set`trade`quote`signal!(trade;get[`:schema]`quote;signal);"
        )
        self.start_plant()
        self.assertEqual(start.count("localhost:5010"), 1)
        self.launch("exec " + start.replace("localhost:5010", f"127.0.0.1:{self.port}"), **shell)
        self.await_text("out", "subscribed")
        self.expect_what_the_plan_gives()
        maps = Path(f"/proc/{self.subscriber.pid}/maps").read_text()
        self.assertIn(str(home / "kiln/lib/kilnscore.so"), maps)
        self.assertNotIn(str(ROOT), maps)
        self.assertNotIn("libtorch", maps)

        shutil.copy(self.folder / "new.plan", self.folder / "retrained.plan")
        subprocess.run(deploy, check=True, cwd=self.folder, **shell)
        self.await_text("out", "swapped")
        self.feed(500, 600)
        self.expect("get[`:own],500_600#get`:new")


if __name__ == "__main__":
    if not PROGRAM.exists():
        print("skipped: the test tickerplant was not built")
        sys.exit(harness.SKIPPED)
    harness.main()
