"""Broadcasting agrees with PyTorch on seeded random sizes, among them scalars and empty ones."""

import os
import random

import harness
import torch
from oracle import Raw, q


def longs(items):
    return Raw(f"({len(items)}#{' '.join(map(str, items)) or 0})")


def handle(x):
    return f".kiln.reshape(.kiln.tensor{q(x.flatten())};{longs(x.shape)})"


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (RuntimeError, ValueError):
        return None


class Broadcasting(harness.Case):
    def setUp(self):
        super().setUp()
        seed = int(os.environ.get("KILN_SEED", 1))
        self.random = random.Random(seed)
        torch.manual_seed(seed)
        self.script.do("flat:{.kiln.tensor .kiln.reshape(x;-1)}")

    def size(self):
        return [self.random.choice([0, 1, 1, 1, 2, 2, 3]) for _ in range(self.random.randint(0, 4))]

    def same(self, code, expected):
        self.script.match(f".kiln.size {code}", longs(expected.shape))
        self.script.close(f"flat {code}", expected.flatten())

    def test_any_number(self):
        script = self.script
        for _ in range(300):
            tensors = [torch.randn(self.size()) for _ in range(self.random.randint(1, 3))]
            sizes = q([longs(x.shape) for x in tensors])
            script.do(f"handles:{q([Raw(handle(x)) for x in tensors])}")
            views = attempt(torch.broadcast_tensors, *tensors)
            if len(tensors) == 2:
                script.match(f".kiln.expandable{sizes}", views is not None)
            if views is None:
                script.fails(f".kiln.broadcastsize{sizes}", "*dimension * is * and *")
                script.fails(".kiln.broadcast handles", "*dimension * is * and *")
                continue
            script.do("v:.kiln.broadcast handles")
            for given in (sizes, " handles", " v"):
                script.match(f".kiln.broadcastsize{given}", longs(views[0].shape))
            for i, view in enumerate(views):
                self.same(f".kiln.tensor(v;{i})", view)
        self.check()

    def test_one_to_another(self):
        script = self.script
        for _ in range(400):
            x, whole = torch.randn(self.size()), torch.randn(self.size())
            size, target = longs(x.shape), longs(whole.shape)
            view = attempt(x.expand, whole.shape)
            script.match(f".kiln.expandableto({size};{target})", view is not None)
            summed = f".kiln.sumto({handle(whole)};{size})"
            if view is None:
                script.fails(summed, "*does not expand to*")
                script.fails(f".kiln.expandgeometry({size};{target})", "*does not expand to*")
                continue
            self.same(summed, whole.sum_to_size(x.shape))
            geometry = {"size": target, "stride": longs(view.stride())}
            for given in (size, f"{size};{longs(x.stride())}"):
                script.match(f".kiln.expandgeometry({given};{target})", geometry)
        self.check()

    def test_dense_strides(self):
        for _ in range(300):
            size = self.size()
            order = self.random.sample(range(len(size)), len(size))
            dense = torch.empty(size).permute(order)
            spaced = [3 * stride for stride in dense.stride()]
            code = f".kiln.densestrides({longs(dense.shape)};{longs(spaced)})"
            if dense.numel() > 1:
                expected = torch.empty_like(torch.empty_strided(dense.shape, spaced))
                self.script.match(code, longs(expected.stride()))
            else:
                # Nothing fixes the stride of a dimension that is never stepped along.
                stepped = [i for i, length in enumerate(dense.shape) if length > 1]
                self.script.match(
                    f"({code}){longs(stepped)}", longs([dense.stride(i) for i in stepped])
                )
        self.check()

    def test_forms_and_errors(self):
        script = self.script
        script.do("t:.kiln.transpose .kiln.tensor 2 3#til 6")
        script.match(".kiln.broadcastsize(2 1;1 3)", [2, 3])
        script.match(".kiln.broadcastsize(1;3)", [3])
        script.match(".kiln.broadcastsize(t;2;();4 1 1)", [4, 3, 2])
        script.match(".kiln.broadcastsize t", [3, 2])
        script.match(".kiln.broadcastsize()", longs([]))
        script.match(".kiln.expandableto each((1;3);(3;1);(2;t))", [True, False, True])
        script.match(".kiln.broadcast(1 2;5)", [[1, 2], [5, 5]])
        script.match(".kiln.expandgeometry(t;4 -1 2)", {"size": [4, 3, 2], "stride": [0, 1, 3]})
        script.match(".kiln.densestrides t", [1, 3])
        script.match(".kiln.sumto(2 3#til 6;3)", [3, 5, 7])
        script.fails(
            ".kiln.broadcastsize(5 2 3;4 1)", "*dimension 1 is 4 in item 1 (4 x 1) and 2 before*"
        )
        script.fails(".kiln.sumto(t;3)", "*dimension 1 would go from 3 to 2")
        script.fails(".kiln.densestrides(0W 0W;1 1)", "*more elements than a long can count")
        script.fails(".kiln.densestrides(2 3;1)", "*strides must have 2 items, got 1")
        self.check()


if __name__ == "__main__":
    harness.main()
