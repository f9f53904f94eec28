"""What ATen's fused optimizer kernels would get wrong, compared with PyTorch's plain rules."""

import harness
import torch
from torch import optim

RULES = [
    ("`adam;{};.1;`decay,.1", lambda p: optim.Adam(p, 0.1, weight_decay=0.1)),
    ("`adamw;{};.1;`amsgrad,1b", lambda p: optim.AdamW(p, 0.1, amsgrad=True)),
    ("`sgd;{};.1", lambda p: optim.SGD(p, 0.1)),
    ("`sgd;{};.1;.9", lambda p: optim.SGD(p, 0.1, 0.9)),
    ("`sgd;{};.1;.9;.5", lambda p: optim.SGD(p, 0.1, 0.9, 0.5)),
    ("`adagrad;{};.1;.2", lambda p: optim.Adagrad(p, 0.1, 0.2)),
]


def descend(optimizer, loss, steps=3):
    for _ in range(steps):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()


class Fused(harness.Case):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)
        self.script.lines.append(harness.load("helpers/fused.q"))

    def test_a_parameter_of_any_layout(self):
        start, x = torch.randn(9, 9), torch.rand(9, 9)
        self.script.let(start=start, x=x)
        for view in ("transpose tensor flip start", "narrow(tensor start,'start;1;0;9)"):
            for arguments, make in RULES:
                w = start.clone().requires_grad_()
                descend(make([w]), lambda w=w: (w * w * x).sum())
                self.script.do(f"w:leaf {view}; o:opt({arguments.format('w')})")
                self.script.close("do[3;zerograd o; pull[w;x]; step o]; tensor w", w)
        self.check()

    def test_a_gradient_and_state_laid_out_unlike_their_parameter(self):
        start, x = torch.randn(9, 9), torch.rand(9, 9)
        self.script.let(start=start, x=x)
        for arguments, make in RULES:
            w = start.clone().requires_grad_()
            optimizer = make([w])
            descend(optimizer, lambda w=w: (w * w * x).sum())
            w.data = w.data.t()
            descend(optimizer, lambda w=w: (w * w * x).sum(), 1)
            w.grad = w.grad.t()
            optimizer.step()
            self.script.do(f"w:leaf tensor start; o:opt({arguments.format('w')})")
            self.script.do("do[3;zerograd o; pull[w;x]; step o]")
            self.script.do("gradflag(w;0b); reset(w;0;9 9;1 9); gradflag(w;1b)")
            self.script.do("zerograd o; pull[w;x]; step o; transpose(grad enlist w;1b)")
            self.script.close("step o; tensor w", w)
        self.check()

    def test_autograd_sees_the_update(self):
        for arguments, _ in RULES:
            self.script.do(f"w:leaf tensor 1 2 3e; o:opt({arguments.format('w')})")
            self.script.do("pull[w;1e]; step o; stale:Sum mul(w;w); step o")
            self.script.fails("backward stale", "backward: *modified by an inplace operation*")
        self.check()

    def test_dtypes_in_one_group_and_counts_that_differ(self):
        starts = [torch.randn(40), torch.randn(40, dtype=torch.double), torch.randn(40)]
        self.script.let(starts=starts)
        for arguments, make in RULES:
            ws = [start.clone().requires_grad_() for start in starts]
            optimizer = make(ws)
            descend(optimizer, lambda ws=ws: sum((w * w).sum() for w in ws[:2]))
            descend(optimizer, lambda ws=ws: sum((w * w).sum() for w in ws))
            self.script.do("ws:{leaf tensor x}each starts")
            self.script.do(f"o:opt({arguments.format('vector addref each ws')})")
            self.script.do("do[3;zerograd o; pull[;1e]each 2#ws; step o]")
            self.script.close("do[3;zerograd o; pull[;1e]each ws; step o]; tensor each ws", ws)
            if "sgd" not in arguments:
                self.script.match("{x`step}each buffers o", [6, 6, 3])
        self.check()

    def test_halves_are_updated(self):
        self.script.do("w:leaf tensor(100#1e;`half); o:opt(`sgd;w;.125;.5)")
        self.script.match("pull[w;1e]; step o; step o; tensor w", torch.full([100], 0.375))
        self.check()


if __name__ == "__main__":
    harness.main()
