"""Runs a q script as the ranks of one job, on loopback."""

import os
import socket
import subprocess
import sys

import harness

harness.needs("gloo")
VARIABLES = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "MASTER_", "TORCHELASTIC_")
PATIENCE = 120


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(VARIABLES)}
    return kept | {"OMP_NUM_THREADS": "1"} | {name: str(v) for name, v in variables.items()}


class Case(harness.Case):
    """In each script, `me` is the rank that the process will have once it has joined."""

    def write_checks(self, code):
        """`code` is a line of q, or a list of them."""
        lines = [code] if isinstance(code, str) else code
        start = [harness.load("helpers/check.q"), 'me:"J"$getenv`RANK']
        return self.write_script([*start, *lines, ".check.done[]"])

    def start(self, code, size=2, ranks=None, port=None):
        script, port = self.write_checks(code), port or free_port()
        processes = []
        for rank in ranks or range(size):
            process = subprocess.Popen(
                [harness.RUNNER, script],
                cwd=self.folder,
                env=environment(
                    RANK=rank, WORLD_SIZE=size, MASTER_ADDR="127.0.0.1", MASTER_PORT=port
                ),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            self.enterContext(process)
            self.addCleanup(process.kill)
            processes.append(process)
        return processes

    def finish(self, processes):
        """Waits for processes, all of whose checks must pass, and returns what each printed."""
        outputs = [process.communicate(timeout=PATIENCE)[0] for process in processes]
        for process, output in zip(processes, outputs, strict=True):
            self.assertEqual(process.returncode, 0, "\n".join(outputs))
            self.assertRegex(output, r"[1-9]\d* passed, 0 failed\n$")
        return outputs

    def start_torchrun(self, script, *options):
        launch = [sys.executable, "-m", "torch.distributed.run", "--no-python", *options]
        process = subprocess.Popen(
            [*launch, harness.RUNNER, script],
            cwd=self.folder,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.terminate)  # It then ends its ranks.
        return process

    def finish_torchrun(self, *launchers):
        """Waits for launchers, which must succeed, and returns all that was printed."""
        output = "".join(launcher.communicate(timeout=PATIENCE)[0] for launcher in launchers)
        for launcher in launchers:
            self.assertEqual(launcher.returncode, 0, output)
        return output

    def torchrun(self, code, *options):
        """Runs two ranks under PyTorch's launcher."""
        place = ["--master-addr", "127.0.0.1", "--master-port", str(free_port())]
        options = [*options, *place, "--nproc-per-node", "2"]
        return self.finish_torchrun(self.start_torchrun(self.write_checks(code), *options))

    def run_ranks(self, code, size=2):
        return self.finish(self.start(code, size))
