"""The calls of every PyTorch comparison, repeated with linked tensors. See follow_linked.q."""

import subprocess

import harness
import oracle


class LinkSweep(harness.Case):
    def test_calls_read_a_vector_and_never_write_it(self):
        linked = 0
        for path in sorted(harness.TESTS.glob("*/check_*.py")):
            with self.subTest(path.stem):
                lines = [f".check.attempt {oracle.quoted(x)};" for x in oracle.statements(path)]
                script = self.write_script(
                    [
                        r"\l helpers/library.q",
                        r"\l helpers/follow_linked.q",
                        *lines,
                        ".linked.done[]",
                    ]
                )
                output = subprocess.check_output(
                    [harness.RUNNER, script, "api"], stdin=subprocess.DEVNULL, text=True
                )
                self.assertRegex(output, r"refused: \n\d+ linked, 0 changed\n$")
                linked += int(output.splitlines()[-1].split()[0])
        self.assertGreater(linked, 1000)


if __name__ == "__main__":
    harness.main()
