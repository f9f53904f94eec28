"""bind, against networks in PyTorch whose scalers and encoders are worked out by arithmetic."""

import itertools
import math
from typing import NamedTuple

import harness
import torch
import torch.nn.functional as F
from oracle import Raw, q
from torch import nn

ROWS = 24
# An encoder's own orders, none of which is sorted.
SIDES = ["S", "B", "X"]
VENUES = [30, 10, 200]
CLASSES = ["up", "down", "flat"]
MEANS = {"px": 100.5, "size": 480.0}
DEVIATIONS = {"px": 2.5, "size": 300.0}


class Options(NamedTuple):
    window: int | None
    nulls: str
    scaler: str | None  # how the means and deviations are given
    side: str  # its encoding
    px: str  # its encoding: "level" stands for the default
    classifies: bool


def ticks(has_nulls):
    """Two groups. A side and a venue are unseen in training, and a side is null."""
    px = (100 + torch.randn(ROWS, dtype=torch.float64)).tolist()
    for row in (6, 7, 15) if has_nulls else ():
        px[row] = math.nan
    side = [SIDES[i] for i in torch.randint(3, (ROWS,))]
    side[9], side[20] = "new", ""
    venue = [VENUES[i] for i in torch.randint(3, (ROWS,))]
    venue[4] = 77
    return {
        "sym": ["a", "b"] * (ROWS // 2),
        "minute": list(range(570, 570 + 7 * ROWS, 7)),
        "px": px,
        "size": torch.randint(1000, (ROWS,)).tolist(),
        "side": side,
        "venue": venue,
    }


def table_in_q(columns):
    return Raw(f"update time:2024.01.02D+0D00:01*minute from flip {q(columns)}")


def one_hot(value, categories):
    return [float(value == category) for category in categories]


def scaled(value, name, options):
    """As a StandardScaler gives it. A null that is left takes the mean."""
    if not options.scaler:
        return value
    return 0 if math.isnan(value) else (value - MEANS[name]) / DEVIATIONS[name]


def encoded_windows(columns, options):
    """For each row, the floats and the code of each row in its window, or None."""
    latest, history = {}, {"a": [], "b": []}
    for sym, minute, px, size, side, venue in zip(*columns.values(), strict=True):
        if math.isnan(px) and options.nulls == "drop":
            yield None
            continue
        previous = latest.get(sym)
        value = previous if math.isnan(px) and options.nulls == "fill" else px
        if not math.isnan(value):
            latest[sym] = value
        if options.px == "change" and previous is None:
            yield None
            continue
        angle = 2 * math.pi * minute / 1440
        floats = [scaled(value - previous if options.px == "change" else value, "px", options)]
        floats += one_hot(side, SIDES) if options.side == "onehot" else []
        floats += [math.sin(angle), math.cos(angle), *one_hot(venue, VENUES)]
        floats += [scaled(size, "size", options)]
        history[sym].append((floats, SIDES.index(side) if side in SIDES else None))
        length = options.window or 1
        yield history[sym][-length:] if len(history[sym]) >= length else None


class Network(nn.Module):
    """Its parameters have the order of those of `tree`."""

    def __init__(self, options):
        super().__init__()
        steps, outputs = options.window or 1, len(CLASSES) if options.classifies else 1
        self.embeds = options.side == "index"
        width = steps * (9 if self.embeds else 10)
        self.embedding = nn.Embedding(len(SIDES), 2) if self.embeds else None
        self.last = nn.Linear(width, outputs)
        with torch.no_grad():
            self.last.weight /= 1 if options.scaler else 100
        last = f"enlist(`linear;{width};{outputs})"
        codes = "(`sequential;enlist(`embed;3;2);`flatten)"
        first = f"(`seqjoin;(`sequential;enlist`flatten);{codes};enlist(`cat;1))"
        self.tree = f"(`sequential;{first if self.embeds else '`flatten'};{last})"

    def forward(self, window):
        floats, codes = zip(*window, strict=True)
        parts = [torch.tensor(floats).flatten()]
        if self.embeds:
            if None in codes:
                return None
            parts.append(self.embedding(torch.tensor(codes)).flatten())
        return self.last(torch.cat(parts))


def bind_options(options):
    encode = {"time": "timeofday", "side": options.side}
    if options.px == "change":
        encode["px"] = "change"
    given = {
        "x": ["px", "side", "time", "venue", "size"],
        "y": "move",
        "by": "sym",
        "time": "time",
        "window": options.window,
        "nulls": options.nulls,
        "encode": encode,
        "categories": {"venue": VENUES, "side": SIDES},
    }
    if options.scaler == "list":
        given |= {"mean": list(MEANS.values()), "deviation": list(DEVIATIONS.values())}
    if options.scaler == "dictionary":
        target = {} if options.classifies else {"move": 4.0}
        given |= {"mean": target | MEANS, "deviation": DEVIATIONS | target}
    return given | ({"classes": CLASSES} if options.classifies else {})


class Bind(harness.Case):
    def setUp(self):
        super().setUp()
        torch.manual_seed(1)

    def define(self, tree, twin):
        """Makes `net` in q, with the twin's weights."""
        self.script.do(f"net:.kiln.module {tree}")
        weights = q([weight.data for weight in twin.parameters()])
        self.script.do(f"{{.kiln.parm(net;x;y)}}'[.kiln.parmnames net;{weights}]")

    def check_options(self, options):
        columns, twin = ticks(options.nulls != "error"), Network(options)
        self.define(twin.tree, twin)
        self.script.let(t=table_in_q(columns))
        self.script.do(f"m:.kiln.bind[net;{q(bind_options(options))}]")
        outputs = [window and twin(window) for window in encoded_windows(columns, options)]
        self.assertGreater(sum(output is not None for output in outputs), ROWS // 4)
        null = torch.full((twin.last.out_features,), math.nan)
        values = torch.stack([null if output is None else output for output in outputs])
        if options.classifies:
            expected = ["" if row.isnan().any() else CLASSES[row.argmax()] for row in values]
            self.script.close(
                f'"e"$.kiln.probabilities[m;t]{q(CLASSES)} / {options}', values.softmax(1).T
            )
        else:
            expected = values[:, 0] * 4 + 4 if options.scaler == "dictionary" else values[:, 0]
        for prediction in (
            ".kiln.predict[m;t]",
            ".kiln.predict[.kiln.load .kiln.save[`:bound;m];t]",
            ".kiln.score[.kiln.compile[m;::];t]",
            ".kiln.score[.kiln.compile[m;::]]each t",
        ):
            cast = "" if options.classifies else '"e"$'
            self.script.close(f"{cast}{prediction} / {options}", expected)

    def test_every_combination_of_options(self):
        for choices in itertools.product(
            (None, 3),
            ("error", "drop", "mean", "fill"),
            (None, "dictionary", "list"),
            ("onehot", "index"),
            ("level", "change"),
            (False, True),
        ):
            options = Options(*choices)
            if options.scaler or options.nulls != "mean":
                self.check_options(options)
        self.check()

    def test_each_index_column_counts_from_zero(self):
        """The network is given what an OrdinalEncoder gives, and a null names the spare code."""
        self.script.do("net:.kiln.module enlist(`callback;{[m;x] .kiln.mul(x;1e)})")
        self.script.do("categories:`side`venue`day!(`S``B;30 10 200;2024.01.03 2024.01.02)")
        self.script.do("t:([]side:`B`S`new`;venue:10 200 30 30h;day:2024.01.02+0 1 1 0)")
        self.script.do("names:key categories")
        self.script.do("o:`x`encode`categories!(names;names!3#`index;categories)")
        self.script.match(
            ".kiln.predict[.kiln.bind[net;o];t]",
            torch.tensor([[2, 1, 1], [0, 2, 0], [1, 0, 0], [1, 0, 1]]).double(),
        )
        self.check()

    def test_vectors_times_and_several_targets(self):
        twin = nn.Linear(2 + 7 + 2 + 1, 3)
        self.define("enlist(`linear;12;3)", twin)
        book = torch.randn(2, 2)
        self.script.do(
            f"t:([day:2024.01.01 2024.01.07]book:{q(book)};clock:06:00 12:00;wait:1 3*0D00:00:01;"
            "bid:0 0e;path:(0 0f;0 0f))"
        )
        self.script.do(
            "o:`x`y`encode`mean`deviation`schema!(`book`day`clock`wait;`bid`path;"
            "`day`clock!`dayofweek`timeofday;`book`path!(1 2f;10 20f);`book`wait!(2 4f;1e9);t)"
        )
        scaled_book = (book - torch.tensor([1, 2])) / torch.tensor([2, 4])
        days = F.one_hot(torch.tensor([0, 6]), 7)
        outputs = twin(torch.cat([scaled_book, days, torch.tensor([[1, 0, 1], [0, -1, 3]])], 1))
        self.script.do("p:.kiln.predict[.kiln.bind[net;o];t]")
        self.script.close("p`bid", outputs[:, 0])
        self.script.close('"e"$p`path', outputs[:, 1:] + torch.tensor([10, 20]))
        self.check()

    def test_every_sort_of_class_output(self):
        x = torch.randn(8, 2) * 3
        self.script.do(f"t:flip`a`b!{q(x.T)}")
        for last, named in (("identity", "logits"), ("sigmoid", "probabilities")):
            twin = nn.Linear(2, 1)
            self.define(f"(`sequential;enlist(`linear;2;1);`{last})", twin)
            chance = twin(x)[:, 0].sigmoid()
            self.script.do(f"m:.kiln.bind[net;`x`output!(`a`b;`{named})]")
            self.script.close('"e"$.kiln.probabilities[m;t]', chance)
            self.script.match(".kiln.predict[m;t]", chance > 0.5)
            self.script.do(f"m:.kiln.bind[net;`x`output`classes!(`a`b;`{named};`sell`buy)]")
            self.script.close('"e"$.kiln.probabilities[m;t]`sell`buy', [1 - chance, chance])
        for last, named in (("logsoftmax", "logits"), ("softmax", "probabilities")):
            twin = nn.Linear(2, 3)
            self.define(f"(`sequential;enlist(`linear;2;3);enlist(`{last};1))", twin)
            self.script.do(f"m:.kiln.bind[net;`x`output!(`a`b;`{named})]")
            self.script.close('"e"$value flip .kiln.probabilities[m;t]', twin(x).softmax(1).T)
            self.script.match(".kiln.predict[m;t]", twin(x).argmax(1))
        twin = nn.Linear(2, 5)
        self.define("enlist(`linear;2;5)", twin)
        self.script.do("m:.kiln.bind[net;`x`y`classes!(`a`b;`u`v;`v`u!(5 -1 3;10b))]")
        self.script.match(
            ".kiln.predict[m;t]`u`v",
            [twin(x)[:, :2].argmax(1) == 0, torch.tensor([5, -1, 3])[twin(x)[:, 2:].argmax(1)]],
        )
        self.check()

    def test_several_results(self):
        x = torch.randn(4, 2)
        first, second = nn.Linear(2, 1), nn.Linear(2, 1)
        self.define("(`fork;enlist(`linear;2;1);enlist(`linear;2;1))", nn.Sequential(first, second))
        self.script.do(f"t:flip`a`b!{q(x.T)}")
        self.script.close('"e"$.kiln.predict[.kiln.bind[net;`x`y!(`a`b;`u)];t]', first(x)[:, 0])
        self.script.close(
            '"e"$.kiln.predict[.kiln.bind[net;`x`y`results!(`a`b;`u`v;1 0)];t]`u`v',
            [second(x)[:, 0], first(x)[:, 0]],
        )
        self.script.fails(".kiln.bind[net;`x`y!(`a`b;`u`v)]", "*need 2 outputs*option results")
        self.script.fails(".kiln.bind[net;`x`results!(`a`b;2)]", "*gives 2 results*")
        self.check()

    def test_unsorted_classes_need_the_second_format(self):
        """A reader of the first would search them as if they were sorted."""
        for classes, version in (("`a`b", b'"1"'), ("`b`a", b'"2"')):
            model = f".kiln.bind[.kiln.module enlist(`linear;1;2);`x`classes!(`px;{classes})]"
            self.run_q(f".kiln.save[`:bound;{model}];")
            self.assertIn(b'"kiln.version":' + version, (self.folder / "bound").read_bytes())

    def test_a_fit_resumes_from_its_checkpoint(self):
        options = Options(3, "error", "list", "onehot", "level", True)
        self.script.do(f"net:.kiln.module {Network(options).tree}; o:{q(bind_options(options))}")
        self.script.let(t=table_in_q(ticks(False) | {"move": CLASSES * (ROWS // 3)}))
        self.script.do("run:{m:.kiln.bind[net;o]; .kiln.fit[m;t;x]; .kiln.probabilities[m;t]}")
        self.script.do("steps:`epochs`shuffle`quiet!(4;0b;1b)")
        self.script.do("resuming:steps,`checkpoint`resume!(`:half;1b)")
        self.script.match("run[steps]~run resuming,enlist[`epochs]!enlist 2", False)
        self.script.match("run[steps]~run resuming", True)
        self.check()

    def test_a_later_fit_takes_the_step_that_pytorch_takes(self):
        for side, classifies in itertools.product(("onehot", "index"), (False, True)):
            options = Options(None, "error", "dictionary", side, "level", classifies)
            columns, twin = ticks(False), Network(options)
            columns["side"] = [name if name in SIDES else "X" for name in columns["side"]]
            self.define(twin.tree, twin)
            truth = torch.arange(ROWS) % 3
            moves = [CLASSES[i] for i in truth] if classifies else truth.double()
            self.script.let(t=table_in_q(columns | {"move": moves}))
            self.script.do(f"before:.kiln.state net; o:{q(bind_options(options))}")
            self.script.do("m:.kiln.load .kiln.save[`:bound;.kiln.bind[net;o]]")
            self.script.do(f"steps:`epochs`batchsize`quiet!(2;{ROWS};1b)")
            self.script.do("h:.kiln.fit[m;t;steps,`x`y`by`encode#o]")

            optimizer, losses = torch.optim.Adam(twin.parameters()), []
            for _ in range(2):
                optimizer.zero_grad()
                outputs = torch.stack([twin(each) for each in encoded_windows(columns, options)])
                loss = (
                    F.cross_entropy(outputs, truth)
                    if classifies
                    else F.mse_loss(outputs[:, 0], (truth - 4) / 4)
                )
                loss.backward()
                optimizer.step()
                losses.append(loss)
            self.script.close('"e"$h`loss', torch.stack(losses))
            self.script.close(
                "{.kiln.tensor .kiln.parm(m;x)}each .kiln.parmnames m", list(twin.parameters())
            )
            self.script.match(".kiln.fit[.kiln.bind[net;o];t;steps]; before~.kiln.state net", True)
        self.check()


if __name__ == "__main__":
    harness.main()
