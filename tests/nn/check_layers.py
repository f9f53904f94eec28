"""Layers, alone and in networks."""

from functools import partial

import torch
from modules import Formula, compare_module
from torch import nn
from torch.nn import functional

ROWS = (4, 6)
SIGNAL = (2, 4, 9)
IMAGE = (2, 4, 7, 6)
VOLUME = (2, 4, 5, 4, 6)


def formula(function, *arguments, **named):
    return partial(Formula, lambda *inputs: function(*inputs, *arguments, **named))


def drop_path(x, training):
    return x / 0.6 * (0.6 + torch.rand(len(x), 1)).floor() if training else x


def cross_map(x, size, alpha, beta, k):
    """PyTorch's own backward pass is not the derivative of its forward pass, so this stands in."""
    channels = torch.arange(x.size(1))
    window = (channels[:, None] - channels).abs() <= (size - 1) // 2
    window[:, 0] = True
    sums = torch.einsum("cd,ndhw->nchw", window.float(), x * x)
    result = x * (k + alpha / size * sums) ** -beta
    torch.testing.assert_close(result, nn.CrossMapLRN2d(size, alpha, beta, k)(x))
    return result


def random_crop(x, height, width, pad, mode="constant", value=None):
    images = functional.pad(x.reshape((1,) * (4 - x.dim()) + x.shape), pad, mode, value)
    tops = torch.randint(images.size(2) - height + 1, (len(images),))
    lefts = torch.randint(images.size(3) - width + 1, (len(images),))
    places = zip(images, tops, lefts, strict=True)
    crops = [image[:, top : top + height, left : left + width] for image, top, left in places]
    return torch.stack(crops).reshape((*x.shape[:-2], height, width))


def random_flip(x, p, dim):
    if x.dim() == 4:
        return torch.stack([random_flip(image, p, dim) for image in x])
    return x.flip(dim) if torch.rand((), dtype=torch.float64) < p else x


def zscore(x, mean, std):
    return (x - torch.tensor(mean).view(-1, 1, 1)) / torch.tensor(std).view(-1, 1, 1)


# (name, options as q source, twin, shape of each input). Those marked + are also functions.
ACTIVATIONS = [
    ("identity", "", nn.Identity, ROWS),
    ("+celu", "", nn.CELU, ROWS),
    ("+celu", ";2;1b", partial(nn.CELU, 2.0, True), ROWS),
    ("+elu", ";.5", partial(nn.ELU, 0.5), ROWS),
    ("+elu", ";1b", partial(nn.ELU, inplace=True), ROWS),
    ("gelu", "", nn.GELU, ROWS),
    ("+glu", "", nn.GLU, ROWS),
    ("+glu", ";0", partial(nn.GLU, 0), ROWS),
    ("+hardshrink", "", nn.Hardshrink, ROWS),
    ("+hardshrink", ";1", partial(nn.Hardshrink, 1.0), ROWS),
    ("+hardtanh", "", nn.Hardtanh, ROWS),
    ("+hardtanh", ";-.5;1b", partial(nn.Hardtanh, -0.5, inplace=True), ROWS),
    ("+hardtanh", ";`max,.25", partial(nn.Hardtanh, max_val=0.25), ROWS),
    ("+leakyrelu", ";.2", partial(nn.LeakyReLU, 0.2), ROWS),
    ("+leakyrelu", ";1b", partial(nn.LeakyReLU, inplace=True), ROWS),
    ("+logsigmoid", "", nn.LogSigmoid, ROWS),
    ("+logsoftmax", ";-1", partial(nn.LogSoftmax, -1), ROWS),
    ("mish", "", nn.Mish, ROWS),
    ("prelu", "", nn.PReLU, ROWS),
    ("prelu", ";.1", partial(nn.PReLU, init=0.1), ROWS),
    ("prelu", ";4;.5", partial(nn.PReLU, 4, 0.5), SIGNAL),
    ("+relu", "", nn.ReLU, ROWS),
    ("+relu", ";1b", partial(nn.ReLU, True), ROWS),
    ("+relu6", "", nn.ReLU6, ROWS),
    ("+relu6", ";1b", partial(nn.ReLU6, True), ROWS),
    ("+rrelu", "", nn.RReLU, ROWS),
    ("+rrelu", ";.25;.5", partial(nn.RReLU, 0.25, 0.5), ROWS),
    ("+rrelu", ";.25;1b", partial(nn.RReLU, 0.25, inplace=True), ROWS),
    ("+selu", "", nn.SELU, ROWS),
    ("+selu", ";1b", partial(nn.SELU, True), ROWS),
    ("sigmoid", "", nn.Sigmoid, ROWS),
    ("silu", "", nn.SiLU, ROWS),
    ("+softmax", ";0", partial(nn.Softmax, 0), ROWS),
    ("softmax2d", "", nn.Softmax2d, IMAGE),
    ("+softmin", ";1", partial(nn.Softmin, 1), ROWS),
    ("+softplus", "", nn.Softplus, ROWS),
    ("+softplus", ";2;1.5", partial(nn.Softplus, 2.0, 1.5), ROWS),
    ("+softshrink", "", nn.Softshrink, ROWS),
    ("+softshrink", ";.25", partial(nn.Softshrink, 0.25), ROWS),
    ("+softsign", "", nn.Softsign, ROWS),
    ("tanh", "", nn.Tanh, ROWS),
    ("+tanhshrink", "", nn.Tanhshrink, ROWS),
    ("+threshold", ";.5;-2", partial(nn.Threshold, 0.5, -2), ROWS),
    ("+threshold", ";0;9.;1b", partial(nn.Threshold, 0, 9, True), ROWS),
]

