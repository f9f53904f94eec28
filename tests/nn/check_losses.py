"""Losses, as objects and as functions."""

import torch
from torch import nn
from torch.nn import functional

SCORES = torch.tensor(
    [[0.5, -1.0, 2.0], [1.5, 0.25, -0.5], [0.0, 3.0, 1.0], [-2.0, 0.5, 0.75], [1.0, -0.75, 0.25]]
)
OTHER = SCORES.flip(0) + 0.125
THIRD = SCORES.roll(1, 1) * 0.75
CHANCES = OTHER.softmax(1)
SIGNS = (OTHER > 0.5).long() * 2 - 1
YES = OTHER > 0.5
CLASSES = torch.tensor([2, 0, 1, 1, 2])
LABELS = torch.tensor([[2, -1, 0], [0, 1, -1], [1, 2, 0], [-1, 0, 0], [1, -1, -1]])
WEIGHT = torch.tensor([1.0, 2.0, 0.5])
PIXELS = torch.linspace(-2, 3, 30).sin().reshape(5, 3, 2)
PIXEL_CLASSES = torch.stack([CLASSES, CLASSES.roll(1)], 1)

FRAMES = torch.linspace(0, 40, 48).sin().reshape(6, 2, 4).log_softmax(2)
TIMES = torch.tensor([6, 5])
LENGTHS = torch.tensor([3, 2])
PADDED = torch.tensor([[1, 2, 2], [3, 1, -1]])


def weighted(function, **named):
    return lambda x, y, *weights: function(x, y.float(), *weights, **named)


BCE = functional.binary_cross_entropy
LOGITS = functional.binary_cross_entropy_with_logits

# (name, options as q source, twin, inputs..)
LOSSES = [
    ("bce", "", weighted(BCE), SCORES.sigmoid(), YES),
    ("bce", ";`none", weighted(BCE, reduction="none"), SCORES.sigmoid(), CHANCES),
    ("bce", ";`reduce`sum", weighted(BCE, reduction="sum"), SCORES.sigmoid(), YES, CHANCES),
    ("bcelogits", "", weighted(LOGITS), SCORES, YES),
    (
        "bcelogits",
        ";1 2 .5;`none",
        weighted(LOGITS, pos_weight=WEIGHT, reduction="none"),
        SCORES,
        YES,
    ),
    ("bcelogits", ";`sum", weighted(LOGITS, reduction="sum"), SCORES, YES, CHANCES),
    ("bcelogits", ";1 2 .5e", weighted(LOGITS, pos_weight=WEIGHT), SCORES, YES, CHANCES),
    ("ce", "", nn.CrossEntropyLoss(), SCORES, CLASSES),
    ("ce", "", nn.CrossEntropyLoss(), SCORES, CHANCES),
    ("ce", "", nn.CrossEntropyLoss(), SCORES[0], CLASSES[0]),
    ("ce", ";`none", nn.CrossEntropyLoss(reduction="none"), SCORES, CLASSES),
    ("ce", ";1 2 .5e;`sum", nn.CrossEntropyLoss(WEIGHT, reduction="sum"), SCORES, CLASSES),
    ("ce", ";();1;.1", nn.CrossEntropyLoss(ignore_index=1, label_smoothing=0.1), SCORES, CLASSES),
    ("ce", ";1 2 .5", nn.CrossEntropyLoss(WEIGHT), PIXELS, PIXEL_CLASSES),
    ("ce", "", nn.CrossEntropyLoss(), SCORES, torch.tensor([2, -100, 1, 0, -100])),
    ("cosineloss", "", nn.CosineEmbeddingLoss(), SCORES, OTHER, SIGNS[:, 0]),
    (
        "cosineloss",
        ";-.5;`none",
        nn.CosineEmbeddingLoss(-0.5, reduction="none"),
        SCORES,
        OTHER,
        SIGNS[:, 1],
    ),
    ("ctc", "", nn.CTCLoss(), FRAMES, PADDED, TIMES, LENGTHS),
    (
        "ctc",
        ";3;`none",
        nn.CTCLoss(3, "none"),
        FRAMES,
        torch.tensor([0, 1, 2, 2, 0]),
        TIMES,
        LENGTHS,
    ),
    (
        "ctc",
        ";0;1b;`sum",
        nn.CTCLoss(0, "sum", True),
        FRAMES,
        PADDED,
        torch.tensor([3, 5]),
        LENGTHS,
    ),
    ("ctc", "", nn.CTCLoss(), FRAMES[:, 0], PADDED[0], TIMES[0], LENGTHS[0]),
    ("hinge", "", nn.HingeEmbeddingLoss(), SCORES + 0.125, SIGNS),
    ("hinge", ";2.5;`sum", nn.HingeEmbeddingLoss(2.5, reduction="sum"), SCORES, SIGNS),
    ("huber", "", nn.HuberLoss(), SCORES, OTHER),
    ("huber", ";2;`none", nn.HuberLoss("none", 2), SCORES, OTHER),
    ("kl", "", nn.KLDivLoss(), SCORES.log_softmax(1), CHANCES),
    ("kl", ";`batchmean", nn.KLDivLoss(reduction="batchmean"), SCORES.log_softmax(1), CHANCES),
    ("kl", ";`none", nn.KLDivLoss(reduction="none"), SCORES.log_softmax(1), CHANCES),
    ("l1", "", nn.L1Loss(), SCORES, OTHER),
    ("l1", ";`sum", nn.L1Loss(reduction="sum"), SCORES, OTHER),
    ("margin", "", nn.MarginRankingLoss(), SCORES, THIRD, SIGNS),
    ("margin", ";.5;`none", nn.MarginRankingLoss(0.5, reduction="none"), SCORES, THIRD, SIGNS),
    ("mse", "", nn.MSELoss(), SCORES, OTHER),
    ("mse", ";`sum", nn.MSELoss(reduction="sum"), SCORES, OTHER),
    ("mse", ";`reduce`none", nn.MSELoss(reduction="none"), SCORES, OTHER),
    ("multilabel", "", nn.MultiLabelMarginLoss(), SCORES, LABELS),
    ("multilabel", ";`none", nn.MultiLabelMarginLoss(reduction="none"), SCORES, LABELS),
    ("multimargin", "", nn.MultiMarginLoss(), SCORES, CLASSES),
    ("multimargin", ";2;.5;1 2 .5", nn.MultiMarginLoss(2, 0.5, WEIGHT), SCORES, CLASSES),
    ("multimargin", ";2;`sum", nn.MultiMarginLoss(2, reduction="sum"), SCORES, CLASSES),
    ("multisoft", "", nn.MultiLabelSoftMarginLoss(), SCORES, YES.float()),
    (
        "multisoft",
        ";1 2 .5;`none",
        nn.MultiLabelSoftMarginLoss(WEIGHT, reduction="none"),
        SCORES,
        YES.float(),
    ),
    ("nll", "", nn.NLLLoss(), SCORES, CLASSES),
    ("nll", ";1 2 .5;1", nn.NLLLoss(WEIGHT, ignore_index=1), SCORES, CLASSES),
    ("nll", ";`none", nn.NLLLoss(reduction="none"), PIXELS, PIXEL_CLASSES),
    ("pairwise", ";1", nn.PairwiseDistance(1), SCORES, OTHER),
    ("poissonloss", "", nn.PoissonNLLLoss(), SCORES, OTHER.abs()),
    (
        "poissonloss",
        ";0b;1b;.01;`sum",
        nn.PoissonNLLLoss(False, True, eps=0.01, reduction="sum"),
        CHANCES,
        OTHER.abs(),
    ),
    ("similar", "", nn.CosineSimilarity(), SCORES, OTHER),
    ("smoothl1", "", nn.SmoothL1Loss(), SCORES, OTHER),
    ("smoothl1", ";2;`none", nn.SmoothL1Loss(reduction="none", beta=2), SCORES, OTHER),
    ("softmargin", "", nn.SoftMarginLoss(), SCORES, SIGNS.float()),
    ("softmargin", ";`sum", nn.SoftMarginLoss(reduction="sum"), SCORES, SIGNS.float()),
    ("triplet", "", nn.TripletMarginLoss(), SCORES, OTHER, THIRD),
    (
        "triplet",
        ";2;1;.01;1b;`none",
        nn.TripletMarginLoss(2, 1, 0.01, True, reduction="none"),
        SCORES,
        OTHER,
        THIRD,
    ),
]


