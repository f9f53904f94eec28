"""`fit` takes the same steps as a training loop in PyTorch."""

import itertools

import harness
import torch
from oracle import q
from torch import nn
from torch.optim import lr_scheduler

ROWS, HELD, BATCH, EPOCHS = 100, 20, 32, 6
# A bias before batch normalisation would have only rounding for a gradient, which Adam magnifies.
NETWORK = (
    "(`sequential;`flatten;(`linear;0N;8;0b);(`batchnorm1d;0N);`relu;(`drop;.1);(`linear;8;{}))"
)


def standard(values, training_rows):
    mean, deviation = values[:training_rows].mean(0), values[:training_rows].std(0, correction=0)
    return (values - mean) / deviation, mean, deviation


def auc(probabilities, yes, weights):
    pairs = weights[yes, None] * weights[None, ~yes]
    above = (probabilities[yes, None] - probabilities[None, ~yes]).sign() / 2 + 0.5
    return (pairs * above).sum() / pairs.sum()


class Fit(harness.Case):
    """Both sides work in doubles, so that they must agree to nine places."""

    def setUp(self):
        super().setUp()
        torch.manual_seed(3)
        self.x = torch.randn(ROWS, 2, dtype=torch.double) * 5 + 100
        self.y = self.x[:, 0] - self.x[:, 1] + torch.randn(ROWS, dtype=torch.double) * 5 + 30
        self.w = torch.rand(ROWS, dtype=torch.double)
        self.script.let(a=self.x[:, 0], b=self.x[:, 1], y=self.y, w=self.w)
        self.script.do("t:([]a;b;y;w;up:y>30)")

    def fit(self, options, outputs=1, loss="mse", rate=0.05):
        """Fits in q, and gives Python the same network, optimizer and random state."""
        self.script.do(f"net:.kiln.module .kiln.seq{NETWORK.format(outputs)}")
        self.script.do(".kiln.to(net;`double)")
        self.script.do(f"m:.kiln.model(net;.kiln.loss`{loss};.kiln.opt(`adamw;net;{rate}))")
        common = {"x": ["a", "b"], "y": "y", "epochs": EPOCHS, "validate": HELD / ROWS}
        self.script.do(f"options:{q({**common, 'quiet': True})},{options}")
        self.script.do(".kiln.fit[m;t;options,enlist[`epochs]!enlist 0]")
        window = 4 if "window" in options else 1
        layers = [nn.Linear(2 * window, 8, False), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.1)]
        self.net = nn.Sequential(nn.Flatten(), *layers, nn.Linear(8, outputs)).double()
        for name, parameter in self.net.named_parameters():
            self.script.do(f".kiln.parm(net;{q(name)};{q(parameter)})")
        self.script.do(".kiln.seed 7; h:.kiln.fit[m;t;options]")
        torch.manual_seed(7)
        self.optimizer = torch.optim.AdamW(self.net.parameters(), rate)
        features = standard(self.x, ROWS - HELD)[0]
        padded = torch.cat([features[: window - 1], features])
        self.inputs = padded.unfold(0, window, 1).transpose(1, 2)
        self.training = torch.arange(window - 1, ROWS - HELD)
        self.validation = torch.arange(ROWS - HELD, ROWS)
        self.target, self.mean, self.deviation = standard(self.y, ROWS - HELD)

    def squared_errors(self, outputs, rows):
        return (outputs[:, 0] - self.target[rows]) ** 2

    def epoch(self, losses, after_step=None, weights=None):
        """Gives the training loss, the validation loss and the last learning rate."""
        weights = torch.ones(ROWS, dtype=torch.double) if weights is None else weights
        weights = weights / weights[: ROWS - HELD].mean()
        self.net.train()
        total = 0
        for rows in self.training[torch.randperm(len(self.training))].split(BATCH):
            self.optimizer.zero_grad()
            each = losses(self.net(self.inputs[rows]), rows) * weights[rows]
            each.mean().backward()
            self.optimizer.step()
            total += each.sum().item()
            rate = self.optimizer.param_groups[0]["lr"]
            if after_step:
                after_step()
        self.net.eval()
        rows = self.validation
        held = (losses(self.net(self.inputs[rows]), rows) * weights[rows]).sum() / weights[
            rows
        ].sum()
        return total / weights[self.training].sum().item(), held.item(), rate

    def expect(self, history):
        self.script.close("h`loss`valloss`lr", torch.tensor(history, dtype=torch.double).T)
        self.check()

    def test_windows_metrics_and_predictions(self):
        self.fit("`window`metrics!(4;`mae`rmse`r2)")
        history = [self.epoch(self.squared_errors) for _ in range(EPOCHS)]
        predicted = self.net(self.inputs)[:, 0].detach() * self.deviation + self.mean
        predicted[:3] = torch.nan
        self.script.close(".kiln.predict[m;t]", predicted)
        errors, truth = (predicted - self.y)[-HELD:], self.y[-HELD:]
        squared = errors.square().mean()
        figures = [errors.abs().mean(), squared.sqrt(), 1 - squared / truth.var(correction=0)]
        self.script.close("last[h]`valmae`valrmse`valr2", torch.stack(figures))
        self.script.close(
            "h`rmse",
            torch.tensor([row[0] for row in history], dtype=torch.double).sqrt() * self.deviation,
        )
        self.expect(history)

    def test_weighted_classes(self):
        yes = self.y > 30
        for loss, outputs in (("ce", 2), ("bcelogits", 1)):
            self.setUp()
            self.fit("`y`weight`metrics!(`up;`w;`accuracy`auc)", outputs, loss)

            def logits(scores):
                return scores[:, -1] - (scores[:, 0] if scores.shape[1] == 2 else 0)

            def losses(scores, rows):
                return nn.BCEWithLogitsLoss(reduction="none")(logits(scores), yes[rows].double())

            history = [self.epoch(losses, weights=self.w) for _ in range(EPOCHS)]
            chances = logits(self.net(self.inputs)).detach().sigmoid()
            self.script.close(f".kiln.probabilities[m;t]{'`1' if outputs == 2 else ''}", chances)
            held, truth, weights = chances[-HELD:], yes[-HELD:], self.w[-HELD:]
            right = ((held > 0.5) == truth).double() @ weights / weights.sum()
            self.script.close("last h`valaccuracy", 100 * right)
            self.script.close('"e"$last h`valauc', auc(held, truth, weights).float())
            self.expect(history)

    def test_schedules_by_step(self):
        steps = EPOCHS * 3
        schedules = {
            "`schedule`warmup!(`cosine;0)": lambda o: lr_scheduler.CosineAnnealingLR(o, steps),
            "`schedule`warmup!(`onecycle;0)": lambda o: lr_scheduler.OneCycleLR(
                o, 0.05, steps, cycle_momentum=False
            ),
            "`schedule`warmup!(`constant;2)": lambda o: lr_scheduler.LinearLR(o, 1 / 6, 1, 5),
            "`schedule`period`factor!(`step;2;.5)": lambda o: lr_scheduler.StepLR(o, 6, 0.5),
        }
        for options, make in schedules.items():
            self.setUp()
            self.fit(options)
            scheduler = make(self.optimizer)
            self.script.match(".kiln.lr m", torch.tensor([0.05], dtype=torch.double))
            self.expect([self.epoch(self.squared_errors, scheduler.step) for _ in range(EPOCHS)])

    def test_plateau(self):
        self.fit("`schedule`period`factor`epochs!(`plateau;2;.5;20)", rate=0.3)
        scheduler = lr_scheduler.ReduceLROnPlateau(self.optimizer, "min", 0.5, 1, threshold=0)
        history = []
        for _ in range(20):
            history.append(self.epoch(self.squared_errors))
            scheduler.step(history[-1][1])
        self.assertLess(history[-1][2], 0.1)
        self.expect(history)

    def test_early_stopping_restores_weights_and_buffers(self):
        self.fit("`patience`epochs!3 1000", rate=0.3)
        history, best = [], None
        for epoch in itertools.count():
            history.append(self.epoch(self.squared_errors))
            if best is None or history[-1][1] < history[best][1]:
                best, state = epoch, {k: v.clone() for k, v in self.net.state_dict().items()}
            if epoch - best == 3:
                break
        for name, value in state.items():
            self.script.close(
                f"(.kiln.dict[.kiln.parms net],.kiln.dict .kiln.buffers net){q(name)}", value
            )
        self.expect(history)

    def test_a_q_function_as_the_loss(self):
        self.fit("`loss`weight!({[output;target] .kiln.Abs .kiln.add(output;target;-1)};`w)")

        def losses(outputs, rows):
            return (outputs[:, 0] - self.target[rows]).abs()

        self.expect([self.epoch(losses, weights=self.w) for _ in range(EPOCHS)])


if __name__ == "__main__":
    harness.main()
