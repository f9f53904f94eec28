"""What needs a GPU."""

import os
import sys

import graph_cases
import harness
import torch

if not torch.cuda.is_available():
    print("skipped: PyTorch finds no CUDA device")
    sys.exit(harness.SKIPPED)

harness.needs("cuda_graphs")
os.environ["NVIDIA_TF32_OVERRIDE"] = "0"


class OnCuda(graph_cases.Graphs):
    device = "cuda"

    def test_work_goes_on_after_running_out_of_memory(self):
        # Each of these is 1 GB.
        grab = "{held,:enlist .kiln.tensor(`empty;250000000;`cuda)}"
        self.script.fails(f"held:(); {grab}each til 1000", "tensor: out of GPU memory")
        self.script.do("held:()")
        self.same("ran[.kiln.seq layers;(`adam;.01);none]")
        self.assertEqual(self.warnings(), [])

    def test_packed_recurrent_weights_are_still_trained(self):
        self.script.do("x:96 4 3#1152?1e; y:96 1#96?1e")
        lstm = (
            "(`recur;enlist(`lstm;3;8;2;1b;1b);.kiln.seq(`sequential;(`select;1;-1);(`linear;8;1)))"
        )
        run = f"ran[{lstm};(`sgd;.1);none;0b]"
        self.script.do(f"device:`cpu; expected:{run}; device:`cuda")
        self.script.do(f'.check.close["{run}";expected]')
        # cuDNN warns of weights that are not packed.
        self.assertEqual(self.warnings(), [])

    def test_precisions(self):
        for precision in ("tf32", "bfloat16"):
            self.same(f"ran[.kiln.seq layers;(`adam;.01);enlist[`precision]!enlist`{precision}]")
        self.assertEqual(self.warnings(), [])


harness.main()
