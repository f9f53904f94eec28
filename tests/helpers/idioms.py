"""Small networks that together use the idioms of models for tables and series.

Each takes batch x 12 x 6, and gives many results, so that a mistake in one is easy to place.
"""

import torch
import torch.nn.functional as F
from torch import nn


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(6, 5, 2, batch_first=True, bidirectional=True, dropout=0.1)
        self.gru = nn.GRU(6, 4, bias=False, bidirectional=True)
        self.cell = nn.GRUCell(6, 10)
        self.long_cell = nn.LSTMCell(6, 3)

    def forward(self, x):
        y, (hidden, cells) = self.lstm(x)
        z, final = self.gru(x.transpose(0, 1))
        states = [state.transpose(0, 1) for state in (hidden, cells, z, final)]
        return y, *states, self.cell(x[:, 0], y[:, -1]), *self.long_cell(x[:, 1])


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention = nn.MultiheadAttention(6, 2, batch_first=True)
        self.decoder = nn.TransformerDecoderLayer(6, 3, 8, batch_first=True, norm_first=True)
        self.register_buffer("later", torch.ones(12, 12, dtype=torch.bool).triu(1))

    def forward(self, x):
        padding = (x[..., 0] > 1) & (torch.arange(12) > 0)
        heads = x.unflatten(2, (2, 3)).transpose(1, 2)
        scores = (x @ x.transpose(1, 2) / 6**0.5).masked_fill(self.later, -torch.inf)
        return (
            *self.attention(x, x, x, key_padding_mask=padding, attn_mask=self.later),
            self.decoder(x[:, :4], x, memory_key_padding_mask=padding),
            F.scaled_dot_product_attention(heads, heads, heads, is_causal=True),
            F.scaled_dot_product_attention(heads, heads, heads, ~self.later, scale=0.3),
            scores.softmax(-1) @ x,
        )


class Windows(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(
            [
                nn.Conv1d(6, 6, 3, dilation=2, groups=3, padding=1, stride=2),
                nn.Conv1d(6, 4, 4, padding="same"),
                nn.Conv1d(6, 4, 3, padding=1, padding_mode="circular"),
                nn.Conv1d(6, 4, 3, padding=2, padding_mode="reflect", bias=False),
                nn.ConvTranspose1d(6, 4, 3, stride=2, padding=1, output_padding=1, groups=2),
                nn.AvgPool1d(5, 2, 2, count_include_pad=False),
                nn.MaxPool1d(3, 2, ceil_mode=True),
                nn.AdaptiveAvgPool1d(1),
                nn.AdaptiveAvgPool1d(4),
                nn.Upsample(scale_factor=2),
                nn.Upsample(size=17, mode="linear"),
                nn.Upsample(size=5, mode="linear", align_corners=True),
                nn.ConstantPad1d((3, -1), 0.5),
                nn.GroupNorm(2, 6),
                nn.InstanceNorm1d(6, affine=True),
                nn.LayerNorm((6, 12), elementwise_affine=False),
                nn.PReLU(6),
            ]
        )

    def forward(self, x):
        return [layer(x.transpose(1, 2)) for layer in self.layers]


class Arithmetic(nn.Module):
    def forward(self, x):
        activations = F.selu, F.celu, F.mish, F.hardswish, F.hardsigmoid, F.relu6, F.logsigmoid
        return (
            *(activation(x) for activation in activations),
            F.gelu(x, approximate="tanh") + F.softsign(x) + F.softplus(x, 2),
            torch.where(x > 0, x.abs().log1p(), x.clamp(-1, 1) ** 3),
            x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6),
            F.normalize(x, dim=1) + x.log_softmax(2) + x.cumsum(1) + x.sign() * x.exp().sin(),
            x.std(1) + x.amax(1) + x.min(1).values + x.logsumexp(1) + x.norm(dim=1),
            (x > 0).float().mean((1, 2)) + x[:, 0].prod(1) + (1 - x.sum((1, 2))),
            x.argmax(1),
            *x.topk(3, 1),
            torch.maximum(x, x.flip(1)).remainder(0.7),
            (x / (x > -1)).nan_to_num(0, 0, 0),
            F.cosine_similarity(x, x.roll(1, 1), 2),
            torch.einsum("btf,bsf->bts", x, x).tril(),
        )


class Indexing(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(6, 3)
        self.token = nn.Parameter(torch.randn(1, 1, 6))

    def forward(self, x):
        best = x.argmax(2)
        first, second = x.chunk(2, 2)
        with torch.no_grad():
            level = x.mean(1, keepdim=True)
        return (
            first * second.sigmoid(),
            torch.stack(x.unbind(2)[:2], 1),
            x[:, 1::3, -2:],
            x[:, [0, 5, -1]],
            x[torch.arange(x.shape[0]), best[:, 0]],
            x.gather(2, best[..., None]).squeeze(-1),
            self.table(best) * (best // 2 + best % 4)[..., None],
            F.one_hot(best, 6).float(),
            torch.cat([self.token.expand(x.shape[0], -1, -1), x], 1),
            x[:, :2].repeat(1, 2, 1).repeat_interleave(2, 2),
            x[:, 1:] - x[:, :-1] - level,
            torch.zeros_like(x).scatter(2, best[..., None], 1.0),
        )


class Writing(nn.Module):
    """Writes in place, both where only the result is used and where another view sees it."""

    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(6, 6)

    def forward(self, x):
        y = F.relu(self.linear(x), inplace=True)
        y += x
        z = torch.zeros(x.shape[0], 12, 8)
        z[:, :, 1:7] = y
        z[:, 0] = 1
        z[:, 3:5] *= 2
        return y.clone().masked_fill_(x < 0, 0), z


class ChannelsLast(nn.Module):
    """Sums neighbours in a narrow image of one channel, where oneDNN gives garbage with AVX-512.

    It is apart from IDIOMS, because PyTorch's own result in floats is no reference.
    """

    def __init__(self):
        super().__init__()
        self.convolution = nn.Conv2d(1, 1, 3, stride=(1, 2), padding=1, bias=False)
        nn.init.ones_(self.convolution.weight)

    def forward(self, x):
        return self.convolution(x.permute(0, 3, 1, 2))

    @staticmethod
    def example():
        """An image of ones, and the number of its pixels in each window."""
        counts = torch.tensor([4.0, 6, 6, 6, 6, 6, 6, 4])
        return torch.ones(2, 8, 2, 1), counts.view(8, 1).repeat(2, 1, 1, 1)


IDIOMS = {
    each.__name__: each for each in (Recurrent, Attending, Windows, Arithmetic, Indexing, Writing)
}
