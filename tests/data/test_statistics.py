"""Metrics, encodings and folds, against SciPy and scikit-learn."""

import harness
import numpy
import torch

stats = harness.peer("scipy.stats")
metrics = harness.peer("sklearn.metrics")
preprocessing = harness.peer("sklearn.preprocessing")
selection = harness.peer("sklearn.model_selection")

MODELS = harness.load("helpers/tables/models.q")
ROWS = 240


class Statistics(harness.Case):
    def setUp(self):
        super().setUp()
        random = numpy.random.default_rng(0)
        self.x = random.normal(size=ROWS).round(1)  # with ties
        self.y = (self.x + random.normal(size=ROWS)).round(1)
        self.size = numpy.exp(random.normal(size=ROWS) * 2)
        self.group = random.integers(4, size=ROWS)
        self.w = random.integers(1, 4, size=ROWS)
        self.script.lines.append(MODELS)
        self.script.do(".kiln.dtype`double")
        columns = {name: getattr(self, name) for name in ("x", "y", "size", "group", "w")}
        self.script.let(t={name: torch.tensor(column) for name, column in columns.items()})
        self.script.do("t:`x`y`size`grp`w xcol flip t")
        self.script.lines.append(harness.load("data/statistics/times.q"))

    def figures(self, factors, loss, options, expected):
        """The metrics of the training rows, of the validation rows, and of `walk`'s test rows."""
        names = "".join(f"`{name}" for name in expected)
        measures = f"(enlist[`metrics]!enlist {names}),{options}"
        fixed = "`x`encode`epochs`batchsize!(`x;enlist[`x]!enlist`raw;1;50)"
        self.script.do(f"o:({fixed}),{measures}; m:times[{factors};{loss}]")
        self.script.do("h:first fit[m;t;o,enlist[`validate]!enlist t]")
        folds = f"(`train`test`quiet!({ROWS};{ROWS};1b)),(`metrics`icby inter key o)#o"
        self.script.do(f"r:first .kiln.walk[{{m}};t,t;{folds}]`folds")
        for name, value in expected.items():
            self.script.close(
                f"h[`{name}`val{name}],r`{name}", torch.tensor(3 * [value], dtype=float)
            )

    def encoded(self, method, expected, column="size", options="none"):
        chosen = f"`x`y`epochs`encode!(`{column};`y;0;enlist[`{column}]!enlist`{method})"
        self.script.do(f"m:fitted[regression`sgd,0f;t;({chosen}),{options}]")
        self.script.close(
            "raze .kiln.tensor .kiln.encode[m;t]`inputs", torch.tensor(expected.ravel())
        )

    def test_correlations(self):
        def both(rows):
            x, y = self.x[rows], self.y[rows]
            return stats.pearsonr(x, y)[0], stats.spearmanr(x, y)[0]

        pooled = both(slice(None))
        by_group = numpy.mean([both(self.group == each) for each in range(4)], 0)
        weighted = stats.pearsonr(self.x.repeat(self.w), self.y.repeat(self.w))[0]
        for options, values in (("`y`nulls!`y`error", pooled), ("`y`icby!`y`grp", by_group)):
            self.figures(
                "enlist 1f", "`mse", options, dict(zip(("ic", "rankic"), values, strict=True))
            )
        self.figures("enlist 1f", "`mse", "`y`weight!`y`w", {"ic": weighted})
        self.check()

    def test_metrics_of_classes(self):
        self.script.do("t:update up:y>0 from t")
        up, chance = self.y > 0, 1 / (1 + numpy.exp(-self.x))
        expected = {
            "logloss": metrics.log_loss(up, chance, sample_weight=self.w),
            "auc": metrics.roc_auc_score(up, chance, sample_weight=self.w),
            "accuracy": 100 * metrics.accuracy_score(up, chance > 0.5, sample_weight=self.w),
        }
        self.figures("enlist 1f", "`bcelogits", "`y`weight!`up`w", expected)
        shares = torch.tensor(numpy.outer(self.x, [0, 1, 2, -1])).softmax(1)
        expected = {"logloss": metrics.log_loss(self.group, shares)}
        self.figures("0 1 2 -1f", "`ce", "`y`nulls!`grp`error", expected)
        self.check()

    def test_encodings(self):
        size = self.size[:, None]
        self.encoded("log", stats.zscore(numpy.log(self.size)))
        self.encoded("logreturn", stats.zscore(numpy.diff(numpy.log(self.size))))
        scaled = preprocessing.RobustScaler().fit_transform(size)
        self.encoded("robust", scaled / numpy.sqrt(1 + (scaled / 3) ** 2))
        self.encoded(
            "quantile", preprocessing.QuantileTransformer(n_quantiles=101).fit_transform(size)
        )
        # A value that several percentiles have takes the middle of them.
        self.script.do("t:update spiked:size*size>1 from t")
        spiked = self.size * (self.size > 1)
        knots = numpy.percentile(spiked, range(101))
        ranks = numpy.interp(spiked, knots, range(101))
        self.encoded(
            "quantile", numpy.where(spiked, ranks, (sum(knots == 0) - 1) / 2) / 100, "spiked"
        )
        within = numpy.empty(ROWS)
        for each in range(4):
            within[self.group == each] = stats.zscore(self.size[self.group == each])
        self.encoded("withingroup", within, options="option[`by;`grp]")
        self.script.do("t:update size:0n from t where x>1; t:update size:0w from t where x< -1")
        self.encoded("isnull", (abs(self.x) > 1).astype(float))
        self.check()

    def test_folds(self):
        for options, splitter in (
            ("enlist[`folds]!enlist 5", selection.TimeSeriesSplit(5)),
            ("`folds`gap!3 7", selection.TimeSeriesSplit(3, gap=7)),
            ("`train`test!(60;30)", selection.TimeSeriesSplit(6, max_train_size=60, test_size=30)),
            ("enlist[`kfold]!enlist 7", selection.KFold(7)),
        ):
            expected = [list(map(torch.tensor, fold)) for fold in splitter.split(self.x)]
            self.script.match(f"flip .kiln.folds[t;{options}]`train`test", expected)
        self.check()


if __name__ == "__main__":
    harness.main()
