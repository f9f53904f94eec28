"""quantize and dequantize, against PyTorch's quantizers and arithmetic."""

import harness
import torch
from torch.ao.quantization.fx import _decomposed as reference

TYPES = [("int8", torch.int8, 127), ("int16", torch.int16, 32766)]


class Quantize(harness.Case):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)
        self.script.do("{x set .kiln x}each key .kiln;")
        self.plain = torch.randn(5, 3, 2, 3)
        self.script.let(x=self.plain)

    def test_against_pytorch(self):
        s = self.script
        x = self.plain.double()
        s.let(x=x)
        for name, dtype, limit in TYPES:
            for dim in [None, 0, 1, -1]:
                others = [d for d in range(4) if dim is None or d != dim % 4]
                scale = x.abs().amax(others, keepdim=True) / limit
                values = (x / scale).round().to(dtype)
                s.do(f"t:.kiln.quantize(x;`{name}{'' if dim is None else f';{dim}'})")
                s.match("tensor t", values)
                s.close("tensor .kiln.dequantize t", values * scale)
        scale = self.plain.abs().max().item() / 127
        s.let(x=self.plain)
        expected = reference.quantize_per_tensor(self.plain, scale, 0, -127, 127, torch.int8)
        s.match("tensor quantize(x;`int8)", expected)
        s.close("tensor dequantize quantize(x;`int8)", expected * scale)
        self.check()

    def test_edges(self):
        s = self.script
        ties = torch.tensor([-127, 0, 2, 2, -2], dtype=torch.int8)
        s.match("tensor quantize(-127 .5 1.5 2.5 -2.5;`int8)", ties)
        s.match(
            "tensor dequantize quantize((0 0e;127 1e);`int8;0)",
            [torch.zeros(2), torch.tensor([127.0, 1])],
        )
        s.match("size dequantize quantize(tensor(`zeros;0 3);`int8;1)", [0, 3])
        s.close("tensor dequantize quantize(2f;`int16)", 2.0)
        s.match("dtype dequantize quantize(tensor(x;`half);`int8)", "float")
        for dtype in [torch.float32, torch.float64]:
            largest = torch.finfo(dtype).max
            extremes = torch.tensor([largest, -largest], dtype=dtype)
            s.let(extremes=extremes)
            for name, _, _ in TYPES:
                s.close(f"tensor dequantize quantize(extremes;`{name})", extremes)
        s.match("tensor quantize(1e-44 0e;`int8)", torch.zeros(2, dtype=torch.int8))
        self.check()

    def test_packing_commutes(self):
        s = self.script
        s.do("t:quantize(x;`int8;1); y:tensor dequantize t")
        s.do("a:pack(t;`RSCK2c4k); b:quantize(pack(x;`RSCK2c4k);`int8;2)")
        s.match("tensor[a]~tensor b", True)
        for packed in "ab":
            s.match(f"y~tensor unpack(dequantize {packed};`KCRS)", True)
            s.match(f"y~tensor dequantize unpack({packed};`KCRS)", True)
        self.check()

    def test_copies_keep_the_scale(self):
        s = self.script
        for made in [
            "quantize(x;`int8)",
            "quantize(x;`int16;-1)",
            "pack(quantize(x;`int8;0);`KCRS4k)",
        ]:
            s.do(f"t:{made}; y:tensor dequantize t; .kiln.save[`:file;t]")
            for copy in ["clone t", "detach t", "copyto(t;`cpu)", ".kiln.load`:file"]:
                s.match(f"y~tensor dequantize {copy}", True)
        self.check()

    def test_errors(self):
        s = self.script
        s.do("t:quantize(x;`int16); changed:clone t; Neg(narrow(changed;0;0;1);::)")
        errors = {
            "quantize(1 0n;`int8)": "expected finite values*",
            "quantize((1 2f;0w 1);`int8;1)": "expected finite values*",
            "quantize(1 2;`int8)": "expected floating-point values, got `long",
            "quantize(x;`int4)": "*dtype*int4*",
            "quantize(x;`int8;4)": "dim is 4, but the tensor has 4 dimensions",
            "quantize(tensor(x;`sparse);`int8)": "expected a dense tensor*",
            "dequantize(Neg t)": "t has no scale*",
            "dequantize(copyto(t;`char))": "t has no scale*",
            "dequantize(changed)": "t has changed since it was quantized",
            "dequantize(clone changed)": "t has no scale*",
        }
        for code, message in errors.items():
            s.fails(code, f"{code.split('(')[0]}: {message}")
        self.check()


if __name__ == "__main__":
    harness.main()
