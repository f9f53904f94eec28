"""ONNX's own tests of its operators, for those that docs/importing.md lists."""

import re
from pathlib import Path

import harness
import importing
import numpy as np
import torch

harness.needs("libprotobuf")
onnx = harness.peer("onnx")
loader = harness.peer("onnx.backend.test.loader")

MANUAL = (Path(__file__).resolve().parents[2] / "docs/importing.md").read_text()
TYPES = "FLOAT DOUBLE FLOAT16 BFLOAT16 INT8 INT16 INT32 INT64 UINT8 BOOL"
HELD = {getattr(onnx.TensorProto, name) for name in TYPES.split()}


def section(title):
    return MANUAL.split(f"## {title}\n")[1].split("\n## ")[0]


def nodes_in(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_in(attribute.g)


def is_claimed(graph, operators):
    types = [port.type.tensor_type.elem_type for port in (*graph.input, *graph.output)]
    for node in nodes_in(graph):
        types += [each.i for each in node.attribute if each.name == "to"]
        types += [each.t.data_type for each in node.attribute if each.HasField("t")]
    return all(node.op_type in operators for node in nodes_in(graph)) and set(types) <= HELD


def as_tensor(value):
    array = (
        onnx.numpy_helper.to_array(value)
        if isinstance(value, onnx.TensorProto)
        else np.array(value)
    )
    if array.dtype.name == "bfloat16":
        return torch.tensor(array.astype(np.float32)).bfloat16()
    return torch.tensor(array)


def with_constant_inputs(model, inputs):
    """Exporters give sizes, axes and scalars as constants, which take other paths in Kiln."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    for port, value in list(zip(model.graph.input, inputs, strict=True))[1:]:
        array = onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value
        constant = onnx.numpy_helper.from_array(np.array(array))
        copy.graph.node.insert(
            0, onnx.helper.make_node("Constant", [], [port.name], value=constant)
        )
    del copy.graph.input[1:]
    return copy


class Nodes(importing.Case):
    def test_nodes(self):
        listing, exceptions = section("ONNX's operators").split("| Operator |")
        operators = set(re.findall(r"\b[A-Z]\w+", listing.split("```")[1]))
        restricted = set(re.findall(r"`([A-Z]\w+)`", exceptions))
        cases = [
            case
            for case in loader.load_model_tests(kind="node")
            if case.model.graph.input and is_claimed(case.model.graph, operators)
        ]
        for case in cases:
            ((inputs, outputs),) = case.data_sets
            given, expected = list(map(as_tensor, inputs)), list(map(as_tensor, outputs))
            if case.name.startswith("test_dft_inverse"):
                # Theirs is computed in floats, and is further from the truth than their tolerance.
                exact = torch.fft.ifft(torch.view_as_complex(given[0].double()), dim=1)
                expected = [torch.view_as_real(exact).float()]
            self.expect(case.name, given, expected).write_bytes(case.model.SerializeToString())
            constant = with_constant_inputs(case.model, inputs).SerializeToString()
            self.expect(f"{case.name} constant", given[:1], expected).write_bytes(constant)

        outcomes, passed = self.outcomes(), 0
        for case in cases:
            with self.subTest(case.name):
                outcome = outcomes[case.name]
                if isinstance(outcome, str):
                    self.assertIn("it has unsupported operators", outcome)
                    self.assertLessEqual(set(re.findall(r"(\w+) \(", outcome)), restricted, outcome)
                    continue
                for name in (case.name, f"{case.name} constant"):
                    self.check_close(outcomes[name], self.expected[name], case)
                passed += 1
        self.assertIn(f"All {passed:,} of ONNX 1.24's node tests", " ".join(MANUAL.split()))

    def check_close(self, results, expected, case):
        self.assertIsInstance(results, list, results)
        for result, wanted in zip(results, expected, strict=True):
            # ONNX's own runner also allows two steps of rounding in the narrow types.
            step = torch.finfo(wanted.dtype).eps if wanted.is_floating_point() else 0
            rtol, atol = (max(case.rtol, 2 * step), max(case.atol, step)) if step else (0, 0)
            torch.testing.assert_close(result, wanted, rtol=rtol, atol=atol, equal_nan=True)


if __name__ == "__main__":
    harness.main()
