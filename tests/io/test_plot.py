"""plot: where the marks fall follows from the data by arithmetic."""

from xml.etree import ElementTree

import harness

ROWS = 17


class Plot(harness.Case):
    def chart(self, argument):
        """The labels of the rows, the rows, the scale under them and the legend."""
        lines = self.run_q(f".kiln.plot {argument}").splitlines()
        self.assertLess(max(map(len, lines)), 80)
        self.assertTrue(all(line.isascii() and line.isprintable() for line in lines))
        self.assertRegex(lines[ROWS], r"^ +\+-+$")
        self.width = lines[ROWS].count("-")
        labels, rows = zip(*(line.split("|") for line in lines[:ROWS]), strict=True)
        numbers = [float(label) for label in labels if label.strip()]
        return numbers, rows, lines[ROWS + 1].split(), " ".join(lines[ROWS + 2 :])

    def marks(self, rows, sign):
        """(column, row from the bottom), from left to right."""
        cells = ((x, ROWS - 1 - y, c) for y, row in enumerate(rows) for x, c in enumerate(row))
        return sorted((x, y) for x, y, c in cells if c == sign)

    def test_both_losses_by_default(self):
        labels, rows, scale, legend = self.chart(
            "([]epoch:1 2 5;loss:16 4 0f;valloss:12 8 6e;lr:9)"
        )
        last = self.width - 1
        self.assertEqual(labels, [16, 12, 8, 4, 0])
        self.assertEqual(self.marks(rows, "*"), [(0, 16), (int(last / 4 + 0.5), 4), (last, 0)])
        self.assertEqual([y for _, y in self.marks(rows, "o")], [12, 8, 6])
        self.assertEqual(scale, ["1", "epoch", "5"])
        self.assertEqual(legend, "* loss   o valloss")

    def test_chosen_columns_of_a_keyed_table(self):
        _, rows, _, legend = self.chart("(([epoch:1 2]loss:9 9;mae:0 1;rmse:0 2i);`mae`rmse)")
        self.assertEqual(legend, "* mae   o rmse   # overlap")
        self.assertEqual(self.marks(rows, "#"), [(0, 0)])
        self.assertEqual(self.marks(rows, "*"), [(self.width - 1, 8)])

    def test_one_row_and_a_constant(self):
        labels, rows, scale, _ = self.chart("([]epoch:enlist 3;loss:enlist .5)")
        self.assertEqual((labels, scale), ([0.5], ["epoch", "3"]))
        self.assertEqual(self.marks(rows, "*"), [(self.width // 2, 8)])
        labels, rows, _, _ = self.chart("([]epoch:1 2 3;loss:0f)")
        self.assertEqual((labels, [y for _, y in self.marks(rows, "*")]), ([0], [8, 8, 8]))

    def test_nulls_and_infinities_leave_gaps(self):
        labels, rows, _, legend = self.chart("([]epoch:1 2 3 4 5 0N;loss:1 0n 0w -0w 5 9)")
        self.assertEqual(labels, [5, 4, 3, 2, 1])
        self.assertEqual(self.marks(rows, "*"), [(0, 0), (self.width - 1, 16)])
        self.assertEqual((self.marks(rows, "."), legend), ([], "* loss (4 not finite)"))

    def test_nothing_to_plot(self):
        printed = self.run_q(".kiln.plot([]epoch:();loss:())", ".kiln.plot([]epoch:1 2;loss:0n)")
        self.assertEqual(printed, "nothing to plot: no rows\nnothing to plot: no finite values\n")

    def test_a_spike_shows_among_many_epochs(self):
        _, rows, scale, _ = self.chart("([]epoch:1+til 100000;loss:1*77777=til 100000)")
        self.assertEqual(scale, ["1", "epoch", "100000"])
        self.assertEqual([y for _, y in self.marks(rows, "*")].count(16), 1)

    def test_huge_and_narrow_ranges(self):
        self.assertEqual(self.chart("([]epoch:1 2;loss:-1e308 1e308)")[0][1:4], [5e307, 0, -5e307])
        labels = self.chart("([]epoch:1 2;loss:1000.001 1000.005)")[0]
        self.assertEqual(labels, [1000.005, 1000.004, 1000.003, 1000.002, 1000.001])

    def test_a_name_stays_text(self):
        name = r'(`$"a\033[2J\nb")'
        self.assertEqual(self.chart(f"(flip(`epoch,{name})!(1 2;3 4);{name})")[3], "* a?[2J?b")

    def test_errors(self):
        self.script.lines += [
            "h:([]epoch:1 2;loss:1 2;s:`a`b)",
            '.check.fails[".kiln.plot 1 2";"plot: history must be a table, got *"]',
            '.check.fails[".kiln.plot(h;`los)";"plot: *column*los*loss*"]',
            '.check.fails[".kiln.plot(h;`s)";"plot: the column s must be numbers, got *"]',
            '.check.fails[".kiln.plot(h;9#`loss)";"plot: columns must be 1 to 8 symbols, got *"]',
            '.check.fails[".kiln.plot([]loss:1 2)";"plot: *column*epoch*"]',
        ]
        self.check()

    def test_importances_and_folds_as_text(self):
        table = "([]column:`a`b`c;importance:3 1 -1f;deviation:0f)"
        bars = [line.split("|")[1] for line in self.run_q(f".kiln.plot {table}").splitlines()[:3]]
        quarter = len(bars[0]) / 4
        for bar, (start, length) in zip(bars, ((1, 3), (1, 1), (0, 1)), strict=True):
            self.assertAlmostEqual(bar.index("="), start * quarter, delta=1)
            self.assertAlmostEqual(bar.count("="), length * quarter, delta=1)
        folds = ".kiln.folds[([]time:2024.01.01+til 400);`time`train`test!(`time;100D;100D)]"
        *lines, legend = self.run_q(f".kiln.plot {folds}").splitlines()
        self.assertEqual((len(lines), legend), (3, "= train   # test"))
        for fold, line in enumerate(lines):
            bar = line.split("|")[1]
            self.assertAlmostEqual(bar.index("="), fold * len(bar) / 4, delta=1)
            self.assertAlmostEqual(bar.index("#"), (fold + 1) * len(bar) / 4, delta=1)

    def svg(self, arguments):
        """The elements of the file, by their tags."""
        self.assertEqual(self.run_q(f".kiln.plot({arguments};`:chart.svg)"), "")
        elements = {}
        for element in ElementTree.parse(self.folder / "chart.svg").getroot():
            elements.setdefault(element.tag.split("}")[1], []).append(element)
        return elements

    def test_svg_of_a_history(self):
        elements = self.svg("([]epoch:1 2 3 5;loss:4 0n 2 0f;mae:1f);`loss")
        (line,) = (path for path in elements["path"] if path.get("fill") == "none")
        self.assertEqual(line.get("d"), "M130.0 40.0h0M385.0 200.0h0L640.0 360.0")

    def test_names_in_svg_stay_text(self):
        names = r"""`$("</text><script>&'";"caf\303\251";"caf\351\033")"""
        elements = self.svg(f"([]column:{names};importance:2 1 0n)")
        self.assertEqual(set(elements), {"rect", "path", "text"})
        texts = {element.text for element in elements["text"]}
        self.assertLessEqual({"</text><script>&'", "caf\u00e9", "caf??"}, texts)
        self.assertEqual([box.get("width") for box in elements["rect"][1:3]], ["510.0", "255.0"])
        self.script.fails(".kiln.plot(([]epoch:1 2;loss:1f);`:model.safetensors)", "*end in .svg*")
        self.check()


harness.main()
