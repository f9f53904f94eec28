"""blocking, pack and unpack, against index arithmetic, and how long a tensor keeps its format."""

import itertools
import math
import re

import harness
import oracle
import torch

CASES = [
    ("NCHW", (2, 19, 3, 2), ["NCHW", "NHWC", "NCHW16c", "NCHW8c", "NHWC3c", "CHWN4n", "NCHW1c"]),
    ("NCHW", (1, 16, 1, 3), ["NCHW16c", "NCHW2w4c"]),
    ("KCRS", (17, 5, 2, 3), ["RSCK", "KCRS16c16k", "KCRS2c4k2c", "KRSC8k"]),
    ("KCS", (5, 3, 2), ["SCK", "KSC4k"]),
    ("GKCRS", (2, 3, 5, 1, 2), ["GKCRS4c2k", "GRSCK"]),
    ("KC", (67, 3), ["CK", "KC64k", "CK2c32k"]),
    ("GKC", (4, 5, 3), ["GCK", "KCG4k", "GKC4k"]),
    ("NC", (3, 5), ["NC4c", "CN"]),
    ("NTC", (2, 3, 5), ["TNC", "NCT", "NCT4c"]),
]


def by_index(plain, source, target):
    """Places each element by itself. Later blocks are the less significant digits of an index."""
    roles = re.match("[A-Z]+", target)[0]
    blocks = [(letter.upper(), int(size)) for size, letter in re.findall(r"(\d+)([a-z])", target)]
    sizes = dict(zip(source, plain.shape, strict=True))
    outer = [math.ceil(sizes[r] / math.prod(n for b, n in blocks if b == r)) for r in roles]
    result = plain.new_zeros(outer + [size for _, size in blocks])
    for index in itertools.product(*map(range, plain.shape)):
        rest = dict(zip(source, index, strict=True))
        inner = []
        for role, size in reversed(blocks):
            rest[role], digit = divmod(rest[role], size)
            inner.insert(0, digit)
        result[(*(rest[role] for role in roles), *inner)] = plain[index]
    return result


