"""Files from torch.save and safetensors, through load and loadinto."""

import argparse
import collections
import dataclasses
import datetime
import enum
import fractions
import functools
import io
import json
import os
import random
import shutil
import struct
import warnings
import zipfile
from pathlib import Path

import harness
import numpy
import torch
from torch import nn

safetensors = harness.peer("safetensors.torch")
NET = "net:.kiln.module .kiln.seq(`sequential;(`linear;{};4);(`batchnorm1d;4);(`linear;4;2))"


# Each protocol of pickle, in the zip format and in the one before it.
FORMS = [
    {"pickle_protocol": protocol, "_use_new_zipfile_serialization": is_zip}
    for protocol in range(2, 6)
    for is_zip in (True, False)
]


class Stage(enum.Enum):
    FIT = "fit"


@dataclasses.dataclass
class Settings:
    rate: float
    scale: torch.Tensor

    @dataclasses.dataclass(slots=True)
    class Inner:
        depth: int


class ByKeyword:
    def __new__(cls, *, size):
        return super().__new__(cls)

    def __getnewargs_ex__(self):
        return (), {"size": 1}


class Attributes(dict):
    """As Lightning keeps hyperparameters."""


class Marked(torch.Tensor):
    pass


class Code:
    def __reduce__(self):
        return os.mkdir, ("ran",)


Pair = collections.namedtuple("Pair", "low high")


