"""Joining, and the collectives, between real processes."""

import signal
import socket
from pathlib import Path

import harness
import ranks

VALUES = r"""
/ Which of the signals up to 28 are ignored, and which are caught.
handlers:{-7#'system"grep -E '^Sig(Ign|Cgt)' /proc/",string[.z.i],"/status"}
before:handlers[]
.check.match[".kiln.join[]";`rank`size`localrank!me,3 0]
.check.fails[".kiln.join[]";"*already joined*"]
.check.match[".kiln.allreduce[(1 2f;3 4f)*me+1;`sum]";(6 12f;18 24f)]
.check.match[".kiln.allreduce[me*1 2;`mean]";1 2f]
.check.match[".kiln.allreduce[\"e\"$me;`mean]";1e]
.check.match[".kiln.allreduce[\"h\"$me*1 -1;`min]";0 -2h]
.check.match[".kiln.allreduce[me=0 5;`max]";10b]
.check.match[".kiln.allreduce[30000h;`sum]";90000]
.check.match[".kiln.allreduce[1,(1 0N 1)me;`sum]";3 0N]
gaps:(0n 1 1;1 0n 1;1 1 0n)[me],me+1f
.check.match[".kiln.allreduce[gaps]each`min`max";(0n 0n 0n 1;0n 0n 0n 3)]
.check.match[".kiln.allreduce[0#0f;`sum]";0#0f]
.check.match[".kiln.broadcastfrom[\"h\"$me+0 1;2]";2 3h]
.check.match[".kiln.allgather me";0 1 2]
.check.match[".kiln.allgather me=0 1";(10b;01b;00b)]
t:.kiln.tensor 1 2e*me
.check.match[".kiln.tensor .kiln.allreduce[t;`sum]";3 6e]
.check.match[".kiln.tensor t";1 2e*me]

.check.fails[".kiln.allreduce[til 1+me;`sum]";"*disagree*of 1 long*of 2 long*"]
.check.fails[".kiln.allgather(1e;1i;1e)me";"*disagree*float*int*"]
.check.fails[".kiln.allreduce[1f;`sum`mean`sum me]";"*disagree*(sum)*(mean)*"]
.check.fails[".kiln.broadcastfrom[1;me]";"*disagree*from rank 0*from rank 1*"]
.check.fails["$[me=2;.kiln.barrier[];.kiln.allgather 1]";"*disagree*rank 2 at barrier"]
.check.fails[".kiln.broadcastfrom[1;0 7 0 me]";$[me=1;"*got 7";"*rank 1 failed: *got 7"]]
.check.match[".kiln.allreduce[1;`sum]";3]
.check.match["handlers[]";before]

.kiln.leave[]
.check.match[".kiln.world[]";`rank`size`localrank!0 1 0]
.kiln.join[]
.check.match[".kiln.allreduce[1;`sum]";3]
"""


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
        survivor, victim = self.start(r"""
.kiln.join enlist[`timeout]!enlist 60
-2"joined";
.check.fails["do[1000000;.kiln.allreduce[1000000#1e;`sum]]";"*lost contact*join again"]
.check.fails[".kiln.barrier[]";"*lost contact*"]
.check.match[".kiln.world[]`size";2]
.kiln.leave[]
.check.match[".kiln.allreduce[1;`sum]";1]
""")
        for process, count in ((survivor, 2), (victim, 1)):
            self.assertIn("joined\n", iter(process.stdout.readline, ""))
            self.assertEqual(listening_addresses(process), ["0100007F"] * count)
        victim.send_signal(signal.SIGKILL)
        self.finish([survivor])

    def test_a_silent_rank_times_out(self):
        waiting, silent = self.start(r"""
.kiln.join enlist[`timeout]!enlist 4
if[me=1;while[1b;til 1000]]
.check.fails[".kiln.barrier[]";"*lost contact*Timed out*"]
""")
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
        output = self.torchrun(r"""
do[2;.check.match[".kiln.join[]";`rank`size`localrank!me,2,me];
  .check.match[".kiln.allgather me";0 1];.kiln.leave[]]
""")
        self.assertEqual(output.count("4 passed, 0 failed"), 2, output)

    def test_ranks_must_agree_on_their_number(self):
        code = '.check.fails[".kiln.join[]";"*WORLD_SIZE is 3 here, and 2 on rank 0"]'
        port = ranks.free_port()
        self.start(code, size=2, ranks=[0], port=port)
        self.finish(self.start(code, size=3, ranks=[2], port=port))


class TwoNodes(ranks.Case):
    """Each node has one rank and a launcher of its own, which counts only its own restarts."""

    PRELUDE = r"""
join:{.kiln.join enlist[`timeout]!enlist 60}
die:{system"kill -9 ",string .z.i}
/ How many times this rank has been started, this time included.
starts:count system"echo >>starts",string[me],"; cat starts",string me
"""

    def rejoin(self, code, *options_by_node):
        total = '.check.match[".kiln.allreduce[1+me;`sum]";3]'
        script = self.write_checks(self.PRELUDE + code + total)
        common = ["--nnodes", "2", "--max-restarts", "2", "--local-addr", "127.0.0.1"]
        nodes = [self.start_torchrun(script, *common, *options) for options in options_by_node]
        output = self.finish_torchrun(*nodes)
        self.assertEqual(output.count("1 passed, 0 failed"), 2, output)
        return [len((self.folder / f"starts{rank}").read_text()) for rank in (0, 1)]

    def fixed_nodes(self):
        place = ["--master-addr", "127.0.0.1", "--master-port", str(ranks.free_port())]
        return [[*place, "--node-rank", str(node)] for node in (0, 1)]

    def test_a_healthy_node_is_restarted_for_the_other(self):
        # The file tells the first attempt, since the launchers may swap ranks for the second.
        code = r"""
again:count key`:died
join[];
if[not again;if[me=1;system"touch died";die[]];while[1b;system"sleep .1"]]
"""
        meeting = ["--rdzv-backend", "c10d", "--rdzv-endpoint", f"127.0.0.1:{ranks.free_port()}"]
        self.assertEqual(self.rejoin(code, meeting, meeting), [2, 2])

    def test_a_survivor_joins_the_restarted_rank(self):
        code = r"""
join[];
if[starts=1;$[me=1;die[];@[.kiln.barrier;::;join]]]
"""
        self.assertEqual(self.rejoin(code, *self.fixed_nodes()), [1, 2])

    def test_a_rank_that_died_while_joining_is_not_counted(self):
        code = r"""
if[(me=1)&starts=1;@[.kiln.join;enlist[`timeout]!enlist 2;::];system"touch died";die[]]
while[not count key`:died;system"sleep .1"]
join[];
"""
        self.assertEqual(self.rejoin(code, *self.fixed_nodes()), [1, 2])


if __name__ == "__main__":
    harness.main()
