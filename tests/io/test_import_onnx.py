"""ONNX files from PyTorch's two exporters, from skl2onnx and from Hugging Face, and bad ones."""

import harness
import importing
import numpy as np
import torch
import torch.nn.functional as F
from idioms import IDIOMS, ChannelsLast
from importing import program_of, save_onnx, save_traced_onnx
from networks import NETWORKS
from torch import nn

harness.needs("libprotobuf")
onnx, runtime = harness.peer("onnx"), harness.peer("onnxruntime")
harness.peer("onnxscript")
helper = onnx.helper


def runtime_results(path, inputs):
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(path, options)
    names = [port.name for port in session.get_inputs()]
    return session.run(None, {name: x.numpy() for name, x in zip(names, inputs, strict=True)})


class Exporters(importing.Case):
    def test_published_networks(self):
        for name, make in NETWORKS.items():
            network, example = make()
            inputs = [torch.cat([each, each.flip(0)[:2]]) for each in example]
            results, row = network(*inputs), [each[:1] for each in example]
            for label, given, open_dims in ((name, example, (0,)), (f"{name} of one", row, ())):
                save_onnx(
                    program_of(network, given, open_dims), self.expect(label, inputs, results)
                )
                path = self.expect(f"{label} traced", inputs, results)
                save_traced_onnx(
                    network, given, path, open_dims, opset_version=17 if open_dims else 14
                )
        self.check_results()

    def test_idioms(self):
        x = torch.randn(5, 12, 6)
        for name, make in IDIOMS.items():
            network = make().eval()
            # 2.11 transposes an LSTM's final states by four axes, which ONNX Runtime refuses too.
            if name != "Recurrent" or torch.__version__ >= "2.12":
                save_onnx(program_of(network, [x[:3]]), self.expect(name, [x], network(x)))
            save_traced_onnx(network, [x[:3]], self.expect(f"{name} traced", [x], network(x)))
        # From this opset on, attention is one operator.
        network = IDIOMS["Attending"]().eval()
        path = self.expect("opset 23", [x], network(x))
        save_onnx(program_of(network, [x[:3]]), path, opset_version=23)
        self.check_results()

    def test_a_narrow_image_with_channels_last(self):
        x, y = ChannelsLast.example()
        save_traced_onnx(ChannelsLast(), [x], self.expect("narrow", [x], y))
        self.check_results()

    def test_lengths_and_branches(self):
        class Ragged(nn.Module):
            def __init__(self):
                super().__init__()
                self.lstm = nn.LSTM(3, 4, batch_first=True, bidirectional=True)

            def forward(self, x):
                lengths = (x[..., 0] != 0).sum(1)
                packed = nn.utils.rnn.pack_padded_sequence(x, lengths, True, False)
                outputs, (final, _) = self.lstm(packed)
                # The length is open, so this squeeze becomes an If.
                return nn.utils.rnn.pad_packed_sequence(outputs, True)[0], final, x.squeeze(1)

        network = Ragged().eval()
        for length in (1, 7):
            x = torch.randn(3, length, 3)
            x[1, 4:] = 0
            path = self.expect(f"length {length}", [x], network(x))
            save_traced_onnx(network, [torch.randn(2, 1, 3)], path, (0, 1), opset_version=13)
            self.assertIn("If", [node.op_type for node in onnx.load(path).graph.node])
        self.check_results()

    def test_fine_tuning_follows_pytorch(self):
        """Only what PyTorch would train is trained: not running statistics, scales or masks."""

        class Masked(nn.Module):
            def __init__(self):
                super().__init__()
                self.gru, self.norm = nn.GRU(4, 4, batch_first=True), nn.BatchNorm1d(5)
                self.head = nn.Linear(4, 1)
                self.register_buffer("earlier", torch.ones(5, 5).tril())
                for tensor in self.norm.state_dict().values():
                    tensor.copy_(torch.rand(tensor.shape) + 0.5)

            def forward(self, x):
                y = self.norm(self.gru(x)[0])
                return self.head((y @ y.transpose(1, 2) * 0.25 * self.earlier) @ y)

        script, network = self.script, Masked().eval()
        x, y = torch.randn(3, 5, 4), torch.randn(3, 5, 1)
        save_onnx(program_of(network, [x[:1]], ()), self.folder / "one.onnx")
        save_traced_onnx(network, [x], self.folder / "traced.onnx")
        F.mse_loss(network(x), y).backward()
        torch.optim.SGD(network.parameters(), 0.001).step()
        script.let(x=x, y=y)
        for name in ("one", "traced"):
            script.do(f"net:.kiln.load`:{name}.onnx")
            script.do("m:.kiln.model(net;.kiln.loss`mse;.kiln.opt(`sgd;net;.001))")
            script.do(".kiln.backward(m;x;y);.kiln.step m;.kiln.save[`:saved;net]")
            for module in ("net", ".kiln.load`:saved", ".kiln.module .kiln.state net"):
                script.close(f".kiln.evaluate({module};x)", network(x))
            script.do(".kiln.to(net;`double);wide:.kiln.evaluate(net;x)")
            script.match("type wide[0;0]", torch.tensor(9, dtype=torch.int16))
            script.close('"e"$wide', network(x))
        self.check()

    def test_scikit_learn(self):
        skl2onnx = harness.peer("skl2onnx")
        from sklearn import impute, neural_network, pipeline, preprocessing

        x = torch.randn(40, 3) * 3 + 1
        rows, labels = x.numpy(), np.arange(40)
        scalers = [
            impute.SimpleImputer(),
            preprocessing.StandardScaler(),
            preprocessing.MinMaxScaler(),
            preprocessing.RobustScaler(),
            preprocessing.MaxAbsScaler(),
            preprocessing.Normalizer(),
        ]
        regressor = neural_network.MLPRegressor(hidden_layer_sizes=(8, 4), max_iter=5)
        regression = pipeline.make_pipeline(*scalers, regressor).fit(rows, rows[:, 0])
        gaps = x.masked_fill(x > 5, torch.nan)
        expected = torch.tensor(regression.predict(gaps.numpy())).float()[:, None]
        path = self.expect("regression", [gaps], expected)
        onnx.save(skl2onnx.to_onnx(regression, rows[:1]), path)
        for classes in (2, 3):
            model = neural_network.MLPClassifier(activation="tanh", max_iter=5)
            model.fit(rows, 10 + labels % classes)
            expected = torch.tensor(model.predict(rows)), torch.tensor(model.predict_proba(rows))
            onnx.save(
                skl2onnx.to_onnx(model, rows[:1]), self.expect(f"{classes} classes", [x], expected)
            )
        self.check_results(1e-5)

    def test_a_published_encoder(self):
        hub = harness.peer("huggingface_hub")
        try:
            published = hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
        except OSError as error:
            self.skipTest(f"all-MiniLM-L6-v2 cannot be downloaded: {error}")
        for rows, length in ((1, 1), (3, 17), (2, 130)):
            tokens = torch.randint(30522, (rows, length))
            mask = (torch.arange(length) <= torch.randint(length, (rows, 1))).long()
            inputs = tokens, mask, torch.zeros_like(tokens)
            expected = [torch.tensor(each) for each in runtime_results(published, inputs)]
            self.expect(f"length {length}", inputs, expected).symlink_to(published)
        self.check_results()


