""".kiln.aten against Python, on the samples of PyTorch's operator database."""

from pathlib import Path

import aten_samples as samples
import harness
import oracle
import torch
from torch.utils._pytree import tree_leaves

LEAST_OPERATORS = 500
UNSPECIFIED = "its values are whatever the memory held"
SKIPPED = dict.fromkeys(
    ["empty", "empty_like", "empty_permuted", "empty_strided", "new_empty", "new_empty_strided"],
    UNSPECIFIED,
)


def tensors_in(value):
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


def expectation(result):
    return samples.literal(
        tree_leaves(result) if isinstance(result, list | tuple) else result, oracle.array
    )


def is_comparable(result):
    """Whether q can hold it, in a script of moderate size."""
    return all(
        leaf.dtype in samples.SYMBOLS and leaf.layout in samples.SYMBOLS and leaf.numel() < 3000
        for leaf in tensors_in(result)
    ) and not isinstance(result, complex)


class Operators(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.recorded = samples.recorded([torch.float64, torch.int64], 3)

    def callable_samples(self, count):
        self.script.lines.append(harness.load("helpers/aten_samples.q"))
        for name in samples.callable_names(self):
            if name not in SKIPPED:
                yield from samples.by_overload(self.recorded.get(name, []), count)

    def compare(self, sample, turn):
        """Takes turns to name the overload, and to pass arrays."""
        torch.manual_seed(turn)
        result = sample.copy().run()
        if not is_comparable(result):
            return False
        name = sample.overload.__name__ if turn % 3 == 0 else sample.name
        arguments = sample.overload._schema.arguments
        in_place = arguments and arguments[0].alias_info and arguments[0].alias_info.is_write
        if turn % 2 and all(map(samples.is_plain_array, tensors_in((sample.args, sample.kwargs)))):
            code = samples.call(name, sample.args, sample.kwargs, oracle.array)
        elif in_place:
            self.script.do(f"x:{samples.handle(sample.args[0])}")
            change = samples.call(name, [oracle.Raw("x"), *sample.args[1:]], sample.kwargs)
            code = f"{{$[(::)~y;contents x;y]}}[x] {change}"
        else:
            code = f"contents {samples.call(name, sample.args, sample.kwargs)}"
        self.script.do(f".kiln.seed {turn}")
        self.script.close(code, expectation(result))
        return True

    def test_values(self):
        compared = {
            sample.name
            for turn, sample in enumerate(self.callable_samples(2))
            if self.compare(sample, turn)
        }
        self.check()
        distinct = {name for name in compared if not name.endswith("_")}
        print(f"compared {len(distinct)} operators, and {len(compared - distinct)} in-place forms")
        for name, reason in SKIPPED.items():
            print(f"skipped {name}: {reason}")
        print("without a sample:", *sorted({*samples.callable_names(self)} - compared - {*SKIPPED}))
        self.assertGreaterEqual(len(distinct), LEAST_OPERATORS)

    def test_gradients(self):
        compared = set()
        for sample in self.callable_samples(1):
            x = sample.args[0] if sample.args else None
            if sample.name.endswith("_") or getattr(x, "dtype", None) != torch.float64:
                continue
            torch.manual_seed(0)
            try:
                result = samples.Sample(
                    sample.overload, [x.requires_grad_(), *sample.copy().args[1:]], sample.kwargs
                ).run()
                if not isinstance(result, torch.Tensor) or result.is_sparse:
                    continue
                result.sum().backward()
            except RuntimeError:
                continue  # It has no derivative.
            if x.grad is None or x.numel() == 0 or sample.name in compared:
                continue
            compared.add(sample.name)
            self.script.do(f"x:{samples.handle(x)}; .kiln.aten(`requires_grad_;x)")
            self.script.do(".kiln.seed 0")
            code = samples.call(sample.name, [oracle.Raw("x"), *sample.args[1:]], sample.kwargs)
            self.script.close(
                f".kiln.backward .kiln.aten(`sum;{code}); .kiln.grad x", x.grad.clone()
            )
        self.check()
        self.assertGreaterEqual(len(compared), 250)


class Documentation(harness.Case):
    def test_lists_what_is_refused(self):
        rows = self.run_q('{-1 x[`names],"|",x`reason}each .kiln.help`refused;').splitlines()
        expected = [
            f"| `{'` `'.join(names.split())}` | {reason[0].upper()}{reason[1:]} |"
            for names, reason in (row.split("|") for row in rows)
        ]
        page = (Path(__file__).parents[2] / "docs/operators.md").read_text()
        section = page.split("## Refused operators")[1].split("\n## ")[0]
        self.assertEqual([line for line in section.splitlines() if line[:3] == "| `"], expected)

    def test_every_operator_is_callable_or_refused(self):
        names = {name.split(".")[0] for name in torch._C._dispatch_get_all_op_names()}
        names = {name.removeprefix("aten::") for name in names if name.startswith("aten::")}
        for name in sorted(names - {*samples.callable_names(self)}):
            self.script.fails(f".kiln.aten{oracle.q(name)}", f"aten: {name} is refused: *")
        self.check()


if __name__ == "__main__":
    harness.main()