DROPOUTS = [
    ("adrop", ";.2", partial(nn.AlphaDropout, 0.2), ROWS),
    ("adrop", ";1b", partial(nn.AlphaDropout, inplace=True), ROWS),
    ("drop", "", nn.Dropout, ROWS),
    ("drop", ";.25;1b", partial(nn.Dropout, 0.25, True), ROWS),
    ("drop2d", "", nn.Dropout2d, IMAGE),
    ("drop2d", ";.3;1b", partial(nn.Dropout1d, 0.3, True), (8, 3)),
    ("drop3d", "", nn.Dropout3d, VOLUME),
    ("drop3d", ";.4", partial(nn.Dropout3d, 0.4), (6, 2, 2, 2)),
    ("droppath", "", nn.Identity, ROWS),
    ("droppath", ";.4", partial(Formula, drop_path, modal=True), (12, 2)),
    ("fadrop", ";.3", partial(nn.FeatureAlphaDropout, 0.3), IMAGE),
]

PRODUCTS = [
    ("linear", ";6;3", partial(nn.Linear, 6, 3), ROWS),
    ("linear", ";9;3;0b", partial(nn.Linear, 9, 3, False), SIGNAL),
    ("bilinear", ";6;2;3", partial(nn.Bilinear, 6, 2, 3), ROWS, (4, 2)),
    ("bilinear", ";6;6;1;0b", partial(nn.Bilinear, 6, 6, 1, False), ROWS, ROWS),
    ("matmul", "", formula(torch.matmul), SIGNAL, (9, 2)),
    ("mul", "", formula(torch.mul), ROWS, (4, 1)),
    ("+pairwise", "", nn.PairwiseDistance, ROWS, ROWS),
    ("+pairwise", ";1;.01;1b", partial(nn.PairwiseDistance, 1, 0.01, True), ROWS, ROWS),
    ("+similar", "", nn.CosineSimilarity, ROWS, ROWS),
    ("+similar", ";0;3", partial(nn.CosineSimilarity, 0, 3), ROWS, ROWS),
]

CONVOLUTIONS = [
    ("conv1d", ";4;2;3;2;1", partial(nn.Conv1d, 4, 2, 3, 2, 1), SIGNAL),
    ("conv1d", ";4;2;4;`pad`same", partial(nn.Conv1d, 4, 2, 4, padding="same"), SIGNAL),
    ("conv1d", ";4;2;9", partial(nn.Conv1d, 4, 2, 9), SIGNAL[1:]),
    (
        "conv2d",
        ";4;6;3 2;1;0;2 1;2;0b",
        partial(nn.Conv2d, 4, 6, (3, 2), 1, 0, (2, 1), 2, False),
        IMAGE,
    ),
    ("conv2d", ";4;2;3;1;`valid", partial(nn.Conv2d, 4, 2, 3, padding="valid"), IMAGE),
    (
        "conv2d",
        ";4;2;3;`pad`padmode!(2 1;`reflect)",
        partial(nn.Conv2d, 4, 2, 3, padding=(2, 1), padding_mode="reflect"),
        IMAGE,
    ),
    (
        "conv3d",
        ";4;2;2;`pad`same`padmode`circular",
        partial(nn.Conv3d, 4, 2, 2, padding="same", padding_mode="circular"),
        VOLUME,
    ),
    ("conv2d", ";4;2;3;100000", partial(nn.Conv2d, 4, 2, 3, 7), IMAGE),
    (
        "convtranspose2d",
        ";4;2;3;100000;0;1",
        partial(nn.ConvTranspose2d, 4, 2, 3, 5, 0, 1),
        (2, 4, 1, 1),
    ),
    ("convtranspose1d", ";4;2;3;2;1;1", partial(nn.ConvTranspose1d, 4, 2, 3, 2, 1, 1), SIGNAL),
    (
        "convtranspose2d",
        ";4;6;2 3;1;0;0;2;0b;2",
        partial(nn.ConvTranspose2d, 4, 6, (2, 3), 1, 0, 0, 2, False, 2),
        IMAGE,
    ),
    ("convtranspose3d", ";4;1;2", partial(nn.ConvTranspose3d, 4, 1, 2), VOLUME),
    ("+fold", ";4 4;2", partial(nn.Fold, 4, 2), SIGNAL),
    ("+fold", ";5 4;2;2 1;1;2", partial(nn.Fold, (5, 4), 2, (2, 1), 1, 2), SIGNAL),
    ("+unfold", ";2 3", partial(nn.Unfold, (2, 3)), IMAGE),
    ("+unfold", ";2;2;1;3", partial(nn.Unfold, 2, 2, 1, 3), IMAGE[1:]),
]

