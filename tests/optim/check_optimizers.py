"""Each optimizer follows PyTorch's for 20 steps, and resumes from its state bit for bit."""

import torch
from torch import nn, optim
from torch.nn.functional import mse_loss


class Lamb(optim.Optimizer):
    """LAMB, written from its definition."""

    def __init__(self, parameters, lr=0.001, beta1=0.9, beta2=0.999, eps=1e-8, decay=0, **flags):
        flags = {"unbiased": True, "globalnorm": True, "trust": (0, 1), **flags}
        super().__init__(parameters, {"lr": lr, "numbers": (beta1, beta2, eps, decay), **flags})

    @torch.no_grad()
    def step(self, closure):
        with torch.enable_grad():
            loss = closure()
        pairs = [(group, w) for group in self.param_groups for w in group["params"]]
        total = sum(w.grad.square().sum() for _, w in pairs).sqrt()
        for group, w in pairs:
            beta1, beta2, eps, decay = group["numbers"]
            g = w.grad / total if group["globalnorm"] else w.grad
            t, m, v = self.state.get(w, (0, 0, 0))
            t, m, v = t + 1, beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g
            self.state[w] = t, m, v
            if group["unbiased"]:
                m, v = m / (1 - beta1**t), v / (1 - beta2**t)
            u = m / (v.sqrt() + eps) + decay * w
            ratio = w.norm() / u.norm()
            w -= group["lr"] * (ratio.clamp(*group["trust"]) if group["trust"] else ratio) * u
        return loss


WOLFE = {"line_search_fn": "strong_wolfe"}
OPTIMIZERS = [
    ("`sgd;net", lambda p: optim.SGD(p, 0.01)),
    ("`sgd;net;.05;.9;.1;.01", lambda p: optim.SGD(p, 0.05, 0.9, 0.1, 0.01)),
    ("`sgd;net;.05;.8;`nesterov,1b", lambda p: optim.SGD(p, 0.05, 0.8, nesterov=True)),
    ("`adagrad;net", optim.Adagrad),
    ("`adagrad;net;.1;.05;.02;.3;1e-3", lambda p: optim.Adagrad(p, 0.1, 0.05, 0.02, 0.3, 1e-3)),
    ("`adam;net", optim.Adam),
    ("`adam;net;.01;`decay,.1", lambda p: optim.Adam(p, 0.01, weight_decay=0.1)),
    ("`adamw;net", optim.AdamW),
    (
        "`adamw;net;.02;.8;.5;1e-6;.1;1b",
        lambda p: optim.AdamW(p, 0.02, (0.8, 0.5), 1e-6, 0.1, amsgrad=True),
    ),
    ("`rmsprop;net", optim.RMSprop),
    (
        "`rmsprop;net;.005;.9;1e-4;.01;.7;1b",
        lambda p: optim.RMSprop(p, 0.005, 0.9, 1e-4, 0.01, 0.7, centered=True),
    ),
    ("`lamb;net", Lamb),
    (
        "`lamb;net;.02;.8;.9;1e-3;.1;0b;0b;0b",
        lambda p: Lamb(p, 0.02, 0.8, 0.9, 1e-3, 0.1, unbiased=False, globalnorm=False, trust=None),
    ),
    ("`lamb;net;.02;`trustmin`trustmax!.4 .5", lambda p: Lamb(p, 0.02, trust=(0.4, 0.5))),
    ("`lbfgs;net;.1;1", lambda p: optim.LBFGS(p, 0.1, 1)),
    ("`lbfgs;net;.1;3;2;`history,4", lambda p: optim.LBFGS(p, 0.1, 3, 2, history_size=4)),
    ("`lbfgs;net;1;1;`search`strong_wolfe", lambda p: optim.LBFGS(p, 1, 1, **WOLFE)),
    ("`lbfgs;net;1;2;9;`search`strong_wolfe", lambda p: optim.LBFGS(p, 1, 2, 9, **WOLFE)),
    # The first steps are far too long, or far too short, so the search has work to do.
    ("`lbfgs;net;30;1;20;`search`strong_wolfe", lambda p: optim.LBFGS(p, 30, 1, 20, **WOLFE)),
    ("`lbfgs;net;.001;1;20;`search`strong_wolfe", lambda p: optim.LBFGS(p, 1e-3, 1, 20, **WOLFE)),
]
NET = "net:module seq(`sequential;(`linear;3;4);`tanh;(`linear;4;2))"
VALUES = "{return parm(m;x)}each parmnames m"


def train(optimizer, loss, steps=20):
    def closure():
        optimizer.zero_grad()
        value = loss()
        value.backward()
        return value

    return torch.stack([optimizer.step(closure).detach() for _ in range(steps)])


def seeded_net(script):
    script.seed(3)
    script.do(f"{NET}; to(net;`double)")
    return nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 2)).double()


def rules(script, x, y):
    for arguments, make in OPTIMIZERS:
        twin = seeded_net(script)
        losses = train(make(twin.parameters()), lambda twin=twin: mse_loss(twin(x), y))
        script.close(f"m:model(net;loss`mse;opt({arguments})); steps[m;20]", losses)
        script.close(VALUES, list(twin.parameters()))


