"""How an epoch of a compute-bound network scales from one rank to two, with one thread each."""

import os
import socket
import subprocess
import sys

from common import HERE, duration

ROWS, WIDTH, BATCH, EPOCHS = 32768, 512, 4096, 5


def epoch_seconds(command: list[str], size: int) -> float:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    shared = os.environ | {
        "WORLD_SIZE": str(size),
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(port),
        "GLOO_SOCKET_IFNAME": "lo",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
    }
    ranks = [
        subprocess.Popen(
            [*command, *map(str, (ROWS, WIDTH, BATCH, EPOCHS))],
            env=shared | {"RANK": str(rank)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in range(size)
    ]
    outputs = [rank.communicate()[0] for rank in ranks]
    if any(rank.returncode for rank in ranks):
        sys.exit(f"{' '.join(command)} failed")
    return float(outputs[0].split()[-1])


def main(runner: str) -> None:
    print(f"{ROWS} rows through three layers of {WIDTH}, in batches of {BATCH}.\n")
    print("| | One rank | Two ranks | Speed-up |\n|---|---|---|---|")
    for title, command in (
        ("Kiln", [runner, str(HERE / "distributed.q")]),
        ("Python's DDP", [sys.executable, str(HERE / "distributed_peer.py")]),
    ):
        one, two = (epoch_seconds(command, size) for size in (1, 2))
        print(f"| {title} | {duration(one)} | {duration(two)} | {one / two:.2f} |")
