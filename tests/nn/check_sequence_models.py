"""Embeddings, recurrent layers, attention and transformers."""

import math
from functools import partial

import torch
from composites import Twin, compare
from oracle import q
from torch import nn, randn


class Positions(nn.Module):
    def __init__(self, rows, cols):
        super().__init__()
        self.pos = nn.Parameter(torch.zeros(1, rows, cols))

    def forward(self, x):
        return self.pos[:, : x.shape[-1]]


def self_attention(dim, heads, dropout=0.0, norm=False):
    def run(twin, x, mask=None):
        length = x.shape[1]
        thirds = twin["in"](twin.norm(x) if norm else x).chunk(3, -1)
        query, key, value = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in thirds)
        scores = query @ key.mT / math.sqrt(dim / heads)
        if mask is not None:
            scores = scores + mask[:length, :length]
        return twin.out((twin.drop(scores.softmax(-1)) @ value).transpose(1, 2).flatten(2))

    children = {"norm": nn.LayerNorm(dim)} if norm else {}
    children["in"] = nn.Linear(dim, 3 * dim, bias=not norm)
    return Twin(run, children, drop=nn.Dropout(dropout), out=nn.Linear(dim, dim))


def causal(size):
    return torch.full((size, size), -math.inf).triu(1)


def hide_last(batch, length):
    mask = torch.zeros(batch, length, dtype=torch.bool)
    mask[0, -1] = True
    return mask


def embeddings(script):
    ids = torch.tensor([[0, 2, 2], [4, 1, 0]])
    flat, offsets, table = ids.flatten(), torch.tensor([0, 1, 4]), randn(5, 3)
    embed, bag = partial(nn.Embedding, 5, 3), partial(nn.EmbeddingBag, 5, 3)
    for definition, make, *inputs in [
        ("`embed;5;3", embed, ids),
        ("`embed;5;3;-1", partial(embed, -1), ids.int()),
        ("`embed;5;3;0N;1.;1;1b", partial(embed, None, 1.0, 1.0, True), ids),
        ("`embed;5;3;(`sparse;1b)", partial(embed, sparse=True), ids),
        (f"`embed;{q(table)}", lambda: nn.Embedding.from_pretrained(table, False), ids),
        (f"`embed;{q(table)};1b;2", lambda: nn.Embedding.from_pretrained(table, True, 2), ids),
        (f"`embed;(`weight;tensor {q(table)})", lambda: embed(_weight=table.clone()), ids),
        ("`embedbag;5;3", bag, ids),
        ("`embedbag;5;3;`max", partial(bag, mode="max"), flat, offsets),
        ("`embedbag;5;3;1.;`sum", partial(bag, 1.0, mode="sum"), flat, offsets, randn(6)),
        ("`embedbag;5;3;0n;2;0b;`mean;0b;2", partial(bag, padding_idx=2), ids),
        (f"`embedbag;{q(table)};`sum", lambda: bag(mode="sum", _weight=table.clone()), ids),
        (
            "`embedbag;5;3;(`lastoffset;1b)",
            partial(bag, include_last_offset=True),
            flat,
            torch.tensor([0, 2, 6]),
        ),
        ("`embedpos;4;3", partial(Positions, 4, 3), ids),
        (
            "`embedseq;5;3;4",
            lambda: Twin(lambda m, x: m.tok(x) + m.pos(x), tok=embed(), pos=Positions(4, 3)),
            ids,
        ),
    ]:
        compare(script, f"enlist({definition})", make, *inputs)


def recurrent_layers(script):
    x = randn(4, 2, 3)
    for definition, make, *inputs in [
        ("`rnn;3;5", partial(nn.RNN, 3, 5), x),
        ("`rnn;3;5;2;`relu;0b", partial(nn.RNN, 3, 5, 2, "relu", False), x, randn(2, 2, 5)),
        ("`gru;3;5", partial(nn.GRU, 3, 5), x[:, 0], randn(1, 5)),
        ("`gru;3;5;2;1b;1b;.3;1b", partial(nn.GRU, 3, 5, 2, True, True, 0.3, True), x),
        ("`lstm;3;5", partial(nn.LSTM, 3, 5), x),
        ("`lstm;3;5;1;0b;1b", partial(nn.LSTM, 3, 5, 1, False, True), x[:, 0]),
        ("`lstm;3;5;2;(`dropout;.3;`bi;1b)", partial(nn.LSTM, 3, 5, 2, True, False, 0.3, True), x),
    ]:
        compare(script, f"enlist({definition})", make, *inputs)
    inputs = x, randn(1, 2, 5), randn(1, 2, 5)
    lstm = partial(nn.LSTM, 3, 5)
    compare(script, "enlist(`lstm;3;5)", lstm, *inputs, run=lambda m, x, *state: m(x, state))