POOLS = [
    ("+adaptavg1d", ";4", partial(nn.AdaptiveAvgPool1d, 4), SIGNAL),
    ("+adaptavg2d", ";0N 2", partial(nn.AdaptiveAvgPool2d, (None, 2)), IMAGE),
    ("+adaptavg3d", ";2", partial(nn.AdaptiveAvgPool3d, 2), VOLUME),
    ("+adaptmax1d", ";12", partial(nn.AdaptiveMaxPool1d, 12), SIGNAL),
    ("+adaptmax2d", ";3 2", partial(nn.AdaptiveMaxPool2d, (3, 2)), IMAGE),
    ("+adaptmax3d", ";2 0N 1", partial(nn.AdaptiveMaxPool3d, (2, None, 1)), VOLUME),
    ("+avgpool1d", ";2", partial(nn.AvgPool1d, 2), SIGNAL),
    ("+avgpool1d", ";4;3;1;1b;0b", partial(nn.AvgPool1d, 4, 3, 1, True, False), ROWS),
    ("+avgpool1d", ";3;`divisor,1", formula(lambda x: x.unfold(-1, 3, 3).sum(-1)), SIGNAL),
    ("+avgpool2d", ";3 2;2;1;1b;1b;5", partial(nn.AvgPool2d, (3, 2), 2, 1, True, True, 5), IMAGE),
    ("+avgpool3d", ";2", partial(nn.AvgPool3d, 2), VOLUME),
    ("+fmaxpool2d", ";2;4 3", partial(nn.FractionalMaxPool2d, 2, (4, 3)), IMAGE),
    ("+fmaxpool2d", ";2 3;();.5", partial(nn.FractionalMaxPool2d, (2, 3), None, 0.5), IMAGE[1:]),
    ("+fmaxpool3d", ";2;`ratio,.5", partial(nn.FractionalMaxPool3d, 2, None, 0.5), VOLUME),
    ("+lppool1d", ";2;3", partial(nn.LPPool1d, 2, 3), SIGNAL),
    ("+lppool2d", ";4.;2 3;2;1b", partial(nn.LPPool2d, 4, (2, 3), 2, True), IMAGE),
    ("+maxpool1d", ";2", partial(nn.MaxPool1d, 2), SIGNAL),
    ("+maxpool2d", ";3;2;1;1;1b", partial(nn.MaxPool2d, 3, 2, 1, ceil_mode=True), IMAGE),
    ("+maxpool2d", ";2;`stride`dilate!1 2", partial(nn.MaxPool2d, 2, 1, dilation=2), IMAGE),
    ("+maxpool3d", ";2 1 3", partial(nn.MaxPool3d, (2, 1, 3)), VOLUME),
]

