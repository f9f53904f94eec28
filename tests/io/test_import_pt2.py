"""Programs that torch.export.save wrote."""

import json
import zipfile

import harness
import importing
import torch
import torch.nn.functional as F
from idioms import IDIOMS, ChannelsLast
from importing import program_of, save_pt2
from networks import NETWORKS
from torch import nn


class Formula(nn.Module):
    def __init__(self, formula, **parts):
        super().__init__()
        self.formula, self.parts = formula, nn.ModuleDict(parts)

    def forward(self, x):
        return self.formula(x, **self.parts)


class Pair(nn.Module):
    def forward(self, x, y):
        return x // y


class Programs(importing.Case):
    def save(self, name, network, *inputs, open_dims=(0,)):
        save_pt2(program_of(network, inputs, open_dims), self.folder / name)

    def test_published_networks(self):
        for name, make in NETWORKS.items():
            network, example = make()
            inputs = [torch.cat([each, each.flip(0)[:2]]) for each in example]
            dynamic = program_of(network, example)
            save_pt2(dynamic, self.expect(name, inputs, network(*inputs)))
            row = [each[:1] for each in example]
            save_pt2(dynamic, self.expect(f"{name} on a row", row, network(*row)))
            one = program_of(network, row, ())
            save_pt2(one, self.expect(f"{name} of one", inputs, network(*inputs)))
        self.check_results()

    def test_idioms(self):
        x = torch.randn(5, 12, 6)
        for name, make in IDIOMS.items():
            network = make().eval()
            program = program_of(network, [x[:3]])
            save_pt2(program, self.expect(name, [x], network(x)))
            if name in ("Attending", "Writing"):
                core = program.run_decompositions()
                save_pt2(core, self.expect(f"{name} in core ATen", [x], network(x)))
        self.check_results()

    def test_a_narrow_image_with_channels_last(self):
        x, y = ChannelsLast.example()
        save_pt2(program_of(ChannelsLast(), [x]), self.expect("narrow", [x], y))
        self.check_results()

    def test_any_length(self):
        def formula(x, attention, rnn, norm):
            length = x.shape[1]
            y = x + (torch.arange(length)[:, None] / length**0.5).sin()
            later = torch.full((length, length), -torch.inf).triu(1)
            spectrum = torch.fft.irfft(torch.fft.rfft(x, dim=1)[:, :2], length, 1)
            attended = attention(y, y, y, attn_mask=later)[0]
            return norm(attended)[:, length // 2 :], spectrum, rnn(x[:, :3])[0], x.median(1).values

        network = Formula(
            formula,
            attention=nn.MultiheadAttention(4, 2, batch_first=True),
            rnn=nn.LSTM(4, 5, proj_size=2, batch_first=True),
            norm=nn.RMSNorm(4),
        ).eval()
        program = program_of(network, [torch.randn(3, 10, 4)], (0, 1))
        for length in (6, 10, 33):
            x = torch.randn(2, length, 4)
            save_pt2(program, self.expect(f"length {length}", [x], network(x)))
        self.check_results()

    def test_fine_tuning_follows_pytorch(self):
        script = self.script
        for name in ("tcn", "attention_gru", "deeplob"):
            network, (x,) = NETWORKS[name]()
            self.save(f"{name}.pt2", network, x)
            y = torch.randn_like(network(x))
            script.let(x=x, y=y)
            script.do(f"net:.kiln.load`:{name}.pt2")
            script.do("m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.05))")
            script.do(".kiln.backward(m;x;y);.kiln.step m")
            F.mse_loss(network(x), y).backward()
            torch.optim.SGD(network.parameters(), 0.05).step()
            script.close(".kiln.evaluate(net;x)", network(x))
        self.check()

    def test_it_works_as_a_module(self):
        network, (x, indices) = NETWORKS["two_heads"]()
        network.trunk[0].weight.requires_grad_(False)
        self.save("net.pt2", network, x, indices)
        script, expected = self.script, network(x, indices)
        script.let(x=x, i=indices)
        script.do("net:.kiln.load`:net.pt2;.kiln.save[`:saved;net]")
        for module in (
            "net",
            ".kiln.load`:saved",
            ".kiln.module .kiln.state net",
            ".kiln.clone net",
        ):
            script.close(f".kiln.evaluate({module};x;i)", expected)
        script.close(".kiln.evaluate(net;`indices`numbers!(i;x))", expected)
        script.close(".kiln.evaluate(net;.kiln.dict`indices`numbers!(i;x))", expected)
        script.close('.kiln.evaluate(net;"f"$x;"h"$i)', expected)
        script.match(".kiln.parmnames net", [name for name, _ in network.named_parameters()])
        script.match("`trunk.0.weight in .kiln.state[net]`frozen", True)
        script.do(".kiln.to(net;`double)")
        script.close(".kiln.evaluate(net;x;i)", network.double()(x.double(), indices))
        for inputs, message in {
            "x": "the network takes 2 inputs, `numbers`indices, got 1",
            "x;x": "the input `indices must hold long values, got double",
            "x,'x;i": "the input `numbers must be any x 12, got 3 x 24",
            "x;2#i": "dimension 0 of the input `indices must be 3, to match an earlier size, got 2",
            "x;i+10": "in node *aten.embedding.default: indices must be from 0 to 9, got *",
            "`numbers`index!(x;i)": "*input*index*",
        }.items():
            script.fails(f".kiln.evaluate(net;{inputs})", f"evaluate: {message}")
        script.fails(".kiln.module(`imported;.kiln.options net)", "*cannot draw new weights*")
        self.check()

    def test_fit_on_a_table(self):
        network = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 1))
        self.save("any.pt2", network, torch.randn(4, 2))
        self.save("one.pt2", network, torch.randn(1, 2), open_dims=())
        self.script.do("t:update y:a-2*b from([]a:200?1f;b:200?1f)")
        for name in ("any", "one"):
            self.script.do(f".kiln.seed 1;net:.kiln.load`:{name}.pt2")
            self.script.do("m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`adam;net;.02))")
            self.script.do(".kiln.fit[m;t;`y`epochs`batchsize!(`y;15;20)];.kiln.save[`:fitted;m]")
            self.script.do(f"{name}rows:.kiln.predict[.kiln.load`:fitted;t]")
            self.script.match(f".05>avg abs {name}rows-t`y", True)
        self.script.match("1e-3>max abs anyrows-onerows", True)
        self.check()

    def test_batches_and_modes(self):
        script, x = self.script, torch.randn(4, 3)
        script.let(x=x)
        self.save("fixed.pt2", nn.Linear(3, 2), x[:2], open_dims=())
        script.fails(
            ".kiln.evaluate(.kiln.load`:fixed.pt2;x)", "*2 x 3, got 4 x 3; *dynamic batch*"
        )
        # Each row is run alone, so this mean is the row's own.
        self.save("one.pt2", Formula(lambda x: (x - x.mean(), x.sum())), x[:1], open_dims=())
        script.do("one:.kiln.load`:one.pt2")
        script.close(".kiln.evaluate(one;x)", (x - x.mean(1, keepdim=True), x.sum(1)))
        script.match(".kiln.size .kiln.eforward(one;.kiln.tensor(`zeros;0 3))", [[0, 3], [0]])
        limited = [{0: torch.export.Dim("rows", max=3)}]
        program = torch.export.export(nn.Linear(3, 2), (x[:2],), dynamic_shapes=limited)
        save_pt2(program, self.folder / "limited.pt2")
        script.fails(".kiln.evaluate(.kiln.load`:limited.pt2;x)", "*at most 3, as it was exported*")

        self.save("drop.pt2", nn.Dropout(0.5).train(), x)
        script.do("drop:.kiln.load`:drop.pt2")
        script.close(".kiln.evaluate(drop;x)", x)
        script.match("0e in raze .kiln.tensor .kiln.forward(drop;100 3#1e)", True)
        self.save("norm.pt2", nn.BatchNorm1d(3).train(), x)
        script.fails(".kiln.load`:norm.pt2", "*call eval() before exporting*")

        def overwrite(x):
            x[:, 0] = 0
            return x * 2

        self.save("overwrite.pt2", Formula(overwrite), x.clone())
        script.do("t:.kiln.tensor x")
        script.close(".kiln.evaluate(.kiln.load`:overwrite.pt2;t)", overwrite(x.clone()))
        script.close(".kiln.tensor t", x)
        self.check()

    def test_refusals(self):
        script, x = self.script, torch.randn(3, 3)
        odd = Formula(
            lambda x: (torch.linalg.inv(x).digamma(), x.view(torch.int32)[:, 0].bincount())
        )
        self.save("odd.pt2", odd, x, open_dims=())
        script.fails(
            ".kiln.load`:odd.pt2",
            "load: cannot load odd.pt2: it has unsupported operators: aten.linalg_inv.default, "
            "aten.digamma.default, *aten.bincount.default*",
        )
        self.save("divide.pt2", Pair(), torch.arange(3), torch.ones(3, dtype=torch.long))
        script.do("divide:.kiln.load`:divide.pt2")
        script.match(".kiln.evaluate(divide;7 -7;2 2)", torch.tensor([3, -4]))
        script.fails(".kiln.evaluate(divide;7 7;1 0)", "*zero*")
        script.fails(".kiln.evaluate(divide;7 0N;1 -1)", "*-1")
        self.check()

    def altered(self, name, record, change):
        """Copies net.pt2 with one of its JSON records changed."""
        with (
            zipfile.ZipFile(self.folder / "net.pt2") as source,
            zipfile.ZipFile(self.folder / name, "w") as target,
        ):
            for entry in source.namelist():
                content = source.read(entry)
                if entry.endswith(record):
                    content = json.loads(content)
                    change(content)
                    content = json.dumps(content)
                target.writestr(entry, content)
        return f".kiln.load`:{name}"

    def test_damaged_files(self):
        network = Formula(lambda x, gru: gru(x)[0], gru=nn.GRU(3, 4, batch_first=True))
        self.save("net.pt2", network, torch.randn(2, 5, 3))
        script = self.script

        def first_weight(**changes):
            return lambda config: next(iter(config["config"].values()))["tensor_meta"].update(
                changes
            )

        def node(index, **changes):
            return lambda model: model["graph_module"]["graph"]["nodes"][index].update(changes)

        def pickled(config):
            next(iter(config["config"].values()))["use_pickle"] = True

        weights, model = "weights_config.json", "model.json"
        for record, change, message in (
            (weights, first_weight(storage_offset={"as_int": 1}), "past the end of its record"),
            (weights, first_weight(strides=[{"as_int": -1}] * 2), "is negative"),
            (weights, first_weight(sizes=[{"as_int": 2**40}] * 2), "would take"),
            (weights, first_weight(dtype=29), "is not supported"),
            (weights, pickled, "nothing is unpickled"),
            (model, lambda model: model["schema_version"].update(major=9), "version 9"),
            (model, node(1, target="torch.ops.aten.from_file.default"), "aten.from_file.default"),
            (model, node(1, inputs=[]), "aten.zeros.default (without size)"),
            (model, node(1, outputs=[]), "is read before it is set"),
        ):
            script.fails(self.altered(f"{len(script.lines)}.pt2", record, change), f"*{message}*")
        narrow = self.altered("narrow.pt2", weights, first_weight(sizes=[{"as_int": 3}] * 2))
        script.fails(f".kiln.evaluate({narrow};2 5 3#1e)", "*weight must be 12 x 3*")
        whole = (self.folder / "net.pt2").read_bytes()
        (self.folder / "short.pt2").write_bytes(whole[: len(whole) // 2])
        script.fails(".kiln.load`:short.pt2", "*short.pt2*truncated*")

        # A program in a state or a checkpoint is checked as a file's is.
        script.do("state:.kiln.state .kiln.load`:net.pt2")
        script.do("edited:{[old;new].kiln.module .[state;`options`program;ssr[;old;new]]}")
        script.fails(
            'edited["aten.zeros";"aten.save"]', "*unsupported operators: aten.save.default"
        )
        script.fails('edited["nodes";"modes"]', "*the program is damaged")
        script.fails('edited["inputs 1";"inputs 2000"]', "*past the limit of 1024 inputs")
        self.check()

    def test_files_of_other_kinds_are_named(self):
        for content, kind in {
            b"tree\nversion=v4\nnum_class=1\n": "a LightGBM model",
            b'{"learner":{"attributes":{}}}': "an XGBoost model",
            b"{L\0\0\0\0\0\0\0\7learner{": "an XGBoost model",
            b"CBM1\x10\0\0\0": "a CatBoost model",
            b"\x89HDF\r\n\x1a\n": "an HDF5 file",
            b"\x1c\0\0\0TFL3": "a TensorFlow Lite model",
            b"\x80\x04\x95\x10\0\0\0\0\0\0\0": "a Python pickle",
        }.items():
            name = f"other{len(self.script.lines)}.onnx"
            (self.folder / name).write_bytes(content)
            self.script.fails(f".kiln.load`:{name}", f"load: cannot load {name}: it is {kind}*")
        self.check()


if __name__ == "__main__":
    harness.main()
