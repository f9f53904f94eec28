"""Published networks for tables and series, in PyTorch and at modest sizes.

`NETWORKS` maps each name to a function that gives the network, in evaluation mode, and a tuple of
example inputs. Every input has the batch first, and a series is batch x time x features.
"""

import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.utils.parametrizations import weight_norm

BATCH = 3


class GatedResidual(nn.Module):
    """The gated residual block of the Temporal Fusion Transformer (Lim et al., 2021)."""

    def __init__(self, inputs, hidden, outputs):
        super().__init__()
        self.skip = nn.Identity() if inputs == outputs else nn.Linear(inputs, outputs)
        self.first, self.second = nn.Linear(inputs, hidden), nn.Linear(hidden, hidden)
        self.drop = nn.Dropout(0.1)
        self.gate = nn.Linear(hidden, 2 * outputs)
        self.norm = nn.LayerNorm(outputs)

    def forward(self, x):
        hidden = self.drop(self.second(F.elu(self.first(x))))
        return self.norm(self.skip(x) + F.glu(self.gate(hidden)))


class TemporalBlock(nn.Module):
    """Two dilated causal convolutions and a residual (Bai, Kolter and Koltun, 2018)."""

    def __init__(self, inputs, outputs, dilation):
        super().__init__()
        self.overhang = 2 * dilation
        self.convolutions = nn.ModuleList(
            weight_norm(nn.Conv1d(width, outputs, 3, padding=self.overhang, dilation=dilation))
            for width in (inputs, outputs)
        )
        self.skip = nn.Identity() if inputs == outputs else nn.Conv1d(inputs, outputs, 1)

    def forward(self, x):
        y = x
        for convolution in self.convolutions:
            y = F.relu(convolution(y)[..., : -self.overhang])
        return F.relu(y + self.skip(x))


class Tcn(nn.Module):
    def __init__(self, features=8, width=16):
        super().__init__()
        self.blocks = nn.Sequential(
            *(TemporalBlock(width if level else features, width, 2**level) for level in range(3))
        )
        self.head = nn.Linear(width, 1)

    def forward(self, x):
        return self.head(self.blocks(x.transpose(1, 2))[..., -1])


def lob_convolution(inputs, outputs, size, **options):
    convolution = nn.Conv2d(inputs, outputs, size, **options)
    return nn.Sequential(convolution, nn.LeakyReLU(0.01), nn.BatchNorm2d(outputs))


class DeepLob(nn.Module):
    """Reads ten levels of an order book (Zhang, Zohren and Roberts, 2019)."""

    def __init__(self, width=8, branch=8, state=16):
        super().__init__()
        layers = []
        # The stages join price with size, then bid with ask, then the levels.
        for inputs, span, stride in ((1, 2, 2), (width, 2, 2), (width, 10, 1)):
            layers.append(lob_convolution(inputs, width, (1, span), stride=(1, stride)))
            layers += [lob_convolution(width, width, (4, 1)) for _ in range(2)]
        self.stages = nn.Sequential(*layers)
        self.inception = nn.ModuleList(
            nn.Sequential(
                lob_convolution(width, branch, 1),
                lob_convolution(branch, branch, (steps, 1), padding="same"),
            )
            for steps in (3, 5)
        )
        pool = nn.MaxPool2d((3, 1), stride=1, padding=(1, 0))
        self.inception.append(nn.Sequential(pool, lob_convolution(width, branch, 1)))
        self.lstm = nn.LSTM(3 * branch, state, batch_first=True)
        self.head = nn.Linear(state, 3)

    def forward(self, book):
        x = self.stages(book.unsqueeze(1))
        x = torch.cat([branch(x) for branch in self.inception], 1)
        outputs, _ = self.lstm(x.squeeze(3).transpose(1, 2))
        return self.head(outputs[:, -1]).softmax(1)


class PatchTst(nn.Module):
    """A transformer over patches of each channel (Nie et al., 2023), inside RevIN (Kim et al.)."""

    def __init__(self, steps=32, channels=4, patch=8, stride=4, width=16, horizon=4):
        super().__init__()
        self.patch, self.stride = patch, stride
        patches = (steps - patch) // stride + 2
        self.gain = nn.Parameter(1 + 0.1 * torch.randn(channels))
        self.shift = nn.Parameter(0.1 * torch.randn(channels))
        self.embed = nn.Linear(patch, width)
        self.positions = nn.Parameter(0.1 * torch.randn(patches, width))
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, 2, 2 * width, 0.1, "gelu", batch_first=True)
                for _ in range(2)
            )
        )
        self.head = nn.Linear(patches * width, horizon)

    def forward(self, x):
        mean = x.mean(1, keepdim=True)
        deviation = (x.var(1, keepdim=True, unbiased=False) + 1e-5).sqrt()
        series = (((x - mean) / deviation) * self.gain + self.shift).transpose(1, 2)
        if torch.jit.is_tracing():
            # The older ONNX exporter loses the length in a pad, and then cannot unfold.
            padded = torch.cat([series, *[series[..., -1:]] * self.stride], 2)
        else:
            padded = F.pad(series, (0, self.stride), mode="replicate")
        tokens = self.embed(padded.unfold(2, self.patch, self.stride)) + self.positions
        encoded = self.layers(tokens.flatten(0, 1))
        forecast = self.head(encoded.reshape(x.shape[0], x.shape[2], -1)).transpose(1, 2)
        return (forecast - self.shift) / self.gain * deviation + mean