NORMS = [
    ("batchnorm1d", ";6", partial(nn.BatchNorm1d, 6), ROWS),
    ("batchnorm1d", ";4;1e-3;0n", partial(nn.BatchNorm1d, 4, 1e-3, None), SIGNAL),
    ("batchnorm2d", ";4;`affine,0b", partial(nn.BatchNorm2d, 4, affine=False), IMAGE),
    ("batchnorm3d", ";4;`track,0b", partial(nn.BatchNorm3d, 4, track_running_stats=False), VOLUME),
    ("crossmap2d", ";2", formula(cross_map, 2, 1e-4, 0.75, 1), IMAGE),
    ("crossmap2d", ";3;.5;.6;2", formula(cross_map, 3, 0.5, 0.6, 2), IMAGE),
    ("groupnorm", ";2;4", partial(nn.GroupNorm, 2, 4), IMAGE),
    ("groupnorm", ";2;6;.01;0b", partial(nn.GroupNorm, 2, 6, 0.01, False), ROWS),
    ("instancenorm1d", ";4", partial(nn.InstanceNorm1d, 4), SIGNAL[1:]),
    (
        "instancenorm2d",
        ";4;.01;.3;1b;1b",
        partial(nn.InstanceNorm2d, 4, 0.01, 0.3, True, True),
        IMAGE,
    ),
    ("instancenorm3d", ";4;`affine,1b", partial(nn.InstanceNorm3d, 4, affine=True), VOLUME),
    ("layernorm", ";6", partial(nn.LayerNorm, 6), ROWS),
    ("layernorm", ";4 9;.01;0b", partial(nn.LayerNorm, (4, 9), 0.01, False), SIGNAL),
    ("localnorm", ";2", partial(nn.LocalResponseNorm, 2), SIGNAL),
    ("localnorm", ";4;.5;.6;2", partial(nn.LocalResponseNorm, 4, 0.5, 0.6, 2), IMAGE),
    ("localnorm", ";15;2", partial(nn.LocalResponseNorm, 15, 2), VOLUME),
    ("+normalize", "", formula(functional.normalize), ROWS),
    ("+normalize", ";1;-1;7.", formula(functional.normalize, 1, -1, 7), SIGNAL),
]

PADS = [
    ("+pad", ";1 2", formula(functional.pad, (1, 2)), ROWS),
    ("+pad", ";1 -2 0 1;3", formula(functional.pad, (1, -2, 0, 1), value=3), ROWS),
    ("+pad", ";2 1;`circular", formula(functional.pad, (2, 1), "circular"), SIGNAL),
    ("+pad", ";-1 2 3 -2;`reflect", formula(functional.pad, (-1, 2, 3, -2), "reflect"), IMAGE),
    ("pad1d", ";2", partial(nn.ConstantPad1d, 2, 0), SIGNAL),
    ("pad2d", ";1 0 2 1;3.5", partial(nn.ConstantPad2d, (1, 0, 2, 1), 3.5), IMAGE),
    ("pad3d", ";1;-1", partial(nn.ConstantPad3d, 1, -1), VOLUME),
    ("reflect1d", ";3 1", partial(nn.ReflectionPad1d, (3, 1)), SIGNAL),
    ("reflect2d", ";2", partial(nn.ReflectionPad2d, 2), IMAGE),
    ("replicate1d", ";-2 3", partial(nn.ReplicationPad1d, (-2, 3)), ROWS),
    ("replicate2d", ";1 1 2 0", partial(nn.ReplicationPad2d, (1, 1, 2, 0)), IMAGE),
    ("replicate3d", ";1", partial(nn.ReplicationPad3d, 1), VOLUME),
    ("zeropad2d", ";1 1 2 0", partial(nn.ZeroPad2d, (1, 1, 2, 0)), IMAGE),
]

interpolate = partial(formula, functional.interpolate)
IMAGES = [
    ("upsample", ";12", partial(nn.Upsample, 12), SIGNAL),
    ("upsample", ";();2", partial(nn.Upsample, scale_factor=2), IMAGE),
    ("upsample", ";();1.5;`linear", partial(nn.Upsample, None, 1.5, "linear"), SIGNAL),
    (
        "upsample",
        ";3 8;();`bilinear;1b",
        partial(nn.Upsample, (3, 8), None, "bilinear", True),
        IMAGE,
    ),
    (
        "upsample",
        ";`scale`mode!(1.3 .5;`bicubic)",
        partial(nn.Upsample, None, (1.3, 0.5), "bicubic"),
        IMAGE,
    ),
    ("upsample", ";3;();`trilinear;0b", partial(nn.Upsample, 3, None, "trilinear", False), VOLUME),
    ("+interpolate", ";2 3 4", interpolate((2, 3, 4)), VOLUME),
    ("+interpolate", ";4;();`nearestexact", interpolate(4, mode="nearest-exact"), SIGNAL),
    ("+interpolate", ";();.6 .5;`area", interpolate(None, (0.6, 0.5), "area"), IMAGE),
    (
        "+interpolate",
        ";();1.3;`linear;0b;1b",
        interpolate(None, 1.3, "linear", False, True),
        SIGNAL,
    ),
    ("+randomcrop", ";3 2", formula(random_crop, 3, 2, (0,) * 4), IMAGE),
    (
        "+randomcrop",
        ";5;1 0 2 3;`reflect",
        formula(random_crop, 5, 5, (1, 0, 2, 3), "reflect"),
        IMAGE,
    ),
    ("+randomcrop", ";4;1;`constant;7", formula(random_crop, 4, 4, (1,) * 4, value=7), ROWS),
    ("+randomflip", "", formula(random_flip, 0.5, -1), (9, 1, 2, 3)),
    ("+randomflip", ";1;1", formula(random_flip, 1, 1), (1, 2, 3, 2)),
    ("+randomflip", ";.9;0", formula(random_flip, 0.9, 0), ROWS),
    ("+zscore", ";.5e;2e", formula(lambda x: (x - 0.5) / 2), ROWS),
    ("+zscore", ";1 2 3 4e;2 4 1 .5e;1b", formula(zscore, [1, 2, 3, 4], [2, 4, 1, 0.5]), IMAGE),
]

