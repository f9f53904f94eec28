"""Convolutions of few channels, given channels-last tensors, against PyTorch in doubles.

oneDNN has no kernels for doubles, so they are safe from its faults. The fault with one channel
needs AVX-512 to show, so the tests also check that the result is not channels-last.
"""

import harness
import torch
from oracle import q
from torch.nn import functional

# The module, its channels in and out, the kernel, the stride, the padding, and the input's extent.
CASES = [
    ("conv1d", 1, 3, [3], [2], [1], [2]),
    ("conv2d", 1, 1, [3, 3], [1, 2], [1, 1], [8, 2]),
    ("conv2d", 1, 4, [3, 3], [1, 2], [1, 1], [8, 2]),
    ("conv3d", 1, 4, [3, 3, 3], [1, 1, 2], [1, 1, 1], [3, 8, 2]),
    ("convtranspose2d", 4, 1, [3, 3], [1, 2], [1, 1], [8, 1]),
    ("conv2d", 4, 8, [1, 1], [2, 2], [0, 0], [32, 32]),
]


class Convolutions(harness.Case):
    def test_ones_through_a_module_a_plan_and_an_operator(self):
        self.script.do("layers:((`permute;0 3 1 2);(`conv2d;1;1;3 3;`stride`pad`bias!(1 2;1;0b)))")
        self.script.do("net:.kiln.module .kiln.seq`sequential,layers; ones:1 1 3 3#1e")
        self.script.do(".kiln.parm(net;`1.weight;ones); x:2 8 2 1#1e")
        expected = torch.tensor([4.0, 6, 6, 6, 6, 6, 6, 4] * 2).reshape(2, 1, 8, 1)
        for code in (
            ".kiln.evaluate(net;x)",
            ".kiln.score[.kiln.compile[net;enlist[`size]!enlist 8 2 1];x]",
            ".kiln.tensor .kiln.aten(`conv2d;.kiln.permute(.kiln.tensor x;0 3 1 2);ones;::;1 2;1)",
        ):
            self.script.match(code, expected)
        self.check()

    def test_results_and_gradients(self):
        torch.manual_seed(1)
        for kind, channels, out, kernel, stride, pad, extent in CASES:
            operator = kind.replace("transpose", "_transpose")
            sides = [channels, out] if "transpose" in kind else [out, channels]
            # Small whole numbers have exact sums.
            last = torch.randint(-2, 3, [4, *extent, channels]).double().requires_grad_()
            weight = torch.randint(-2, 3, [*sides, *kernel]).double().requires_grad_()
            result = getattr(functional, operator)(last.movedim(-1, 1), weight, None, stride, pad)
            result.square().sum().backward()

            options = {"stride": stride, "pad": pad, "bias": False}
            order = [0, len(extent) + 1, *range(1, len(extent) + 1)]
            for call in (
                ".kiln.forward(net;x)",
                f".kiln.aten(`{operator};x;w;::;{q(stride)};{q(pad)})",
            ):
                self.script.do(
                    f"net:.kiln.module enlist{q([kind, channels, out, kernel, options])}"
                )
                self.script.do(f".kiln.parm(net;`weight;{q(weight.float())})")
                self.script.do(
                    f"w:.kiln.parm(net;`weight); t:.kiln.tensor({q(last.float())};`grad)"
                )
                self.script.do(f"x:.kiln.permute(t;{q(order)}); y:{call}")
                self.script.do(".kiln.backward .kiln.Sum .kiln.mul(y;y)")
                self.script.match(".kiln.tensor y", result.float())
                self.script.match(".kiln.contiguous y", True)
                self.script.match(".kiln.grad w", weight.grad.float())
                self.script.match(".kiln.grad t", last.grad.float())
        self.check()


if __name__ == "__main__":
    harness.main()