class MixerBlock(nn.Module):
    """Mixes across time, then across features (Chen et al., 2023)."""

    def __init__(self, steps, features, hidden):
        super().__init__()
        self.norms = nn.ModuleList(nn.BatchNorm1d(steps * features) for _ in range(2))
        self.time = nn.Linear(steps, steps)
        self.features = nn.Sequential(
            nn.Linear(features, hidden), nn.ReLU(), nn.Dropout(0.1), nn.Linear(hidden, features)
        )

    def forward(self, x):
        normal = self.norms[0](x.flatten(1)).view_as(x)
        x = x + F.relu(self.time(normal.transpose(1, 2))).transpose(1, 2)
        return x + self.features(self.norms[1](x.flatten(1)).view_as(x))


class TsMixer(nn.Module):
    def __init__(self, steps=32, features=8, horizon=4):
        super().__init__()
        self.blocks = nn.Sequential(*(MixerBlock(steps, features, 32) for _ in range(2)))
        self.head = nn.Linear(steps, horizon)

    def forward(self, x):
        return self.head(self.blocks(x).transpose(1, 2)).transpose(1, 2)


class AttentionGru(nn.Module):
    """A GRU whose outputs are pooled by additive attention (Yang et al., 2016)."""

    def __init__(self, features=8, state=32):
        super().__init__()
        self.gru = nn.GRU(features, state, batch_first=True)
        self.key = nn.Linear(state, state)
        self.query = nn.Parameter(torch.randn(state) / state**0.5)
        self.head = nn.Linear(2 * state, 1)

    def forward(self, x):
        outputs, final = self.gru(x)
        weights = (torch.tanh(self.key(outputs)) @ self.query).softmax(1)
        pooled = torch.einsum("bt,bth->bh", weights, outputs)
        return self.head(torch.cat([pooled, final[-1]], 1))


class TwoHeads(nn.Module):
    """Takes numbers and the indices of categories. Gives a quantity, and a class's logits."""

    def __init__(self, numbers=12, categories=10, width=32):
        super().__init__()
        self.embedding = nn.Embedding(categories, 4)
        self.trunk = nn.Sequential(nn.Linear(numbers + 8, width), nn.SiLU())
        self.quantity, self.logits = nn.Linear(width, 1), nn.Linear(width, 3)

    def forward(self, numbers, indices):
        hidden = self.trunk(torch.cat([numbers, self.embedding(indices).flatten(1)], 1))
        return F.softplus(self.quantity(hidden)), self.logits(hidden)


def prepared(make_network, make_inputs):
    def make():
        with torch.random.fork_rng():
            torch.manual_seed(0)
            network = make_network()
            # A new normalisation does almost nothing, and would hide a mistake.
            for module in network.modules():
                if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
                    nn.init.normal_(module.running_mean, 0, 0.1)
                    nn.init.uniform_(module.running_var, 0.3, 1)
                if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d | nn.LayerNorm):
                    nn.init.normal_(module.weight, 1, 0.1)
                    nn.init.normal_(module.bias, 0, 0.1)
            return network.eval(), make_inputs()

    return make


def numbers(*sizes):
    return lambda: (torch.randn(BATCH, *sizes),)


def gated_network():
    return nn.Sequential(GatedResidual(16, 32, 32), GatedResidual(32, 32, 32), nn.Linear(32, 1))


NETWORKS = {
    "grn": prepared(gated_network, numbers(16)),
    "tcn": prepared(Tcn, numbers(32, 8)),
    "deeplob": prepared(DeepLob, numbers(32, 40)),
    "patchtst": prepared(PatchTst, numbers(32, 4)),
    "tsmixer": prepared(TsMixer, numbers(32, 8)),
    "attention_gru": prepared(AttentionGru, numbers(32, 8)),
    "two_heads": prepared(
        TwoHeads, lambda: (torch.randn(BATCH, 12), torch.randint(10, (BATCH, 2)))
    ),
}