class Refusals(importing.Case):
    def load(self, graph, opset=20, change=None):
        """Saves a graph that is written in ONNX's own syntax, and gives the q that loads it."""
        header = f'<ir_version: 10, opset_import: ["" : {opset}, "other" : 1]>'
        model = onnx.parser.parse_model(f"{header} network {graph}")
        if change:
            change(model.graph)
        path = self.folder / f"{len(list(self.folder.iterdir()))}.onnx"
        path.write_bytes(model.SerializeToString())
        return f".kiln.load`:{path.name}"

    def test_what_is_unsupported_is_listed(self):
        graph = """(float[N,3] x) => (float[N,3] y) {
            a = Det(x)  b = other.Fused(a)  c = Det(b)  d = Relu<leak = 0.1>(c)
            e = Resize<mode = "cubic">(d)  f, g = MaxPool<kernel_shape = [1]>(e)
            h = Cast<to = 8>(g)  y = Concat(f, h)}"""
        self.script.fails(
            self.load(graph),
            "load: cannot load 0.onnx: it has unsupported operators: Det, other.Fused, "
            "Relu (with leak), Resize (with mode cubic), MaxPool (with output 2), "
            "Cast (the type string is not supported), Concat (without axis)",
        )
        plain = "(float[N] x) => (float[N] y) {y = Relu(x)}"
        self.script.fails(self.load(plain, opset=99), "*its opset is 99*")
        self.script.fails(self.load(plain.replace("float", "uint32")), "*`x, the type uint32*")
        self.script.fails(self.load(plain.replace("(x)", "(y)")), "*`y is read before it is set")
        self.check()

    def test_bad_values_are_errors(self):
        script = self.script
        pair = "(int64[N] x, int64[M] y) => (int64[K] z) {{z = {}}}".format
        for name, call in {"div": "Div", "mod": "Mod", "take": "Gather", "tile": "Tile"}.items():
            script.do(f"{name}s:{self.load(pair(f'{call}(x, y)'))}")
        script.match(".kiln.evaluate(divs;7 -7 5;2 2 -1)", torch.tensor([3, -3, -5]))
        script.match("0N 1~.kiln.evaluate(divs;0N 1;-1 1)", True)
        script.match(".kiln.evaluate(mods;0N 7;-1 -2)", torch.tensor([0, -1]))
        for name in ("divs", "mods"):
            script.fails(f".kiln.evaluate({name};1 2;1 0)", "*B must not hold a zero*")
        script.match(".kiln.evaluate(takes;5 6 7;-1 0)", torch.tensor([7, 5]))
        for index in ("3", "-4", "0N"):
            script.fails(
                f".kiln.evaluate(takes;5 6 7;0 {index})", "*Gather: indices must be from -3 to 2*"
            )
        script.fails(".kiln.evaluate(tiles;5 6 7;enlist 0W)", "*would take*")
        self.check()

    def test_external_data(self):
        script, weights = self.script, np.arange(1, 4, dtype=np.float32)
        graph = "(float[N,3] x) => (float[N,3] y) <float[3] w = {0, 0, 0}> {y = Mul(x, w)}"
        outer, self.folder = self.folder, self.folder / "models"
        (self.folder / "data").mkdir(parents=True)
        for path in (outer / "outside", self.folder / "data/inside"):
            path.write_bytes(b"skip" + weights.tobytes())
        (self.folder / "link").symlink_to(outer / "outside")

        def stored(location, offset=4, length=12):
            def change(graph):
                (tensor,) = graph.initializer
                tensor.ClearField("float_data")
                tensor.data_location = tensor.EXTERNAL
                for key, value in {
                    "location": location,
                    "offset": offset,
                    "length": length,
                }.items():
                    tensor.external_data.add(key=key, value=str(value))

            return self.load(graph, change=change)

        script.close(
            f".kiln.evaluate({stored('data/inside')};1 3#2e)", torch.tensor(2 * weights)[None]
        )
        for location in ("../outside", outer / "outside", "data/../../outside", "link"):
            script.fails(stored(location), "*its external data must be in the model's own folder*")
        script.fails(stored("absent"), "*cannot read its external data, absent*")
        script.fails(stored("data"), "*not a regular file*")
        script.fails(stored("data/inside", offset=5), "*is truncated")
        script.fails(stored("data/inside", offset=-1), "*is not a number")
        script.fails(stored("data/inside", length=8), "*is not the 12 bytes*")
        self.check()

    def test_limits_and_damage(self):
        script = self.script
        body = "y0 = Neg(x)"
        for depth in range(1, 10):
            branches = f"then_branch = a () => (float y{depth - 1}) {{{body}}}"
            branches += ", else_branch = b () => (float z) {z = Abs(x)}"
            body = f"y{depth} = If<{branches}>(c)"
            load = self.load(f"(float x, bool c) => (float y{depth}) {{{body}}}")
            if depth == 8:
                script.close(f"{{.kiln.evaluate(x;2e;y)}}[{load}]each 10b", torch.tensor([-2.0, 2]))
        script.fails(load, "*its branches nest past the limit of 8")

        graph = "(float[N,3] x) => (float[N,3] y) <float[3] w = {1, 2, 3}> {y = Mul(x, w)}"

        def lengthen(graph):
            graph.node.extend([helper.make_node("Relu", ["x"], [""])] * 100_000)

        script.fails(self.load(graph, change=lengthen), "*past the limit of 100000*")
        for size, message in ((2, "shape needs 24"), (-1, "negative"), (2**50, "would take")):
            grown = self.load(
                graph, change=lambda graph, size=size: graph.initializer[0].dims.append(size)
            )
            script.fails(grown, f"*in the tensor `w, *{message}*")
        whole = (self.folder / self.load(graph).split(":")[1]).read_bytes()
        for length in range(3, len(whole) - 12, 5):
            (self.folder / f"short{length}").write_bytes(whole[:length])
            script.fails(f".kiln.load`:short{length}", "*truncated*")
        self.check()


if __name__ == "__main__":
    harness.main()
