"""examples/resnet18.q, with its published weights, against the same network in torch.nn.

timm's own class is not used, since it needs torchvision, which is built for one PyTorch release.
"""

import subprocess
import sys
from collections import OrderedDict
from pathlib import Path

import harness
import torch
from torch import nn

hub = harness.peer("huggingface_hub")
safetensors = harness.peer("safetensors.torch")
EXAMPLE = Path(__file__).resolve().parents[2] / "examples/resnet18.q"

try:
    WEIGHTS = hub.hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
except OSError as error:
    print(f"skipped: the weights cannot be downloaded: {error}")
    sys.exit(harness.SKIPPED)


class Block(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn2 = nn.BatchNorm2d(outputs)
        shortcut = [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
        self.downsample = nn.Sequential(*(shortcut if stride > 1 else []))

    def forward(self, x):
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


def resnet18():
    layers = OrderedDict(
        conv1=nn.Conv2d(3, 64, 7, 2, 3, bias=False),
        bn1=nn.BatchNorm2d(64),
        relu=nn.ReLU(),
        maxpool=nn.MaxPool2d(3, 2, 1),
    )
    shapes = [(64, 64, 1), (64, 128, 2), (128, 256, 2), (256, 512, 2)]
    for number, (inputs, outputs, stride) in enumerate(shapes, 1):
        blocks = Block(inputs, outputs, stride), Block(outputs, outputs, 1)
        layers[f"layer{number}"] = nn.Sequential(*blocks)
    layers.update(pool=nn.AdaptiveAvgPool2d(1), flatten=nn.Flatten(), fc=nn.Linear(512, 1000))
    return nn.Sequential(layers).eval()


class Resnet(harness.Case):
    def test_published_weights_give_pythons_scores(self):
        net = resnet18()
        net.load_state_dict(safetensors.load_file(WEIGHTS))
        torch.save(net.state_dict(), self.folder / "weights.pt")
        torch.manual_seed(0)
        images = torch.rand(2, 3, 224, 224)
        images[0] = (torch.arange(224) % 16 < 8).float()
        torch.save({"images": images}, self.folder / "images.pt")
        mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
        expected = net((images - mean[:, None, None]) / deviation[:, None, None]).detach()
        likeliest = " ".join(map(str, expected[0].topk(5).indices.tolist()))

        for weights in (WEIGHTS, "weights.pt"):
            result = subprocess.run(
                [harness.RUNNER, EXAMPLE, weights],
                input="images:.kiln.dict(.kiln.load`:images.pt;`images);\n"
                ".kiln.save[`:scores;.kiln.dict(enlist`s)!enlist scores images];\n",
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            self.assertIn(f"classes: {likeliest}\n", result.stdout)
            scores = safetensors.load((self.folder / "scores").read_bytes())["s"]
            (self.folder / "scores").unlink()
            print("greatest difference:", (scores - expected).abs().max().item())
            torch.testing.assert_close(scores, expected, rtol=0, atol=1e-4)


harness.main()
