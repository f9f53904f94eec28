"""The calls of every PyTorch comparison, repeated with linked tensors. See follow_linked.q."""

import harness
import oracle


class LinkSweep(harness.Case):
    def test_calls_read_a_vector_and_never_write_it(self):
        linked = 0
        for path in oracle.comparisons():
            with self.subTest(path.stem):
                _, lines = oracle.recall(path)
                script = [r"\l helpers/follow_linked.q", *oracle.trapped(lines), ".linked.done[]"]
                status, output = oracle.output_of(harness.RUNNER, "api", script)
                self.assertEqual(status, 0, output)
                self.assertRegex(output, r"refused: \n\d+ linked, 0 changed\n$")
                linked += int(output.splitlines()[-1].split()[0])
        self.assertGreater(linked, 1000)


if __name__ == "__main__":
    harness.main()
