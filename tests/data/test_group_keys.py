"""Keys of small integers, symbols and dates, in any order, group within a cap on memory."""

import itertools

import harness

MODELS = harness.load("helpers/tables/models.q")
MEMORY_CAP = 1500 << 20
TABLE = harness.load("data/group_keys/table.q")


class GroupKeys(harness.Case):
    def test_every_order_of_the_keys(self):
        lines = [MODELS, TABLE]
        orders = [*itertools.permutations(["sym", "date", "side"]), ("id", "side", "date")]
        for keys in orders:
            options = f"`x`y`by`window`epochs!(`a;`y;`{'`'.join(keys)};2;0)"
            lines.append(f"m:fitted[regression`sgd,.01;t;{options}]")
            scores = "(.kiln.predict[m;t];.kiln.score[.kiln.compile[m;::];t])"
            lines.append(f"-1 string sum each not null {scores};")
        output = self.run_q(*lines, memory_cap=MEMORY_CAP)
        self.assertEqual(output.split(), ["120000"] * 2 * len(orders))


if __name__ == "__main__":
    harness.main()
