"""Training, clipping and averaging, against the loops that one would write in PyTorch."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss
from torch.nn.utils import clip_grad_norm_, clip_grad_value_
from torch.optim import swa_utils

VALUES = "{return parm(m;x)}each parmnames m"
GRADIENTS = "{grad parm(m;x)}each parmnames m"


def train_epoch(twin, optimizer, x, y, clip=lambda: None):
    losses = []
    for inputs, targets in zip(x.split(4), y.split(4), strict=True):
        optimizer.zero_grad()
        loss = cross_entropy(twin(inputs), targets)
        loss.backward()
        clip()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses)


def passes(script, x, y):
    script.seed(5)
    script.do("net:module seq(`sequential;(`linear;3;8);`relu;(`drop;.2);(`linear;8;3))")
    script.do("m:model(net;loss`ce;opt(`adamw;net;.01))")
    script.do("train(m;`batchsize`shuffle`metrics;(4;1b;`loss`batchloss)); train(m;x;y)")
    twin = nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Dropout(0.2), nn.Linear(8, 3))
    optimizer = torch.optim.AdamW(twin.parameters(), 0.01)
    order = torch.arange(10)
    for _ in range(3):
        order = order[torch.randperm(10)]
        losses = train_epoch(twin, optimizer, x[order], y[order])
        mean = losses @ torch.tensor([0.4, 0.4, 0.2])
        script.close("run m", [mean, losses])

    output = twin.eval()(x)
    correct = int((output.argmax(1) == y).sum())
    script.close("evaluate(m;x)", output)
    script.do("test(m;`metrics;`accuracy`matches`predict`output)")
    accuracy = torch.tensor(correct * 10.0)
    script.close("testrun(m;x;y)", [accuracy, [correct, 10], output.argmax(1), output])

    # The loss does not depend on the batch size, whatever the mean divides by.
    script.do("test(m;`metrics;`loss)")
    for options, loss in (
        ("", nn.CrossEntropyLoss()),
        (";`sum", nn.CrossEntropyLoss(reduction="sum")),
        (";1 5 .5e;2", nn.CrossEntropyLoss(torch.tensor([1, 5, 0.5]), ignore_index=2)),
    ):
        script.do(f"model(m;loss(`ce{options}))")
        for size in (1, 4, 100):
            script.close(f"test(m;`batchsize;{size}); testrun m", loss(output, y))


def two_groups(script):
    """A model in batches of 4, with a group for each layer."""
    script.seed(6)
    script.do("net:module seq(`sequential;(`linear;3;4);`tanh;(`linear;4;3))")
    script.do("o:opt(`sgd;(net;0);.5); opt(o;1;(net;2)); m:model(net;loss`ce;o)")
    script.do("train(m;`batchsize`metrics;(4;`batchloss)); train(m;x;y)")
    twin = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 3))
    return twin, torch.optim.SGD(twin.parameters(), 0.5)


def clipping(script, x, y):
    def whole(limit, order=2):
        return lambda twin: clip_grad_norm_(twin.parameters(), limit, order)

    def by_group(twin):
        return torch.stack([clip_grad_norm_(twin[i].parameters(), 0.1, 1) for i in (0, 2)])

    def by_value(twin):
        clip_grad_value_(twin.parameters(), 0.02)
        return torch.tensor(torch.nan)

    for options, call, clip in (
        ("`clipnorm;.1", "clip(m;.1)", whole(0.1)),
        ("`clipnorm;100", "clip(parms m;100)", whole(100)),
        ("`clipnorm;.05 0w", "clip(module m;.05;0w)", whole(0.05, torch.inf)),
        ("`clipnorm`clipgroup;(.1 1;1b)", "clip(opt m;.1;1;1b)", by_group),
        ("`clipvalue;.02", "clipv(m;.02)", by_value),
    ):
        for code in (call, f"train(m;{options}); clip m"):
            twin, optimizer = two_groups(script)
            loss = cross_entropy(twin(x), y)
            loss.backward()
            script.close("backward m", loss)
            script.close(f'"e"${{[] {code}}}[]', clip(twin))
            script.close(GRADIENTS, [parameter.grad for parameter in twin.parameters()])
        script.close("run m", train_epoch(twin, optimizer, x, y, lambda c=clip, t=twin: c(t)))
        script.close(VALUES, list(twin.parameters()))


def by_hand(script, x, y):
    twin, optimizer = two_groups(script)
    script.close("r:(); while[batch m; r,:backstep m]; r", train_epoch(twin, optimizer, x, y))

    # backward adds to the gradients that are there.
    optimizer.zero_grad()
    script.do("nograd m")
    for rows, code in ((slice(4), "batch m; backward m"), (slice(10), "backward(m;x;y)")):
        loss = cross_entropy(twin(x[rows]), y[rows])
        loss.backward()
        script.close(code, loss)
    script.close(GRADIENTS, [parameter.grad for parameter in twin.parameters()])

    script.do("t:tensor(1 2 3e;`grad); square:mul(t;t)")
    script.close("backward(square;1 0 2;`retain); grad t", torch.tensor([2.0, 0, 12]))
    script.close("backward(square;1); grad t", torch.tensor([4.0, 4, 18]))
    script.fails("backward(square;1)", "backward: *second time*")
    for mode in ("create", "createfree"):
        first = f"nograd t; backward(Sum mul(t;t);`{mode}); g:grad enlist t; nograd t"
        script.match(f"{first}; gradflag g", True)


def tasks(script, x, y):
    """Tasks take the batches in turn, from an order that depends only on shuffleseed."""
    for task in (0, 1):
        twin, optimizer = two_groups(script)
        script.do(f"train(m;`shuffle`task`tasks`shuffleseed;(1b;{task};2;11)); seed {task}")
        generator, order = torch.Generator().manual_seed(11), torch.arange(10)
        for _ in range(2):
            order = order[torch.randperm(10, generator=generator)]
            own = torch.cat(order.split(4)[task::2])
            script.close("run m", train_epoch(twin, optimizer, x[own], y[own]))
        script.do(f"test(m;`batchsize`task`tasks;4 {task} 2)")
        own = torch.cat(torch.arange(10).split(4)[task::2])
        script.close("testrun(m;x;y)", cross_entropy(twin(x[own]), y[own]))


def hidden_state(script):
    x, y = torch.randn(6, 5, 2), torch.randn(6, 5, 3)
    script.let(sequences=x, wanted=y)
    for name, make, metrics in (
        ("gru", nn.GRU, "`hidden"),
        ("lstm", nn.LSTM, "`hidden`hiddencell"),
    ):
        script.seed(8)
        script.do(f"net:module enlist(`{name};2;3;`batchfirst,1b)")
        script.do("m:model(net;loss`mse;opt(`sgd;net;.3))")
        twin = make(2, 3, batch_first=True)
        optimizer = torch.optim.SGD(twin.parameters(), 0.3)
        for setter, runner in (("train", "run"), ("test", "testrun")):
            state, results = None, []
            for inputs, targets in zip(x.split(2), y.split(2), strict=True):
                output, state = twin(inputs, state)
                parts = [part.detach() for part in (state if name == "lstm" else [state])]
                state = tuple(parts) if name == "lstm" else parts[0]
                results.append([output, *parts])
                if runner == "run":
                    optimizer.zero_grad()
                    mse_loss(output, targets).backward()
                    optimizer.step()
            script.do(f"{setter}(m;`batchsize`hidden`metrics;(2;1b;`output{metrics}))")
            joined = [torch.cat(column) for column in zip(*results, strict=True)]
            script.close(f"{runner}(m;sequences;wanted)", joined)


def averaging(script, x, y):
    script.seed(9)
    script.do("net:module seq(`sequential;(`linear;3;3);(`batchnorm1d;`norm;3;1e-5;.3))")
    script.do("m:model(net;loss`ce;opt(`sgd;net;.1)); train(m;`batchsize;4); train(m;x;y)")
    twin = nn.Sequential(nn.Linear(3, 3), nn.BatchNorm1d(3, momentum=0.3))
    optimizer = torch.optim.SGD(twin.parameters(), 0.1)
    average = swa_utils.AveragedModel(twin)
    average.update_parameters(twin)
    script.do("d:copyparms m")
    for count, source in enumerate(("m", "module m", "opt m"), 2):
        train_epoch(twin, optimizer, x, y)
        average.update_parameters(twin)
        script.match(f"run m; avgparms({source};d)", count)
    script.match("value copyparms(m;d)", [True] * 4)
    script.close(VALUES, list(average.parameters()))

    swa_utils.update_bn(x.split(4), average)
    statistics = list(average.module.buffers())
    buffers = "value last state[module m]`buffers"
    script.match("batchnorm m", {"norm": 0.3})
    script.close(buffers, statistics)
    script.do("run m; copyparms(m;d); net:module m")
    script.match("r:batchnorm net; r", {"norm": 0.3})
    script.close(f"while[batch m; nforward(net;input m)]; {buffers}", statistics)
    script.match("batchnorm(net;r); batchnorm net", {"norm": 0.3})


def shuffling(script):
    grid = torch.arange(12).view(3, 4)
    script.seed(1)
    script.let(grid=grid)
    script.match("t:tensor grid; shuffle t; tensor t", grid[torch.randperm(3)])
    script.match("t:tensor grid; shuffle(t;1); tensor t", grid[:, torch.randperm(4)])
    order = torch.randperm(3)
    script.match("v:vector(grid;til 3); batch(v;2); shuffle v; vector v", [grid[order], order])
    order = torch.randperm(3)
    shuffled = {"a": grid[order], "b": order}
    script.match("d:dict`a`b!(grid;til 3); shuffle d; dict d", shuffled)

    script.do("m:model(module`identity;loss`mse;opt`sgd); train(m;`shuffle`batchsize;(1b;4))")
    script.do("train(m;til 7;10+til 7)")
    order = torch.arange(7)
    for code in ("shuffle m", "batchinit m", "batch m; restore m"):
        order = order[torch.randperm(7)]
        script.match(f"{code}; data m", [order, order + 10])
    script.match("batch m; unshuffle m; data m", [torch.arange(7), torch.arange(10, 17)])


def cases(script):
    x, y = torch.randn(10, 3), torch.randint(3, (10,))
    script.let(x=x, y=y)
    for part in (passes, clipping, by_hand, tasks, averaging):
        part(script, x, y)
    hidden_state(script)
    shuffling(script)