def resuming(script):
    script.do("reload:{net:module s[x]`module; model(net;loss`mse;opt(s[x]`optimizer;net))}")
    script.do("s:{-9!-8!state x}")
    script.do("progress:{r:steps[x;5]; (r;s[x]`module;s[x][`optimizer;`parms]`buffers)}")
    for arguments, _ in OPTIMIZERS:
        script.do(f"seed 4; {NET}")
        copy = f"m:model(net;loss`mse;opt({arguments})); steps[m;6]; n:reload m"
        script.match(f"{copy}; (~/)(s each(m;n))[;`optimizer;`parms;`buffers]", True)
        script.match("(-8!progress n)~-8!progress m", True)


def groups(script, x, y):
    """Each selection gets its own options, and LAMB's norm spans all the groups."""
    for name, make in (("sgd", optim.SGD), ("adam", optim.Adam), ("lamb", Lamb)):
        twin = seeded_net(script)
        script.do(f"o:opt(`{name};(net;2);.03); opt(o;1;(net;`0.weight);.1); opt(o;2;())")
        script.do("opt(o;2;(net;`0.bias)); m:model(net;loss`mse;o)")
        parts = [twin[2].parameters(), [twin[0].weight], [twin[0].bias]]
        optimizer = make([{"params": part} for part in parts], 0.03)
        for rates in ([0.03, 0.1, 0.03], [0.01, 0.02, 0.0]):
            script.close("lr m", rates)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate
            train(optimizer, lambda twin=twin: mse_loss(twin(x), y), 5)
            steps = "do[5;zerograd m; backward(m;x;y); step m]"
            script.close(f"{steps}; lr(m;.01 .02 0); {VALUES}", list(twin.parameters()))


def casting(script, x, y):
    """The state follows its parameter to a new dtype."""
    twin = seeded_net(script)
    optimizer = optim.Adam(twin.parameters(), 0.01)
    train(optimizer, lambda: mse_loss(twin(x), y), 3)
    twin.float()
    optimizer.load_state_dict(optimizer.state_dict())
    train(optimizer, lambda: mse_loss(twin(x.float()), y.float()), 3)
    script.do("m:model(addref net;loss`mse;opt(`adam;net;.01)); steps[m;3]; to(net;`float)")
    script.close(f"steps[m;3]; {VALUES}", list(twin.parameters()))
    moments = [optimizer.state[parameter]["exp_avg"] for parameter in twin.parameters()]
    script.close("{x`exp_avg}each state[opt m][`parms]`buffers", moments)


def complex_parameters(script):
    start = torch.randn(3, dtype=torch.cdouble)
    script.let(parts=start)
    for arguments, make in OPTIMIZERS[:11]:
        z = start.clone().requires_grad_()
        train(make([z]), lambda z=z: z.abs().sum(), 10)
        script.do("net:tensor(`complex;parts;`cdouble); gradflag(net;1b)")
        script.do("five:{do[5;zerograd o; backward Sum Abs net; step o]}")
        resume = "o:opt(state o;net)"
        script.close(f"o:opt({arguments}); five[]; {resume}; five[]; tensor net", z)


def sparse_gradients(script):
    """A sparse gradient gives what the same gradient would give if it were dense."""
    rows, target = torch.tensor([0, 3, 3, 1]), torch.randn(4, 2)
    script.let(rows=rows, wanted=target)
    embedding = "net:module enlist(`embed;5;2;`sparse,1b)"
    for arguments, make in OPTIMIZERS[:5]:
        script.seed(2)
        twin = nn.Embedding(5, 2)
        train(make(twin.parameters()), lambda twin=twin: mse_loss(twin(rows), target), 5)
        script.do(f"{embedding}; m:model(net;loss`mse;opt({arguments}))")
        script.close("do[5;backstep(m;rows;wanted)]; return parm(m;`weight)", twin.weight)
    for name in ("adam", "adamw", "lamb", "rmsprop"):
        script.do(f"{embedding}; m:model(net;loss`mse;opt(`{name};net))")
        script.fails("backstep(m;rows;wanted)", f"backstep: {name} cannot use sparse gradients*")

    twin = nn.Embedding(5, 2)
    script.let(values=twin.weight)
    mse_loss(twin(rows), target).backward()
    script.do("copyparms(m;dict enlist[`weight]!enlist values); nograd m; backward(m;rows;wanted)")
    script.close('"e"$clip(m;.5)', nn.utils.clip_grad_norm_(twin.parameters(), 0.5))
    nn.utils.clip_grad_value_(twin.parameters(), 0.1)
    script.close("clipv(m;.1); grad parm(m;`weight)", twin.weight.grad)


def cases(script):
    x, y = torch.randn(16, 3, dtype=torch.double), torch.randn(16, 2, dtype=torch.double)
    script.let(x=x, y=y)
    script.do("steps:{[m;n] {[m;i] backstep(m;x;y)}[m]each til n}")
    rules(script, x, y)
    resuming(script)
    groups(script, x, y)
    casting(script, x, y)
    complex_parameters(script)
    sparse_gradients(script)
