"""Joining, and the collectives, between real processes."""

import signal
import socket
from pathlib import Path

import harness
import ranks

VALUES = harness.load("train/collectives/values.q")


def listening_addresses(process):
    """The hexadecimal addresses of a process's own listening sockets."""
    folder = Path(f"/proc/{process.pid}")
    own = {str(link.readlink()) for link in (folder / "fd").iterdir()}
    tables = [path for path in (folder / "net/tcp", folder / "net/tcp6") if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]


class Collectives(ranks.Case):
    def test_values_and_disagreements(self):
        self.run_ranks(VALUES, size=3)

    def test_a_killed_rank_is_an_error_and_only_loopback_listens(self):
        survivor, victim = self.start(harness.load("train/collectives/killed.q"))
        for process, count in ((survivor, 2), (victim, 1)):
            self.assertIn("joined\n", iter(process.stdout.readline, ""))
            self.assertEqual(listening_addresses(process), ["0100007F"] * count)
        victim.send_signal(signal.SIGKILL)
        self.finish([survivor])

    def test_a_silent_rank_times_out(self):
        waiting, silent = self.start(harness.load("train/collectives/silent.q"))
        self.finish([waiting])
        silent.kill()

    def test_joining_can_fail(self):
        join = '.check.fails[".kiln.join enlist[`timeout]!enlist .3";"{}"]'
        self.finish(self.start(join.format("*rank 1 did not join*"), ranks=[0]))
        self.finish(self.start(join.format("*RANK must be*0 to 1, got 2"), ranks=[2]))
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            self.finish(self.start(join.format("*cannot listen*in use"), ranks=[0], port=port))

    def test_torchrun(self):
        output = self.torchrun(harness.load("train/collectives/twice.q"))
        self.assertEqual(output.count("4 passed, 0 failed"), 2, output)

    def test_ranks_must_agree_on_their_number(self):
        code = '.check.fails[".kiln.join[]";"*WORLD_SIZE is 3 here, and 2 on rank 0"]'
        port = ranks.free_port()
        self.start(code, size=2, ranks=[0], port=port)
        self.finish(self.start(code, size=3, ranks=[2], port=port))


class TwoNodes(ranks.Case):
    """Each node has one rank and a launcher of its own, which counts only its own restarts."""

    PRELUDE = harness.load("train/collectives/node.q")

    def rejoin(self, code, *options_by_node):
        total = '.check.match[".kiln.allreduce[1+me;`sum]";3]'
        script = self.write_checks([self.PRELUDE, code, total])
        common = ["--nnodes", "2", "--max-restarts", "2", "--local-addr", "127.0.0.1"]
        nodes = [self.start_torchrun(script, *common, *options) for options in options_by_node]
        output = self.finish_torchrun(*nodes)
        self.assertEqual(output.count("1 passed, 0 failed"), 2, output)
        return [len((self.folder / f"starts{rank}").read_text()) for rank in (0, 1)]

    def fixed_nodes(self):
        place = ["--master-addr", "127.0.0.1", "--master-port", str(ranks.free_port())]
        return [[*place, "--node-rank", str(node)] for node in (0, 1)]

    def test_a_healthy_node_is_restarted_for_the_other(self):
        code = harness.load("train/collectives/both_restarted.q")
        meeting = ["--rdzv-backend", "c10d", "--rdzv-endpoint", f"127.0.0.1:{ranks.free_port()}"]
        self.assertEqual(self.rejoin(code, meeting, meeting), [2, 2])

    def test_a_survivor_joins_the_restarted_rank(self):
        code = harness.load("train/collectives/one_restarted.q")
        self.assertEqual(self.rejoin(code, *self.fixed_nodes()), [1, 2])

    def test_a_rank_that_died_while_joining_is_not_counted(self):
        code = harness.load("train/collectives/died_joining.q")
        self.assertEqual(self.rejoin(code, *self.fixed_nodes()), [1, 2])


if __name__ == "__main__":
    harness.main()
