"""A stream gives what PyTorch gives on each window, whether and whenever it is prepared."""

import os

import harness
import importing
import torch
from importing import program_of, save_pt2
from networks import AttentionGru, DeepLob, PatchTst, Tcn, prepared
from plan_case import PlanCase
from sequence_networks import Piece, Pieces
from torch import nn

HELPERS = harness.load("plan/streams/feeding.q")


class Streams(PlanCase):
    def setUp(self):
        super().setUp()
        self.seed = int(os.environ.get("KILN_SEED", 1))
        torch.manual_seed(self.seed)
        self.script.lines.append(HELPERS)

    def add(self, name, network, window, features):
        rows = torch.randn(2 * window + 9, features)
        windows = rows.unfold(0, window, 1).mT.contiguous()
        save_pt2(program_of(network, [windows[:1]], ()), self.folder / f"{name}.pt2")
        data = {"rows": rows, "expected": network(windows).detach().contiguous()}
        importing.safetensors.save_file(data, self.folder / f"{name}.data")
        script = self.script
        script.do(
            f"data:.kiln.dict .kiln.load`:{name}.data; rows:data`rows; expected:data`expected"
        )
        script.do(f"window:{window}; plan:.kiln.compile[.kiln.load`:{name}.pt2;`window,window]")
        script.match(f"`aten in .kiln.explain[plan]`engine / {name}", False)
        script.match(f"right never:fed[plan;enlist each rows;0b] / {name}", True)
        script.match(f"(-8!never)~-8!fed[plan;enlist each rows;1b] / {name}", True)
        script.match(f"right fed[plan;enlist rows;0b] / {name}", True)
        script.do("pieces:(asc distinct 0,window?count rows)_rows")
        script.match(f"right fed[plan;pieces;count[pieces]?0b] / {name}", True)
        script.match(f"(-8!never)~-8!resumed[plan;reloaded] / {name}", True)
        script.match(f"right resumed[plan;{{.kiln.swap[x;reloaded x];x}}] / {name}", True)

    def test_random_networks(self):
        pieces = Pieces(self.seed)
        for case in range(int(os.environ.get("KILN_CASES", 40))):
            window, features = pieces.choose([5, 8, 21]), pieces.choose([3, 20])
            self.add(f"case{case}", pieces.network(window, features), window, features)
        self.check_on(*self.capabilities())

    def test_published_networks_answer_from_one_position_or_a_few(self):
        def sizes_of(operation):
            steps = f'.kiln.explain[plan]where phase=`answer,operation like"{operation}*"'
            return f"exec prd each size from {steps}"

        self.add("tcn", prepared(Tcn, tuple)()[0], 32, 8)
        self.script.match(sizes_of("conv"), [16] * 7)
        self.script.match(".kiln.explain[plan][`phase]except`answer", harness.oracle.Raw("0#`"))
        # The receptive field is longer than this window, so some positions reach its padding.
        self.add("short", prepared(Tcn, tuple)()[0], 12, 8)
        self.script.match(sizes_of("conv"), [16] * 7)
        self.add("gru", prepared(AttentionGru, tuple)()[0], 32, 8)
        self.script.match(sizes_of("gru"), [32])
        # The widest branch pads by two, so the last three steps read the new row.
        self.add("deeplob", prepared(DeepLob, tuple)()[0], 32, 40)
        self.script.match(sizes_of("lstm"), [3 * 16])
        self.add("patchtst", prepared(PatchTst, tuple)()[0], 32, 4)
        self.check_on(*self.capabilities())

    def test_a_long_window_is_not_kept_once_for_each_of_its_steps(self):
        window, width = 300, 16
        layer = nn.LSTM(3, width, batch_first=True)
        for name, head in (("last", lambda y: y[:, -1]), ("mean", lambda y: y.mean(1))):
            self.add(name, Piece(lambda x, f, head=head: head(f(x)[0]), layer).eval(), window, 3)
            self.script.match(f"{6 * 4 * window * width}>sum .kiln.explain[plan]`state", True)
        self.check_on(self.capabilities()[-1])


if __name__ == "__main__":
    harness.main()