def python_objects():
    """What people save beside their weights. The tensors among these are not to be loaded."""
    cyclic = argparse.Namespace()
    cyclic.parent = cyclic
    return [
        *(numpy.float64(0.25), numpy.arange(6).reshape(2, 3), numpy.array([None, "a"])),
        *(numpy.random.RandomState(1).get_state(), numpy.random.default_rng(1), random.getstate()),
        *(argparse.Namespace(rate=1), cyclic, Path("runs"), torch.__version__, Stage.FIT),
        *(Settings(0.1, torch.ones(3).double()), Settings.Inner(2), ByKeyword(size=1), Pair(1, 2)),
        *(nn.L1Loss(), nn.CrossEntropyLoss(torch.ones(3)), nn.Linear(2, 2), nn.ReLU, torch.relu),
        *(functools.partial(torch.optim.SGD, lr=1), datetime.datetime.now(datetime.UTC), Code()),
        *({1, 2}, frozenset("ab"), range(3), slice(1, 2), fractions.Fraction(1, 3), 1j),
        *(collections.Counter("aab"), collections.deque([1], 5), bytearray(b"a"), ValueError("a")),
    ]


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
        for i, form in enumerate(FORMS):
            self.save(tensors | narrow, f"p{i}.pt", **form)
            self.holds(f"p{i}.pt", tensors | {"bfloat": base, "unsigned": base.long()})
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

    def test_python_objects_are_passed_over_and_never_run(self):
        x = torch.arange(3.0)
        tagged = x + 4
        tagged.note = "an attribute"
        checkpoint = {
            "before": python_objects(),
            "state_dict": collections.OrderedDict(w=x),
            "hyper_parameters": Attributes(rate=0.1, stage=Stage.FIT, scale=x + 1),
            "state": collections.defaultdict(dict, {0: {"step": x + 2}}),
            "recent": collections.deque([x + 3]),
            "tagged": tagged,
            "marked": (x + 5).as_subclass(Marked),
            "callbacks": {Settings: {"best": x + 6}, Stage.FIT: x + 7, (1, 2): x + 8},
            "after": python_objects(),
        }
        names = "state_dict.w hyper_parameters.scale state.0.step recent.0 tagged marked"
        names += " callbacks.__main__.Settings.best callbacks.#1 callbacks.#2"
        for i, form in enumerate(FORMS):
            self.save(checkpoint, f"p{i}.ckpt", **form)
            self.holds(f"p{i}.ckpt", {name: x + n for n, name in enumerate(names.split())})
        self.check()
        self.assertFalse((self.folder / "ran").exists())

    def test_a_lone_tensor(self):
        x = torch.arange(6.0).view(2, 3)
        for i, form in enumerate(FORMS):
            for j, saved in enumerate((x, nn.Parameter(x), x.to(torch.float8_e4m3fn))):
                self.save(saved, f"p{i}{j}", **form)
                self.script.match(f".kiln.tensor .kiln.load`:p{i}{j}", x)
        self.script.fails(".kiln.loadinto[.kiln.module`relu;`:p00;::]", "*no named weights*")
        self.check()

    def test_a_file_as_python_2_wrote_it(self):
        """It numbers its memo from 1, and gives an OrderedDict its items as an argument."""
        self.save({}, "empty", _use_new_zipfile_serialization=False)
        empty = (self.folder / "empty").read_bytes()
        content = (
            b"\x80\2ccollections\nOrderedDict\nq\1]q\2](U\1wctorch._utils\n_rebuild_tensor\n"
            b"((U\7storagectorch\nFloatStorage\nU\0017q\3U\3cpuK\2NtQK\0K\2\x85K\1\x85tRea\x85R."
            b"\x80\2]U\0017a."
        )
        opening = empty[: empty.rindex(b"\x80\2}")]
        (self.folder / "old").write_bytes(opening + content + struct.pack("<q2f", 2, 1.5, 2.5))
        self.holds("old", torch.load(self.folder / "old", weights_only=False))
        self.check()

    def test_dtypes_that_q_lacks_are_widened(self):
        floats, integers = torch.tensor([0.25, 1.0, 8.0]), torch.tensor([0, 1, 2**16 - 1])
        eight = {"F8_E4M3": "e4m3fn", "F8_E4M3FNUZ": "e4m3fnuz", "F8_E8M0": "e8m0fnu"}
        eight |= {"F8_E5M2": "e5m2", "F8_E5M2FNUZ": "e5m2fnuz"}
        saved = {key: floats.to(getattr(torch, f"float8_{name}")) for key, name in eight.items()}
        expected = dict.fromkeys(eight, floats)
        for bits, scale in ((16, 1), (32, 2**16), (64, 2**47)):
            expected[f"U{bits}"] = integers * scale
            saved[f"U{bits}"] = (integers * scale).to(getattr(torch, f"uint{bits}"))
        header, data = {}, b""
        for key, tensor in saved.items():
            extent = [len(data), len(data) + tensor.nbytes]
            header[key] = {"dtype": key, "shape": [3], "data_offsets": extent}
            data += bytes(tensor.view(torch.uint8).tolist())
        text = json.dumps(header).encode()
        (self.folder / "a").write_bytes(struct.pack("<Q", len(text)) + text + data)
        self.save(saved)
        self.holds("a", expected)
        self.holds("a.pt", expected)
        self.check()

    def test_refusals(self):
        x, loop, doubling = torch.ones(5), [], []
        loop.append(loop)
        for _ in range(50):
            doubling = [doubling, doubling]
        refused = {
            "whole": (trained(), "torch.nn.*Sequential*state_dict()*"),
            "inside": ({"model": trained(), "epoch": 3}, "inside Python objects*state_dict()*"),
            "code": (Code(), "no tensor, dictionary or list*"),
            "sparse": ({"x": x.to_sparse()}, "the tensor x *dense tensors*"),
            "meta": ({"x": x.to("meta")}, "the tensor x *dense tensors*"),
            "twice": ({"a.b": x, "a": {"b": x}}, "have the name a.b"),
            "loop": (loop, "64 deep"),
            "doubling": (doubling, "over * values"),
        }
        for name, (value, message) in refused.items():
            self.save(value, name)
            self.script.fails(f".kiln.load`:{name}", f"load: cannot load {name}: *{message}")
        # torch.jit.save wrote this one in PyTorch 2.14. Later releases cannot.
        shutil.copy(Path(__file__).with_name("torchscript.pt"), self.folder / "script")
        (self.folder / "lfs").write_text("version https://git-lfs.github.com/spec/v1\n")
        self.rewrite({"x": x}, "long", lambda p: p.replace(b"K\5\x85", b"K\6\x85"))
        messages = {"script": "TorchScript", "lfs": "Git LFS", "long": "past the end"}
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
        self.save(state, "old", _use_new_zipfile_serialization=False)
        old = (self.folder / "old").read_bytes()
        self.script.let(state=dict(state))
        self.script.do("read:{@[{.kiln.dict .kiln.load x};x;{`refused}]}")
        for i in range(400):
            (self.folder / f"cut{i}").write_bytes(whole[: chance.randrange(len(whole))])
            (self.folder / f"flip{i}").write_bytes(flipped(whole))
            self.rewrite(state, f"pickle{i}", flipped)
            (self.folder / f"oldcut{i}").write_bytes(old[: chance.randrange(len(old))])
            (self.folder / f"oldflip{i}").write_bytes(flipped(old))
            self.script.match(f"read each`:cut{i}`:oldcut{i}", ["refused", "refused"])
            self.script.match(f"type[read`:oldflip{i}]in -11 99h", True)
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

    def test_weight_norm_in_both_spellings(self):
        def old_spelling(*arguments):
            with warnings.catch_warnings(action="ignore"):
                return nn.utils.weight_norm(*arguments)

        self.x = torch.randn(5, 3, 6)
        self.script.let(x=self.x)
        for i, wrap in enumerate((old_spelling, nn.utils.parametrizations.weight_norm)):
            for j, dim in enumerate((0, 1, None)):
                convolution = wrap(nn.Conv1d(3, 4, 2), "weight", dim)
                linear = wrap(wrap(nn.Linear(5, 2), "weight", dim), "bias", 0)
                self.net = nn.Sequential(convolution, linear)
                for parameter in self.net.parameters():
                    nn.init.normal_(parameter)
                self.save({"model": self.net.state_dict()}, f"p{i}{j}")
                self.script.do(
                    "net:.kiln.module .kiln.seq(`sequential;(`conv1d;0N;4;2);(`linear;5;2))"
                )
                rename = "enlist[`rename]!enlist enlist[`model]!enlist`"
                self.script.match(f"count .kiln.loadinto[net;`:p{i}{j};{rename}]", 0)
                self.agrees()
        self.check()

    def test_another_parametrization_is_not_taken_for_weight_norm(self):
        factors = {"original0": torch.ones(4, 1), "original1": torch.ones(1, 3)}
        del self.state["0.weight"]
        self.save(self.state | {"0.parametrizations.weight": factors})
        self.script.fails(".kiln.loadinto[net;`:a.pt;::]", "*1 missing (0.weight); 2 extra*")
        self.check()

    def write_index(self, name, files):
        index = {"metadata": {"total_size": 0}, "weight_map": files}
        (self.folder / name).write_text(json.dumps(index, indent=2))

    def test_shards(self):
        """One is a link out of the folder, as all are in Hugging Face's cache."""
        (self.folder / "in").mkdir()
        files = {key: ("a.safetensors", "b.bin", "./c")[int(key[0])] for key in self.state}
        part = {i: {k: v for k, v in self.state.items() if k[0] == str(i)} for i in range(3)}
        safetensors.save_file(part[0], self.folder / "blob")
        (self.folder / "in/a.safetensors").symlink_to("../blob")
        self.save(part[1] | {"0.bias": torch.zeros(4), "unlisted": self.x}, "in/b.bin")
        self.script.let(head=part[2])
        self.script.do(".kiln.save[`:in/c;.kiln.dict head]")
        self.write_index("in/index.json", files)
        marked = "\ufeff\r\n" + (self.folder / "in/index.json").read_text()
        (self.folder / "in/marked").write_text(marked)
        for name in ("in/index.json", "in/marked"):
            self.holds(name, dict(sorted(self.state.items())))
        self.script.do(".kiln.loadinto[net;`:in/index.json;::]")
        self.agrees()
        self.check()

    def test_an_index_names_only_shards_in_its_own_folder(self):
        (self.folder / "in/below").mkdir(parents=True)
        for name in ("a.pt", "in/a.pt", "in/below/a.pt"):
            self.save({"w": self.x}, name)
        self.save({"v": self.x}, "in/other.pt")
        self.save(self.x, "in/lone.pt")
        outside = ["../a.pt", str(self.folder / "a.pt"), "below/a.pt", ".//a.pt", "..", "", 3]
        refused = dict.fromkeys([*outside, "a.pt\0"], "only files in its own folder")
        refused |= {"absent": "cannot read in/absent", "other.pt": "other.pt lacks the tensor"}
        refused |= dict.fromkeys(["lone.pt", "0"], "is not a dictionary of tensors")
        for i, (file, message) in enumerate(refused.items()):
            self.write_index(f"in/{i}", {"w": file})
            self.script.fails(f".kiln.load`:in/{i}", f"load: cannot load in/{i}: *{message}*")
        (self.folder / "config.json").write_text('{"layers": 2}')
        self.script.fails(".kiln.load`:config.json", "*needs a weight_map*")
        self.check()


harness.main()