class Layouts(harness.Case):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)
        self.script.do("{x set .kiln x}each key .kiln;")
        self.plain = torch.randn(2, 3, 2, 2)
        self.script.let(x=self.plain)
        self.script.do("p:pack(x;`NCHW2c); d:blocking p")

    def test_values_and_descriptions(self):
        s = self.script
        for source, shape, targets in CASES:
            plain = torch.randn(shape)
            s.let(x=plain)
            given = f";`{source}" if "T" in source else ""
            for target in targets:
                expected = by_index(plain, source, target)
                roles = re.match("[A-Z]+", target)[0]
                s.do(f"p:.kiln.pack(x;`{target}{given})")
                s.match("tensor p", expected)
                s.match("contiguous p", True)
                s.match(f"tensor .kiln.unpack(p;`{source})", plain)
                s.match(f"tensor pack(p;`{targets[-1]})", by_index(plain, source, targets[-1]))
                description = {
                    "roles": list(roles),
                    "sizes": [shape[source.index(role)] for role in roles],
                    "format": target,
                    "dtype": "float",
                    "elements": plain.numel(),
                    "bytes": expected.nbytes,
                }
                s.match(".kiln.blocking p", description)
        self.check()

    def test_every_dtype(self):
        types = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int64, torch.float64]
        for dtype in types:
            plain = torch.arange(15).reshape(5, 3).to(dtype)
            self.script.let(x=plain)
            self.script.match("tensor pack(x;`KC4k)", by_index(plain, "KC", "KC4k"))
        plain = torch.arange(15.0).reshape(5, 3)
        self.script.let(x=plain)
        for name, dtype in [("half", torch.half), ("cfloat", torch.cfloat)]:
            expected = by_index(plain.to(dtype), "KC", "KC4k")
            self.script.match(f"tensor pack(copyto(tensor x;`{name});`KC4k)", expected)
        self.check()

    def test_plain_and_empty_tensors(self):
        s = self.script
        s.match("blocking[x]~blocking unpack(p;`NCHW)", True)
        s.match("blocking[x]~blocking p", False)
        s.match("blocking[(tensor x;`RSCK)]`roles", list("RSCK"))
        s.match("blocking[2 3#1f]`format`bytes", ["NC", 48])
        s.match("tensor unpack(x;`NCHW;`NHWC)", self.plain.permute(0, 3, 1, 2))
        s.match("size e:pack(tensor(`zeros;0 3);`NC2c)", [0, 2, 2])
        s.match("size unpack(e;`CN)", [3, 0])
        s.do("t:tensor x; Neg(pack(t;`NCHW);::)")
        s.match("tensor t", self.plain)
        self.check()

    def test_gradients_pass_through(self):
        self.script.do("t:tensor(x;`grad); p:pack(t;`NCHW2c); backward Sum mul(p;p)")
        self.script.close("grad t", 2 * self.plain)
        self.check()

    def test_copies_keep_the_format(self):
        s = self.script
        s.do(".kiln.save[`:file;dict`a`b!(p;pack(x;`NHWC))]; f:.kiln.load`:file")
        for copy in ["clone p", "detach p", "copyto(p;`cpu)", "tensor(f;`a)"]:
            s.match(f"d~blocking {copy}", True)
        s.match("tensor unpack(tensor(f;`b);`NCHW)", self.plain)
        s.do("to(p;`double)")
        s.match("tensor unpack(p;`NCHW)", self.plain.double())
        self.check()

    def test_other_operations_drop_it(self):
        s = self.script
        for result in ["Neg p", "reshape(p;size p)", "transpose(p;2;3)"]:
            s.fails(f"unpack({result};`NCHW)", "unpack: `NCHW has 4 dimensions, got 2 x 2 x *")
        s.match("tensor unpack(Neg p;`NCHW;d)", -self.plain)
        s.do("use[p;x]")
        s.match("blocking[p]`format", "NCHW")
        self.check()

    def test_a_changed_tensor_is_refused(self):
        s = self.script
        changes = [
            "Neg(p;::)",
            "Neg(x;p)",
            "resize(p;4 3 2 1)",
            "transpose(p;1;2;1b)",
            "reset(p;0;size p;1 1 1 1)",
            "fill(narrow(p;0;0;1);0)",
            "zeros detach p",
        ]
        for change in changes:
            s.do(f"p:pack(x;`NHWC); {change}")
            for code in ["blocking p", "unpack(p;`NCHW)", "quantize(p;`int8)"]:
                s.fails(code, "*: t has changed since it was packed as `NHWC; *")
        s.do("p:pack(x;`NCHW2c); Neg(p;::)")
        s.match("tensor unpack(p;`NCHW;d)", -self.plain)
        self.check()

    def test_the_manual(self):
        """A comment on a line of q starts with that line's value, which prose may follow."""
        page = (harness.TESTS.parent / "docs/layouts.md").read_text()
        lines = "".join(re.findall(r"```q\n(.*?)```", page, re.DOTALL)).splitlines()
        shown = [re.fullmatch(r'(.*?) +/ (".*"|[^:,]*).*', line) for line in lines]
        self.assertGreaterEqual(sum(map(bool, shown)), 6)
        self.script = oracle.Script()
        for line, parts in zip(lines, shown, strict=True):
            if parts:
                self.script.match(parts[1], oracle.Raw(parts[2]))
            else:
                self.script.lines.append(line)
        self.check()

    def test_errors(self):
        errors = {
            "pack(x;`nchw)": "`nchw is not a format: expected capitals *",
            "pack(x;`NCHH)": "*H comes twice",
            "pack(x;`NCHX)": "*expected one of * got X",
            "pack(x;`NCHW0c)": "*a block such as 16c, got 0c",
            "pack(x;`NCHW16)": "*expected the small letter of one of NCHW after 16",
            "pack(x;`NCHW16k)": "*expected the small letter *",
            "pack(x;`NCHW1025c)": "*at most 1024 elements",
            "pack(x;`NCHW99999999999999999999c)": "*at most 1024 elements",
            "pack(x;`NCHW2c2c2c2c2c)": "*at most 4 blocks",
            "pack(x;`NCHW1024n1024c1024h1024w)": "the tensor would take *",
            "pack(x;`KC)": "`KC has 2 dimensions, got 2 x 3 x 2 x 2",
            "pack(p;`KCRS)": "cannot make `KCRS from `NCHW2c, *",
            "pack(x 0;`NTC)": "*give its source format",
            "pack(tensor(x;`sparse);`NHWC)": "*dense tensor*",
            "pack(p;`NHWC;`NCHW)": "t holds 2 x 3 x 2 x 2 as `NCHW2c, not *",
            "unpack(p;`NCHW4c)": "format must have no blocks*",
            "unpack(Neg p;`NCHW;`NCHW2c)": "*give a description from blocking",
            "unpack(Neg p;`NCHW;`format`sizes!(`NCHW2c;2 5 2 2))": "*holds 2 x 5 x 2 x 2 as *",
            "unpack(Neg p;`NCHW;`format`sizes!(`NCHW2c;2 -3 2 2))": "*must not be negative*",
            "blocking(x 0)": "*give its format",
        }
        for code, message in errors.items():
            self.script.fails(code, f"{code.split('(')[0]}: {message}")
        self.check()


if __name__ == "__main__":
    harness.main()
