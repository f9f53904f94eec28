"""ONNX Runtime, given an exported model and a table's columns, gives what `predict` gives."""

import json

import harness
import numpy

harness.needs("libprotobuf")
runtime = harness.peer("onnxruntime")
onnx = harness.peer("onnx")

MODELS = harness.load("helpers/tables/models.q")
SET_UP = harness.load("io/onnx_export/table.q")
FIRST = "enlist[`batchfirst]!enlist 1b"
DENSE = "(`flatten;(`linear;0N;8);`gelu;(`linear;8;{}))"
TYPES = {"string": object, "float": "f4", "double": "f8", "int64": "i8"}


class Export(harness.Case):
    def exported(self, layers, options, loss="`mse", data="later", model=None):
        """Compares every prediction, and gives ONNX Runtime's outputs and Kiln's further lines."""
        lines = self.run_q(
            MODELS,
            SET_UP,
            f"m:{model or f'modelOf[{layers};{loss};`adam,.01]'}",
            f"fit[m;t;(`x`y!(`px`size`sym`book;`y)),{options}];" if options else "",
            f"report[m;{data};{'enlist`output' if 'outputs' in str(options) else 'targetsOf m'}]",
        )
        table, expected, probabilities = map(json.loads, lines.splitlines())
        onnx.checker.check_model(self.folder / "model.onnx", full_check=True)
        session = runtime.InferenceSession(self.folder / "model.onnx")
        feeds, first = {}, 0
        for given in session.get_inputs():
            column = numpy.array(table[given.name], TYPES[given.type[len("tensor(") : -1]])
            if len(given.shape) > column.ndim:
                first = given.shape[1] - 1
                column = numpy.stack([column[i - first : i + 1] for i in range(first, len(column))])
            feeds[given.name] = column
        names = [result.name for result in session.get_outputs()]
        outputs = dict(zip(names, session.run(None, feeds), strict=True))
        for name, values in expected.items():
            got = outputs.get(name, outputs.get(f"{name}_prediction"))
            if got.dtype == object:
                self.assertEqual(list(got), values[first:])
            else:
                right = numpy.array(values[first:], got.dtype)
                spread = numpy.nanstd(right.astype(float))
                numpy.testing.assert_allclose(got - right[0], right - right[0], 0, 1e-4 * spread)
            if probabilities and len(expected) == 1:
                shares = outputs[f"{name}_probabilities"]
                numpy.testing.assert_allclose(shares, probabilities[first:], atol=1e-5)
        return outputs

    def test_each_encoding(self):
        encode = (
            "`px`size`time`day`stamp`venue`tier!"
            "(`change`standard;`raw;`timeofday`dayofweek`standard;`dayofweek;`timeofday;`onehot;`onehot)"
        )
        features = "`px`size`time`day`stamp`venue`tier`sym`lot`flag`book"
        for window in ("none", "option[`window;3]"):
            self.exported(DENSE.format(1), f"{window},`x`encode!({features};{encode})")

    def test_curved_and_grouped_encodings(self):
        encode = (
            "`px`size`book`lot`tier`time!(`log`logreturn`withingroup`robust;"
            "`quantile`isnull`withingroup;`robust`quantile`log;`robust;`quantile;`robust)"
        )
        options = f"`x`encode`scaleby`nulls!(`px`size`book`lot`tier`time;{encode};`sym;`drop)"
        self.exported(DENSE.format(1), f"option[`window;2],{options}", data="t")
        holes = "update px:0n -1f,size:0Ni from later where i in 5 50"
        for nulls in ("drop", "mean"):
            changed = f"({options}),option[`nulls;`{nulls}]".replace("`logreturn", "")
            self.exported(DENSE.format(1), changed, data=holes)

    def test_distributions_and_free_outputs(self):
        self.exported(DENSE.format(12), "`y`quantiles`members!(`y`book;.1 .5 .9;2)")
        self.exported(DENSE.format(4), "option[`y;`y`due]", "`gaussian")
        self.exported(DENSE.format(1), "option[`encode;enlist[`y]!enlist`log]")
        self.exported(DENSE.format(2), "`outputs`loss!(2;{.kiln.mse(.kiln.Sum(x;1;1b);y)})")

    def test_what_learn_makes(self):
        for options in ("`y`validate!(`y;0)", "`y`validate`window!(`kind;0;3)", "option[`y;`up]"):
            chosen = f"(`x`epochs`quiet!(`px`size`sym`time;1;1b)),{options}"
            self.exported("", None, model=f".kiln.learn[t;{chosen}]")

    def test_indices(self):
        branches = "`sequential`identity;.kiln.seq(`sequential;(`embed;0N;3);`flatten)"
        join = f"(`seqjoin;{branches};enlist(`cat;1))"
        net = f"net:.kiln.module(`sequential;{join};enlist(`linear;0N;1))"
        model = f".kiln.model(net;.kiln.loss`mse;.kiln.opt(`adam;{net}))"
        self.exported("", "`x`encode!(`px`sym`venue;`sym`venue!`index`index)", model=model)

    def test_nulls(self):
        holes = "update px:0n,size:0Ni from later where i in 5 50"
        outputs = self.exported(DENSE.format(1), "option[`nulls;`drop]", data=holes)
        self.assertEqual(list(numpy.isnan(outputs["y"]).nonzero()[0]), [5, 50])
        self.exported(DENSE.format(3), "`nulls`y!`drop`kind", "`ce", holes)
        self.exported(DENSE.format(1), "`nulls`window!(`mean;2)", data=holes)

    def test_targets(self):
        self.exported(DENSE.format(3), "option[`y;`kind]", "`ce")
        self.exported(DENSE.format(6), "option[`y;`kind`venue]", "`ce")
        self.exported(DENSE.format(1), "option[`y;`up]", "`bcelogits")
        self.exported(DENSE.format(1), "option[`y;`size]", "`poissonloss")
        self.exported(DENSE.format(5), "option[`y;`y`due`book]")

    def test_networks(self):
        turn = "(`transpose;1;2)"
        both = "`batchfirst`bi`layers!(1b;1b;2)"
        for layers in (
            f"(`lstm;0N;5;{both});(`laststep;1;1b)",
            f"(`gru;0N;5;{FIRST});(`rnn;5;4;`batchfirst`fn!(1b;`relu));`flatten",
            f"{turn};(`conv1d;0N;6;3;`pad`groups!1 3);(`batchnorm1d;6);`elu;"
            "(`maxpool1d;2;2;1);`flatten",
            f"(`linear;0N;8);(`encoderlayer;8;2;9;{FIRST});(`rmsnorm;8);{turn};(`avgpool1d;3);`flatten",
            "(`piecewise;0N;3);`flatten;(`memberscale;2;0N);`reludrop;(`memberlinear;2;0N;3);`mean",
            "`flatten;(`linear;0N;6);`mish;`softplus;`leakyrelu;`selu;`tanhshrink;`logsigmoid;`glu",
        ):
            self.exported(f"({layers};(`linear;0N;1))", "option[`window;6]")

    def test_kiln_reads_what_it_exported(self):
        self.script.lines.append(MODELS)
        self.script.do("m:fitted[regression`sgd,.1;ticks;features]")
        outputs = ".kiln.evaluate(.kiln.load`:m.onnx;ticks`a;ticks`b)"
        self.script.match(
            f".kiln.exportonnx[`:m.onnx;m]; 1e-5>max abs .kiln.predict[m;ticks]-{outputs}", True
        )
        self.check()

    def test_what_cannot_be_expressed_is_refused_by_name(self):
        self.script.lines += [MODELS, SET_UP]
        resampled = "(`interpolate;`resample;`size`mode!(4;`linear))"
        for layers, options, reason in (
            ("`flatten", "option[`nulls;`fill]", "nulls of `fill looks back*"),
            (f"{resampled};`flatten", "option[`window;2]", "*interpolate at `resample"),
        ):
            model = f"modelOf[({layers};(`linear;0N;1));`mse;`sgd,.01]"
            self.script.do(f"m:fitted[{model};t;(`x`y!(`px`size;`y)),{options}]")
            self.script.fails(".kiln.exportonnx[`:model.onnx;m]", f"exportonnx: {reason}")
        self.script.fails(".kiln.exportonnx[`:model.onnx;regression`sgd,.1]", "*fit or bind first")
        self.check()
        self.assertFalse((self.folder / "model.onnx").exists())


if __name__ == "__main__":
    harness.main()
