"""`fit` and `run` on several ranks, against one process and against PyTorch."""

import signal

import harness
import ranks
import torch

COMMON = harness.load("helpers/tables/distributed.q")


RESUMING = harness.load("train/distributed_training/resuming.q")


class Training(ranks.Case):
    def test_two_ranks_match_one_process(self):
        self.run_ranks([COMMON, harness.load("train/distributed_training/matches.q")])

    def test_two_ranks_match_pytorch(self):
        """With several buckets, a frozen weight, and a parameter that gets no gradient."""
        torch.manual_seed(1)
        sizes = ((2, 1100), (1100, 1100), (1100, 1))
        net = torch.nn.Sequential(*(torch.nn.Linear(*pair) for pair in sizes))
        net[0].weight.requires_grad_(False)
        x, y = torch.arange(14.0).view(7, 2) / 14, torch.arange(7.0).view(7, 1) / 7
        optimizer = torch.optim.SGD(net.parameters(), 0.001, weight_decay=0.5)
        for inputs, targets in zip(x.split(3), y.split(3), strict=True):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(net(inputs), targets).backward()
            optimizer.step()
        expected = " ".join(f"{value:.9f}" for value in net(x).flatten().tolist())
        self.run_ranks(
            [COMMON, f"expected:{expected}", harness.load("train/distributed_training/pytorch.q")]
        )

    def test_chunks(self):
        self.run_ranks([COMMON, harness.load("train/distributed_training/chunks.q")], size=3)

    def test_failures_reach_every_rank_and_only_the_first_reports(self):
        failures = harness.load("train/distributed_training/failures.q")
        first, second = self.run_ranks([COMMON, f"writesLogs:{harness.WRITES_LOGS:d}b", failures])
        self.assertIn("a s -> y", first)
        self.assertEqual(len(second.splitlines()), 1, second)
        logs = [path.name for path in self.folder.glob("log*")]
        self.assertEqual(logs, ["log0"] if harness.WRITES_LOGS else [])

    def test_a_job_resumes_after_a_rank_is_killed(self):
        survivor, victim = self.start(
            [COMMON, RESUMING, harness.load("train/distributed_training/killed.q")]
        )
        self.finish([survivor])
        self.assertEqual(victim.wait(), -signal.SIGKILL)
        self.run_ranks([COMMON, RESUMING, harness.load("train/distributed_training/resumed.q")])
        self.assertEqual([path.name for path in self.folder.glob("rank*")], ["rank0"])

    def test_torchrun_restarts_a_job_from_its_checkpoint(self):
        code = harness.load("train/distributed_training/restarted.q")
        output = self.torchrun([COMMON, RESUMING, code], "--max-restarts", "1")
        self.assertEqual(output.count("1 passed, 0 failed"), 2, output)


if __name__ == "__main__":
    harness.main()