def any_batch_size(script, name, options, expected, count):
    """A network that passes its input on has the loss of the whole data, however it is cut."""
    targets = ";".join(f"tensor {name}" for name in "yzw"[:count])
    script.do(f"n:module enlist(`prelu;1.); m:model(n;loss(`{name}{options});opt(`sgd;n))")
    script.do(f"test(m;tensor x;({targets}))")
    for size in (2, 5):
        script.close(f'test(m;`batchsize;{size}); "e"$testrun m', expected.mean())


def cases(script):
    for name, options, twin, first, *others in LOSSES:
        output = first.clone().requires_grad_()
        expected = twin(output, *others)
        expected.sum().backward()
        script.let(x=first, **dict(zip("yzw", others, strict=False)))
        rest = ";".join("yzw"[: len(others)])
        function = f"bcelogit{len(others)}" if name == "bcelogits" else name
        script.do(f"l:loss(`{name}{options}); t:tensor(x;`grad)")
        script.close(f"{function}(x;{rest}{options})", expected)
        script.close(f"return {function}(t;{rest}{options})", expected)
        script.close(f"tensor r:loss(l;t;{rest})", expected)
        script.close("backward Sum r; grad t", output.grad)
        script.close(f"return loss(loss state l;x;{rest})", expected)
        script.close(f"return loss(loss loss(l;0b);x;{rest})", expected)
        if first.shape[0] == len(SCORES):
            any_batch_size(script, name, options, expected, len(others))

    # A column of outputs is compared with a list of targets item by item.
    column, target = SCORES[:, :1], CHANCES[:, 0]
    script.let(x=column, y=target)
    for name, twin in [
        ("l1", functional.l1_loss),
        ("huber", functional.huber_loss),
        ("bcelogit1", LOGITS),
    ]:
        script.close(f"{name}(x;y)", twin(column[:, 0], target))
    script.close("bce(y;y;();`sum)", BCE(target, target, reduction="sum"))

    script.let(x=FRAMES, y=PADDED)
    script.close(
        "ctc(x;y;tensor 6 5;tensor 3 2i)", functional.ctc_loss(FRAMES, PADDED, TIMES, LENGTHS)
    )
