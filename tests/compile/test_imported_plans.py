"""Plans of imported networks give PyTorch's results, and run no libtorch."""

import harness
import importing
import torch
from idioms import IDIOMS
from importing import flattened, program_of, save_onnx, save_pt2, save_traced_onnx
from networks import NETWORKS
from plan_case import PlanCase

HELPERS = harness.load("compile/imported_plans/scoring.q")


class ImportedPlans(PlanCase):
    def setUp(self):
        super().setUp()
        torch.manual_seed(0)
        self.script.lines.append(HELPERS)

    def add_file(self, file, network, inputs, is_lowered=True):
        for part, tensors in (("inputs", inputs), ("results", flattened(network(*inputs)))):
            named = {f"t{i:02}": each.detach().contiguous() for i, each in enumerate(tensors)}
            importing.safetensors.save_file(
                {name: each.clone() for name, each in named.items()}, self.folder / f"{file}.{part}"
            )
        self.script.do(f"x:arrays`:{file}.inputs; y:arrays`:{file}.results; plan:planOf`:{file}")
        self.script.match(f"near[scored[plan;x];y] / {file}", True)
        self.script.match(f"near[scored[plan;x[;1]];y[;1]] / {file}", True)
        if is_lowered:
            self.script.match(f'`$" "sv string leftOver plan / {file}', "")

    def add_networks(self, savers):
        for name, make in NETWORKS.items():
            network, example = make()
            inputs = [torch.cat([each, each.flip(0)[:2]]) for each in example]
            for form, save in savers.items():
                save(network, example, self.folder / f"{name}.{form}")
                self.add_file(f"{name}.{form}", network, inputs)
        self.check_on(*self.capabilities())

    def test_published_networks_from_torch_export(self):
        def of_one(network, example, path):
            save_pt2(program_of(network, [each[:1] for each in example], ()), path)

        def in_core_aten(network, example, path):
            save_pt2(program_of(network, example).run_decompositions(), path)

        def as_exported(network, example, path):
            save_pt2(program_of(network, example), path)

        self.add_networks({"pt2": as_exported, "one": of_one, "core": in_core_aten})

    def test_published_networks_from_onnx(self):
        if "libprotobuf" in harness.LEFT_OUT:
            self.skipTest("built without libprotobuf")
        harness.peer("onnxscript")

        def of_one(network, example, path):
            save_traced_onnx(network, [each[:1] for each in example], path, ())

        def from_program(network, example, path):
            save_onnx(program_of(network, example), path)

        self.add_networks({"onnx": from_program, "traced": save_traced_onnx, "one": of_one})

    def test_idioms_are_right_whatever_is_left_to_libtorch(self):
        x = torch.randn(5, 12, 6)
        for name, make in IDIOMS.items():
            network = make().eval()
            save_pt2(program_of(network, [x[:3]]), self.folder / name)
            self.add_file(name, network, [x], is_lowered=False)
        self.check_on(self.capabilities()[-1])

    def test_named_inputs_and_outputs(self):
        network, example = NETWORKS["two_heads"]()
        save_pt2(program_of(network, example), self.folder / "net")
        self.add_file("net", network, example)
        self.script.do("rows:([]indices:x 1;numbers:x 0)")
        self.script.match("near[outputs .kiln.score[plan;rows];y]", True)
        self.script.match("near[outputs .kiln.score[plan;rows 2];y[;2]]", True)
        self.script.fails(".kiln.score[plan;delete indices from rows]", "score: *indices*")
        self.script.fails(".kiln.score[plan;(x[0;0];3 10)]", "score: *index*10*")
        self.script.fails(".kiln.score[plan;(x 0;2#x 1)]", "score: *")
        self.check_on(self.capabilities()[-1])


if __name__ == "__main__":
    harness.main()
