"""Seeded random networks over batch x time x features, from pieces that stream differently."""

import random

import torch
import torch.nn.functional as F
from torch import nn


class Piece(nn.Module):
    """A function of the input and of some modules."""

    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x):
        return self.function(x, *self.parts)


def along_time(*layers):
    return Piece(lambda x, inner: inner(x.mT).mT, nn.Sequential(*layers))


def learnt(*sizes):
    return nn.ParameterList([torch.randn(sizes)])


class Pieces:
    """Each method is given the steps and the width of its input."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choose = self.random.choice

    def width(self):
        return self.choose([3, 8, 17, 72])

    def activation(self):
        return self.choose([nn.ReLU, nn.Tanh, nn.GELU, nn.LeakyReLU])()

    def dense(self, steps, width):
        return nn.Sequential(nn.Linear(width, self.width()), self.activation())

    def causal(self, steps, width):
        size, dilation = self.choose([2, 3]), self.choose([1, 2, 5])
        pad = nn.ConstantPad1d(((size - 1) * dilation, 0), self.choose([0, 0, 0.5]))
        convolution = nn.Conv1d(width, width, size, dilation=dilation)
        return Piece(lambda x, f: x + f(x), along_time(pad, convolution, self.activation()))

    def convolution(self, steps, width):
        options = {
            "stride": self.choose([1, 1, 2]),
            "padding": self.choose([0, 1, 2]),
            "padding_mode": self.choose(["zeros", "zeros", "reflect", "replicate", "circular"]),
        }
        if self.random.random() < 0.3:
            return along_time(nn.Conv1d(width, width, 3, groups=width, **options))
        return along_time(nn.Conv1d(width, self.width(), 3, **options), self.activation())

    def image(self, steps, width):
        layers = nn.Conv2d(1, 4, (3, 2), padding=(1, 0)), nn.ReLU(), nn.MaxPool2d((2, 1), (1, 2))
        return Piece(lambda x, f: f(x[:, None]).movedim(1, 3).flatten(2), nn.Sequential(*layers))

    def pool(self, steps, width):
        stride, padding = self.choose([1, 2]), self.choose([0, 1])
        mean = nn.AvgPool1d(3, stride, padding, count_include_pad=self.choose([False, True]))
        return along_time(self.choose([mean, nn.MaxPool1d(3, stride, padding)]))

    def recurrent(self, steps, width):
        kind = self.choose([nn.LSTM, nn.GRU, nn.RNN])
        both_ways = self.random.random() < 0.2
        layer = kind(
            width, self.width(), self.choose([1, 2]), batch_first=True, bidirectional=both_ways
        )
        return Piece(lambda x, f: f(x)[0], layer)

    def with_states(self, steps, width):
        """Starts from a learnt state or from the oldest row, and reads the final cell state."""
        is_learnt = self.choose([False, True])

        def run(x, layer, states):
            first = states[0].expand(2, 1, x.shape[0], -1) if is_learnt else 2 * [x[None, :, 0]]
            outputs, (_, cell) = layer(x, (first[0].contiguous(), first[1].contiguous()))
            return outputs + cell[0, :, None]

        return Piece(run, nn.LSTM(width, width, batch_first=True), learnt(2, 1, 1, width))

    def each_feature(self, steps, width):
        """Three sequences in one input."""

        def run(x, layer):
            outputs, _ = layer(x[..., :3].mT.reshape(-1, steps, 1))
            return outputs.reshape(-1, 3, steps, 4).transpose(1, 2).flatten(2)

        return Piece(run, self.choose([nn.LSTM, nn.GRU])(1, 4, batch_first=True))

    def attention(self, steps, width):
        is_causal = self.choose([False, True])

        def run(x, project):
            parts = project(x).unflatten(2, (3, 2, 5)).permute(2, 0, 3, 1, 4)
            attended = F.scaled_dot_product_attention(*parts, is_causal=is_causal)
            return attended.transpose(1, 2).flatten(2)

        return Piece(run, nn.Linear(width, 30))

    def positions(self, steps, width):
        return Piece(lambda x, table: x + table[0], learnt(steps, width))

    def norm(self, steps, width):
        return self.choose([nn.LayerNorm(width), Piece(lambda x: x - x.mean(1, keepdim=True))])

    def moved(self, steps, width):
        return Piece(
            self.choose(
                [
                    lambda x: x.flip(1),
                    lambda x: x[:, 1:] - x[:, :-1],
                    lambda x: x[:, :-2],
                    lambda x: x * x[:, -1:].sigmoid(),
                    lambda x: x.repeat_interleave(2, 1),
                    lambda x: x.cumsum(1) / steps,
                ]
            )
        )

    def branches(self, steps, width):
        parts = self.causal(steps, width), self.recurrent(steps, width), self.dense(steps, width)
        return Piece(lambda x, *all_parts: torch.cat([f(x) for f in all_parts], 2), *parts)

    def head(self, steps, width):
        def pooled(x, key):
            return (key(x).softmax(1).mT @ x)[:, 0]

        return self.choose(
            [
                Piece(lambda x, f: f(x[:, -1]), nn.Linear(width, 2)),
                Piece(lambda x, f: f(x[:, -1]), nn.Linear(width, 2)),
                Piece(lambda x: x[:, steps // 2]),
                Piece(lambda x: x.amax(1)),
                Piece(lambda x: x * 2),
                Piece(pooled, nn.Linear(width, 1)),
                nn.Sequential(nn.Flatten(), nn.Linear(steps * width, 70), nn.Tanh()),
            ]
        )

    def network(self, window, features):
        kinds = [self.dense, self.causal, self.convolution, self.image, self.pool, self.attention]
        kinds += [self.recurrent, self.recurrent, self.with_states, self.each_feature]
        kinds += [self.positions, self.norm, self.moved, self.branches]
        x, network = torch.zeros(1, window, features), nn.Sequential()
        for _ in range(self.random.randint(1, 4)):
            if x.shape[1] >= 4 and x.shape[2] >= 3:
                network.append(self.choose(kinds)(*x.shape[1:]))
                x = network[-1](x)
        return network.append(self.head(*x.shape[1:])).eval()
