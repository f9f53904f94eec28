"""Files from torch.save and safetensors, through load and loadinto."""

import io
import os
import random
import zipfile

import harness
import torch
from torch import nn

safetensors = harness.peer("safetensors.torch")
NET = "net:.kiln.module .kiln.seq(`sequential;(`linear;{};4);(`batchnorm1d;4);(`linear;4;2))"


def trained():
    net = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Linear(4, 2))
    net(torch.randn(8, 3))
    return net.eval()


class Files(harness.Case):
    def save(self, value, name="a.pt", **options):
        torch.save(value, self.folder / name, **options)

    def rewrite(self, value, name, edit):
        """Saves with an edited pickle, and checksums to match."""
        torch.save(value, saved := io.BytesIO())
        with zipfile.ZipFile(saved) as old, zipfile.ZipFile(self.folder / name, "w") as new:
            for record in old.namelist():
                content = old.read(record)
                new.writestr(record, edit(content) if record.endswith("data.pkl") else content)

    def holds(self, name, expected):
        self.script.match(f".kiln.dict .kiln.load`:{name}", expected)


class Reading(Files):
    def test_dtypes_views_and_protocols(self):
        base = torch.arange(24.0).reshape(4, 6)
        names = "float64 float16 int64 int32 int16 int8 uint8 bool complex64 complex128"
        tensors = {name: base.to(getattr(torch, name)) for name in names.split()}
        tensors |= {"turned": base.T, "part": base[1:, ::2], "wide": base[0].expand(2, 6)}
        tensors |= {"scalar": base[2, 2], "none": base[0, :0], "parameter": nn.Parameter(base)}
        tensors["conjugate"] = torch.complex(base, base + 1).conj()
        narrow = {"bfloat": base.bfloat16(), "unsigned": base.to(torch.uint16)}
        for protocol in range(2, 6):
            self.save(tensors | narrow, f"p{protocol}.pt", pickle_protocol=protocol)
            self.holds(f"p{protocol}.pt", tensors | {"bfloat": base, "unsigned": base.long()})
        self.rewrite({"x": base}, "gpu.pt", lambda p: p.replace(b"\3\0\0\0cpu", b"\6\0\0\0cuda:0"))
        self.holds("gpu.pt", {"x": base})
        self.check()

    def test_nesting(self):
        x = torch.ones(2)
        others = [3, -(2**40), 2**70, 0.5, None, "text", b"bytes", {1}, x.shape, x.dtype, x.device]
        for protocol in range(2, 6):
            nested = {"model": {"w": x}, "others": others, "state": {0: [x + 1]}}
            self.save(nested, f"p{protocol}.pt", pickle_protocol=protocol)
            self.holds(f"p{protocol}.pt", {"model.w": x, "state.0.0": x + 1})
        self.check()

    def test_refusals(self):
        class Code:
            def __reduce__(self):
                return os.mkdir, ("ran",)

        x, loop, doubling = torch.ones(5), [], []
        loop.append(loop)
        for _ in range(50):
            doubling = [doubling, doubling]
        refused = {
            "whole": (trained(), "torch.nn.*Sequential*state_dict()*"),
            "code": ({"x": Code()}, "mkdir*"),
            "sparse": ({"x": x.to_sparse()}, "dense tensors*"),
            "bare": (x, "no dictionary*"),
            "twice": ({"a.b": x, "a": {"b": x}}, "have the name a.b"),
            "loop": (loop, "64 deep"),
            "doubling": (doubling, "over * values"),
        }
        for name, (value, message) in refused.items():
            self.save(value, name)
            self.script.fails(f".kiln.load`:{name}", f"load: cannot load {name}: *{message}")
        self.save({"x": x}, "old", _use_new_zipfile_serialization=False)
        torch.jit.save(torch.jit.trace(nn.ReLU(), x), self.folder / "script")
        (self.folder / "lfs").write_text("version https://git-lfs.github.com/spec/v1\n")
        self.rewrite({"x": x}, "long", lambda p: p.replace(b"K\5\x85", b"K\6\x85"))
        messages = {"old": "1.6", "script": "TorchScript", "lfs": "Git LFS", "long": "past the end"}
        for name, message in messages.items():
            self.script.fails(f".kiln.load`:{name}", f"*{name}: *{message}*")
        self.check()
        self.assertFalse((self.folder / "ran").exists())

    def test_damage_is_refused_or_harmless(self):
        state, chance = trained().state_dict(), random.Random(1)

        def flipped(content):
            content = bytearray(content)
            content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
            return bytes(content)

        self.save(state)
        whole = (self.folder / "a.pt").read_bytes()
        self.script.let(state=dict(state))
        self.script.do("read:{@[{.kiln.dict .kiln.load x};x;{`refused}]}")
        for i in range(400):
            (self.folder / f"cut{i}").write_bytes(whole[: chance.randrange(len(whole))])
            (self.folder / f"flip{i}").write_bytes(flipped(whole))
            self.rewrite(state, f"pickle{i}", flipped)
            self.script.match(f"read`:cut{i}", "refused")
            self.script.match(f"any read[`:flip{i}]~/:(`refused;state)", True)
            self.script.match(f"type[read`:pickle{i}]in -11 99h", True)
        self.check()


