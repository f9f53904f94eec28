"""The functional forms of layers."""

import torch
from check_layers import LAYERS
from torch.nn import functional

IN_PLACE = {
    "celu",
    "elu",
    "hardtanh",
    "leakyrelu",
    "relu",
    "relu6",
    "rrelu",
    "selu",
    "threshold",
    "zscore",
}


def forms_of_modules(script):
    for name, options, make, *shapes in LAYERS:
        if not name.startswith("+"):
            continue
        name = name[1:]
        inputs = [torch.randn(shape) * 3 for shape in shapes]
        script.let(**dict(zip("xy", inputs, strict=False)))
        rest = ";y" * (len(inputs) - 1) + options
        in_place = name in IN_PLACE and options.endswith("1b")
        on_handle = f"(::)~{name}(t{rest});tensor t;`handle" if in_place else ""
        for code in (
            f"{name}(x{rest})",
            f"$[{on_handle}]" if in_place else f"return {name}(t{rest})",
        ):
            script.do("t:tensor x")
            script.seed(3)
            script.close(code, make().eval()(*(x.clone() for x in inputs)))
        if not in_place:
            script.close("tensor t", inputs[0])


def with_weights(script):
    x, y, w, b, cube = (torch.randn(shape) for shape in [(4, 3), (4, 2), (5, 3), (5,), (5, 3, 2)])
    script.let(x=x, y=y, w=w, b=b, cube=cube)
    script.close("linear(x;w)", functional.linear(x, w))
    script.close("linear(x;w;::)", functional.linear(x, w))
    script.close("linear(x;w;b)", functional.linear(x, w, b))
    script.close('linear("f"$x;w;b)', functional.linear(x, w, b))
    script.close("return linear(x;w;tensor b)", functional.linear(x, w, b))
    script.close("backward Sum linear(x;t:tensor(w;`grad)); grad t", x.sum(0).expand(5, 3))
    script.close("bilinear(x;y;cube)", functional.bilinear(x, y, cube))
    script.close("return bilinear(tensor x;y;cube;b)", functional.bilinear(x, y, cube, b))
    script.close("prelu(x;.5)", functional.prelu(x, torch.tensor([0.5])))
    script.close("return prelu(x;tensor w 0)", functional.prelu(x, w[0]))


def without_dim(script):
    twins = {
        "softmax": functional.softmax,
        "softmin": functional.softmin,
        "logsoftmax": functional.log_softmax,
    }
    for shape, dim in [((), 0), ((3,), 0), ((2, 3), 1), ((2, 3, 2), 0), ((2, 3, 2, 2), 1)]:
        x = torch.randn(shape)
        script.let(x=x)
        for name, twin in twins.items():
            script.close(f"{name} x", twin(x, dim))
            script.close(f"{name}(x;-1;`double)", twin(x, -1, dtype=torch.float64))
            script.close(f"return {name}(tensor x;`dtype`double)", twin(x.double(), dim))


def irregular(script):
    x = torch.randn(4, 3)
    script.let(x=x)
    script.close("flatten x", x.flatten())
    script.close("return flatten tensor x", x.flatten())
    script.close("pdist x", functional.pdist(x))
    script.close("return pdist(tensor x;1)", functional.pdist(x, 1))
    script.close("normalize x 0", functional.normalize(x[0], dim=0))
    by_column = functional.normalize(x, 1, 0)
    for output in ("1e-12;t", "t", "(`out;t)", "enlist[`out]!enlist t"):
        script.do("t:tensor 0e")
        script.close(f"r:normalize(tensor x;1;0;{output}); tensor each(r;t)", [by_column] * 2)
    script.seed(5)
    script.close("rrelu(x;`train,1b)", functional.rrelu(x, training=True))
    script.close(
        "zscore(x;enlist 1 2 3;enlist 2 4 8)",
        (x - torch.tensor([1, 2, 3])) / torch.tensor([2, 4, 8]),
    )
    script.close("zscore(1 2 3;1;2)", torch.tensor([0, 0.5, 1], dtype=torch.float64))
    classes = torch.tensor([2, 0, 1])
    script.close("onehot 2 0 1", functional.one_hot(classes).float())
    script.close("onehot(2 0 1i;4;`bool)", functional.one_hot(classes, 4).bool())
    script.close("return onehot(tensor 2 0 1;`dtype`long)", functional.one_hot(classes))
    script.close("pad(1 2;1 1)", torch.tensor([0, 1, 2, 0]))


def cases(script):
    forms_of_modules(script)
    with_weights(script)
    without_dim(script)
    irregular(script)
