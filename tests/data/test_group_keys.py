"""Keys of small integers, symbols and dates, in any order, group within a cap on memory."""

import itertools
import resource
import subprocess

import harness

MODELS = harness.load("helpers/tables/models.q")
MEMORY_CAP = 1500 << 20
# 2,000 x 30 x 2 groups of two rows each, of which the second fills a window.
TABLE = """t:([]sym:240000#`$string til 2000;id:240000#til 2000;date:2024.01.01+raze 8000#'til 30;
  side:240000#raze 2000#'0 1i;a:240000?1f;y:0f)"""


def cap_memory():
    if not harness.SANITIZER:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


class GroupKeys(harness.Case):
    def test_every_order_of_the_keys(self):
        lines = [MODELS, TABLE]
        orders = [*itertools.permutations(["sym", "date", "side"]), ("id", "side", "date")]
        for keys in orders:
            options = f"`x`y`by`window`epochs!(`a;`y;`{'`'.join(keys)};2;0)"
            lines.append(f"m:fitted[regression`sgd,.01;t;{options}]")
            scores = "(.kiln.predict[m;t];.kiln.score[.kiln.compile[m;::];t])"
            lines.append(f"-1 string sum each not null {scores};")
        result = subprocess.run(
            [harness.RUNNER, self.write_script(lines)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            preexec_fn=cap_memory,
            check=False,
        )
        self.assertEqual(result.stdout.split(), ["120000"] * 2 * len(orders), result.stderr)


if __name__ == "__main__":
    harness.main()
