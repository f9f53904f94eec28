"""One rank of the same job under DistributedDataParallel.

Usage: distributed_peer.py ROWS WIDTH BATCH EPOCHS
"""

import sys
import time

import torch
import torch.distributed as dist
from torch import nn


def main(rows: int, width: int, batch: int, epochs: int) -> None:
    dist.init_process_group("gloo")
    rank, size = dist.get_rank(), dist.get_world_size()
    hidden = [layer for _ in range(3) for layer in (nn.Linear(width, width), nn.ReLU())]
    net: nn.Module = nn.Sequential(*hidden, nn.Linear(width, 1))
    if size > 1:
        net = nn.parallel.DistributedDataParallel(net)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01)
    torch.manual_seed(0)
    inputs, targets = torch.randn(rows, width), torch.randn(rows, 1)

    def epoch() -> float:
        dist.barrier()
        start = time.perf_counter()
        for x, y in zip(torch.split(inputs, batch), torch.split(targets, batch), strict=True):
            optimizer.zero_grad()
            loss = nn.functional.mse_loss(net(x.chunk(size)[rank]), y.chunk(size)[rank])
            torch.autograd.backward(loss)
            optimizer.step()
        return time.perf_counter() - start

    seconds = min(epoch() for _ in range(epochs))
    if rank == 0:
        print(seconds)
    dist.destroy_process_group()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