def attentions(script):
    query, key, value = randn(3, 2, 4), randn(5, 2, 4), randn(5, 2, 4)
    plain = partial(nn.MultiheadAttention, 4, 2)
    padding, hidden = hide_last(2, 5), torch.ones(3, 5, dtype=torch.bool).triu(2)
    for options, make, *inputs in [
        ("", plain, query, key, value),
        ("", plain, query[:, 0], key[:, 0], value[:, 0], padding[0]),
        ("", plain, query, key, value, None, False, randn(4, 3, 5)),
        (";.3;0b", partial(plain, 0.3, False), query, key, value, padding),
        (";.3", partial(plain, 0.3), query, key, value, None, False),
        (";0;1b;1b;1b", partial(plain, 0, True, True, True), query, key, value, padding, 1, hidden),
        (";`kdim`vdim!3 6", partial(plain, kdim=3, vdim=6), query, randn(5, 2, 3), randn(5, 2, 6)),
    ]:
        compare(script, f"enlist(`attention;4;2{options})", make, *inputs)
    first = "(`sequential;enlist(`attention;4;2))"
    compare(script, first, lambda: Twin(lambda m, *x: m[0](*x), {"0": plain()}), query, key, value)

    x = randn(2, 3, 4)
    for options, make, *inputs in [
        ("", partial(self_attention, 4, 2), x),
        (";0;1b", partial(self_attention, 4, 2, 0.0, True), x, causal(5)),
        (";.3", partial(self_attention, 4, 2, 0.3), x, causal(3)),
    ]:
        compare(script, f"enlist(`selfattention;4;2{options})", make, *inputs)


def transformers(script):
    source, target = randn(5, 2, 4), randn(3, 2, 4)
    source_masks = causal(5).isinf(), hide_last(2, 5)
    masks = causal(3).isinf(), torch.eye(3, 5).bool(), hide_last(2, 3), hide_last(2, 5)
    encoder_layer = partial(nn.TransformerEncoderLayer, 4, 2, 6)
    decoder_layer = partial(nn.TransformerDecoderLayer, 4, 2, 6)

    def encoder(norm=None):
        return nn.TransformerEncoder(encoder_layer(), 2, norm, enable_nested_tensor=False)

    def normed():
        return encoder(nn.LayerNorm(4, 0.01))

    def decoder():
        return nn.TransformerDecoder(decoder_layer(), 2, nn.LayerNorm(4))

    def custom():
        return nn.Transformer(4, 2, 1, 1, 6, custom_encoder=encoder())

    whole = partial(nn.Transformer, 4, 2, 2, 1, 6)
    all_masks = source_masks[0], *masks[:2], source_masks[1], *masks[2:]
    for definition, make, *inputs in [
        ("`encoderlayer;4;2;6", encoder_layer, source),
        ("`encoderlayer;4;2;6;0;`gelu", partial(encoder_layer, 0, "gelu"), source, *source_masks),
        ("`decoderlayer;4;2;6", decoder_layer, target, source, *masks),
        ("`encoder;4 2 6;2", encoder, source, None, source_masks[1]),
        ("`encoder;`e;(`encoderlayer;4;2;6);2;(4;.01)", normed, source),
        ("`encoder;`in`heads`dim!4 2 6;2;(`layernorm;`shape`eps!(4;.01))", normed, source),
        ("`encoder;module(`encoderlayer;4;2;6);2;module(`layernorm;4;.01)", normed, source),
        ("`decoder;4 2 6;2;4", decoder, target, source, *masks),
        ("`transformer;4;2;2;1;6", whole, source, target),
        ("`transformer;4;2;2;1;6;0;`gelu", partial(whole, 0, "gelu"), source, target, *all_masks),
        ("`transformer;4;2;1;1;6;.1;`relu;(`encoder;4 2 6;2)", custom, source, target),
        ("`transformer;4;2;1;1;6;(`encoder;module(`encoder;4 2 6;2))", custom, source, target),
    ]:
        compare(script, f"enlist({definition})", make, *inputs)


def cases(script):
    embeddings(script)
    recurrent_layers(script)
    attentions(script)
    transformers(script)
