"""A short table takes memory for the rows that it has, however wide they are."""

import harness


class WideRows(harness.Case):
    def test_two_rows_of_two_million_numbers(self):
        """A row of doubles is 16 MB, so a block of even 136 rows would not fit."""
        output = self.run_q(
            harness.load("helpers/tables/models.q"),
            "t:([]v:0 2000000_4000000?1e;y:0 1f)",
            "m:fitted[zeroed[2000000;1;`mse;.01];t;option[`epochs;0]]",
            "-1 string .kiln.predict[m;t];",
            memory_cap=1500 << 20,
        )
        # Weights of zero predict the targets' mean.
        self.assertEqual(output.split(), ["0.5", "0.5"])


if __name__ == "__main__":
    harness.main()
