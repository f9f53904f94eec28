"""Memory does not grow with the number of calls, whether they succeed or fail."""

import harness

# A third of what 100,000 calls would take if each leaked malloc's smallest block, of 32 bytes.
ALLOWANCE = 2**20
MEASURE = [
    harness.load("helpers/resident.q"),
    harness.load("api/flat_memory/measure.q"),
    r"\d .kiln",
]
NETWORK = "net:module seq(`sequential;(`linear;2;4);`relu;(`linear;4;1));"
BATCH = 'x:4 2#"e"$til 8; y:4 1#0 1 0 1e;'
STREAM = harness.load("api/flat_memory/stream.q")


class FlatMemory(harness.Case):
    def growth(self, rounds, work, *setup):
        """The growth in resident bytes, q objects and handles, over `rounds` after a warm-up."""
        if harness.SANITIZER:
            rounds //= 1000  # enough for its own check of leaks
        last = f'-1" "sv string growth[{rounds};{{[] {work}}}];'
        return [int(word) for word in self.run_q(*MEASURE, *setup, last).split()]

    def check_flat(self, rounds, work, *setup):
        resident, objects, handles = self.growth(rounds, work, *setup)
        self.assertEqual((objects, handles), (0, 0))
        with self.subTest("resident memory"):
            if harness.SANITIZER:
                self.skipTest("a sanitizer holds on to freed memory")
            self.assertLess(resident, ALLOWANCE)

    def check_failing(self, call, pattern, *setup):
        work = f"""if[not @[{{{call};"no error"}};::;::]like"{pattern}";'"another error"]"""
        self.check_flat(100_000, work, *setup)

    @harness.measures_memory
    def test_a_leak_of_32_bytes_would_show(self):
        resident, _, _ = self.growth(100_000, "kept,:1 2 3 4", "kept:0#0")
        self.assertGreater(resident, 2 * ALLOWANCE)

    def test_scoring_arrays(self):
        self.check_flat(1_000_000, "score[plan;1 2e]", NETWORK, "plan:compile[net;`size,2];")

    def test_scoring_rows_in_groups(self):
        self.check_flat(250_000, "score[plan]each rows", STREAM)

    def test_ten_million_ticks_and_a_thousand_swaps(self):
        """New symbols keep coming, and each swap is of a plan that has just been loaded."""
        setup = [
            STREAM,
            harness.load("api/flat_memory/swaps.q"),
        ]
        work = "score[plan]each batches; swap[plan;.kiln.load`:plan]; prepare(plan;0D00:00:00.0001)"
        self.check_flat(1000, work, *setup)

    def test_adapting(self):
        self.check_flat(20_000, "adapt[m;4#trade]", STREAM)

    def test_training_by_run(self):
        self.check_flat(100_000, "run(m;x;y)", NETWORK, BATCH, "m:newModel net;")

    def test_training_by_hand(self):
        work = "zerograd o; backward loss(l;forward(net;x);y); step o"
        self.check_flat(100_000, work, NETWORK, BATCH, "o:opt(`sgd;net;.001;.9); l:loss`mse;")

    def test_usage_errors(self):
        self.check_failing("module seq(`sequential;(`linear;2;3);(`linear;`in`oot!3 4))", "*oot*")

    def test_errors_from_aten(self):
        self.check_failing("mm(2 3#1e;2 3#1e)", "*cannot be multiplied*")

    def test_errors_from_a_callback(self):
        raising = """m:module enlist(`callback;"{[m;x] .kiln.add(x;1); '`oops}");"""
        self.check_failing("evaluate(m;1e)", "*oops", raising)

    def test_bad_files(self):
        header = b'{"w":{"dtype":"F32","shape":[4],"data_offsets":[0,16]}}'
        (self.folder / "short").write_bytes(len(header).to_bytes(8, "little") + header + bytes(8))
        self.check_failing(".kiln.load`:short", "*short*")


harness.main()