SHAPES = [
    ("cat", "", formula(lambda x, y: torch.cat([x, y])), ROWS, (1, 6)),
    ("cat", ";-1", formula(lambda x, y: torch.cat([x, y], -1)), ROWS, (4, 2)),
    ("expand", ";2 -1 3", formula(torch.Tensor.expand, 2, -1, 3), (4, 1)),
    ("flatten", "", nn.Flatten, IMAGE),
    ("+flatten", ";0;2", partial(nn.Flatten, 0, 2), IMAGE),
    ("indexselect", ";1;5 0 0", formula(lambda x: x[:, [5, 0, 0]]), ROWS),
    ("indexselect", ";0;2i", formula(lambda x: x[2:3]), ROWS),
    ("permute", ";2 0 1", formula(torch.permute, (2, 0, 1)), SIGNAL),
    ("reshape", ";-1 2 3", partial(nn.Unflatten, 1, (2, 3)), ROWS),
    ("select", ";1;-1", formula(torch.select, 1, -1), SIGNAL),
    ("squeeze", "", formula(torch.squeeze), (1, 3, 1)),
    ("squeeze", ";1b", formula(torch.squeeze), (1, 3, 1)),
    ("squeeze", ";0", formula(torch.squeeze, 0), (1, 3, 1)),
    ("transpose", "", formula(torch.transpose, -2, -1), SIGNAL),
    ("transpose", ";0;2", formula(torch.transpose, 0, 2), SIGNAL),
    ("unsqueeze", ";1", formula(torch.unsqueeze, 1), ROWS),
    ("unsqueeze", ";-1;1b", formula(torch.unsqueeze, -1), ROWS),
]

LAYERS = ACTIVATIONS + DROPOUTS + PRODUCTS + CONVOLUTIONS + POOLS + NORMS + PADS + IMAGES + SHAPES


def convnet():
    block = nn.Sequential(nn.Conv2d(4, 3, 3), nn.BatchNorm2d(3), nn.ReLU(), nn.MaxPool2d(2))
    return nn.Sequential(block, nn.Flatten(), nn.Dropout(0.1), nn.Linear(12, 5))


def cases(script):
    for name, options, make, *shapes in LAYERS:
        inputs = [torch.randn(shape) * (4 if "relu6" in name else 1) for shape in shapes]
        compare_module(script, f"enlist(`{name.lstrip('+')}{options})", make, *inputs)

    classes = torch.tensor([[2, 0], [1, 3]])
    compare_module(script, "`onehot", formula(lambda x: functional.one_hot(x).float()), classes)
    compare_module(script, "enlist(`onehot;6;`long)", formula(functional.one_hot, 6), classes)

    block = "seq(`seqnest;(`conv2d;4;3;3);(`batchnorm2d;3);`relu;(`maxpool2d;2))"
    tree = f"(`sequential;{block};`flatten;enlist(`drop;.1);enlist(`linear;12;5))"
    compare_module(script, tree, convnet, torch.randn(IMAGE))

    # Statistics given as q floats do not change the precision of a network.
    tree = "seq(`sequential;(`zscore;1 2 3 4;2 4 1 .5);(`conv2d;4;2;3))"
    scale = formula(zscore, [1, 2, 3, 4], [2, 4, 1, 0.5])
    compare_module(
        script, tree, lambda: nn.Sequential(scale(), nn.Conv2d(4, 2, 3)), torch.randn(IMAGE)
    )
