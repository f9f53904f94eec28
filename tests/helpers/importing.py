"""What the tests of imported networks share: exporting, and running many files in one process."""

import logging
import warnings

import harness
import torch

safetensors = harness.peer("safetensors.torch")

# The exporters have much to say about networks that they export well.
logging.disable(logging.WARNING)

RUN_CASE = harness.load("helpers/importing.q")


def flattened(results):
    return [leaf for leaf in torch.utils._pytree.tree_leaves(results) if leaf is not None]


def program_of(network, inputs, open_dims=(0,)):
    """Exports a network, leaving these dimensions of each input open."""
    shapes = [dict.fromkeys(open_dims, torch.export.Dim.DYNAMIC) for _ in inputs]
    return torch.export.export(network, tuple(inputs), dynamic_shapes=shapes)


def save_traced_onnx(network, inputs, path, open_dims=(0,), **options):
    """Exports with PyTorch's older exporter, which traces with TorchScript."""
    names = [f"x{i}" for i in range(len(inputs))]
    axes = {name: {dim: f"size{dim}" for dim in open_dims} for name in names}
    torch.onnx.export(
        network, tuple(inputs), path, dynamo=False, input_names=names, dynamic_axes=axes, **options
    )


def save_onnx(program, path, **options):
    torch.onnx.export(program, (), path, verbose=False, **options)


def save_pt2(program, path):
    with open(path, "wb") as file:
        torch.export.save(program, file)


class Case(harness.Case):
    """Gathers networks with their inputs and expected results, and then runs them all."""

    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")
        torch.manual_seed(0)
        self.expected = {}

    def expect(self, name, inputs, results):
        """Returns the path at which to save the network. Its name says nothing of its kind."""
        named = {str(i): tensor.clone() for i, tensor in enumerate(inputs)}
        torch.save(named, self.folder / f"{name}.inputs")
        self.expected[name] = [result.detach() for result in flattened(results)]
        return self.folder / f"{name}.network"

    def outcomes(self):
        """For each case, its list of results or its error."""
        self.run_q(RUN_CASE, *(f'attempt"{name}";' for name in self.expected))
        return {name: self.outcome(name) for name in self.expected}

    def outcome(self, name):
        if (error := self.folder / f"{name}.error").exists():
            return error.read_text().strip()
        results = safetensors.load_file(self.folder / f"{name}.results")
        return [results[key] for key in sorted(results, key=lambda key: (len(key), key))]

    def check_results(self, tolerance=1e-4):
        for name, outcome in self.outcomes().items():
            with self.subTest(name):
                self.assertIsInstance(outcome, list, outcome)
                torch.testing.assert_close(outcome, self.expected[name], rtol=0, atol=tolerance)
        self.expected = {}