class LoadingInto(Files):
    def setUp(self):
        super().setUp()
        self.net, self.x = trained(), torch.randn(5, 3)
        self.state = self.net.state_dict()
        self.script.let(x=self.x)
        self.script.do(NET.format(3))

    def agrees(self):
        self.script.close(".kiln.evaluate(net;x)", self.net(self.x))

    def test_each_format(self):
        self.save(self.state)
        wide = {key: value.double() for key, value in self.state.items() if "batches" not in key}
        safetensors.save_file(wide, self.folder / "b")
        for name in ("a.pt", "b", "own"):
            self.script.do(NET.format(3))
            self.script.do("o:.kiln.opt(`sgd;net;.1); m:.kiln.model(net;.kiln.loss`mse;o)")
            self.script.do("before:.kiln.ptr .kiln.parms net")
            self.script.match(f"count .kiln.loadinto[m;`:{name};::]", 0)
            self.script.match("before~.kiln.ptr .kiln.parms net", True)
            self.agrees()
            self.script.do(".kiln.save[`:own;m]")
        self.check()

    def test_renaming(self):
        wrapped = {f"module.{key}".replace(".2.", ".head."): v for key, v in self.state.items()}
        self.save({"model": wrapped, "epoch": 3, "optimizer": {"step": torch.ones(1)}})
        self.script.do("names:`model.module.`model.module.head!(`;`$string 2)")
        load = ".kiln.loadinto[net;`:a.pt;`rename`extra!({};{})]"
        self.script.fails(load.format("names", "`opt"), "*1 extra (optimizer.step)*")
        self.script.fails(
            load.format("`model.module.0`model.module.1!`a`a", "1b"), "*both*a.weight"
        )
        self.script.fails(".kiln.loadinto[net;`:a.pt;`missing`extra!11b]", "*no key*")
        self.script.match(load.format("names", "`optimizer") + "`name", ["optimizer.step"])
        self.agrees()
        self.check()

    def test_a_misfit_changes_nothing(self):
        state = self.state | {"2.weight": torch.ones(7, 4), "2.bias": torch.ones(2).long()}
        del state["0.bias"]
        self.save(state | {f"z{i}": self.x for i in range(5)})
        self.script.do(NET.format("0N"))
        self.script.do("before:.kiln.state net")
        self.script.fails(
            ".kiln.loadinto[net;`:a.pt;::]",
            "*1 missing (0.bias); 5 extra (z0, z1, z2, ..); 1 mis-shaped (2.weight is 7 x 4 for "
            "2 x 4); 1 mistyped (2.bias is long for float)*",
        )
        self.script.do("report:.kiln.loadinto[net;`:a.pt;`check,1b]")
        self.script.match("report`problem", ["missing", "shape", "dtype"] + 5 * ["extra"])
        self.script.match("report[1]`module`file", [[2, 4], [7, 4]])
        self.script.match("before~.kiln.state net", True)
        self.check()

    def test_sizes_come_from_the_file(self):
        self.save(self.state)
        self.save({key: value for key, value in self.state.items() if key != "0.bias"}, "b.pt")
        self.script.do(NET.format("0N"))
        self.script.fails(".kiln.loadinto[net;`:b.pt;`missing,1b]", "*lacks 0.bias*0N")
        self.script.do(".kiln.loadinto[net;`:a.pt;::]")
        self.agrees()
        self.check()

    def test_a_tied_weight_needs_one_name(self):
        layer = nn.Linear(3, 3)
        self.net = nn.Sequential(layer, layer)
        safetensors.save_model(self.net, self.folder / "tied")
        self.script.do("net:.kiln.module`sequential; layer:.kiln.module enlist(`linear;3;3)")
        self.script.do("do[2;.kiln.module(net;1;layer)]; .kiln.loadinto[net;`:tied;::]")
        self.agrees()
        self.check()


harness.main()
