"""Fourier transforms, sample frequencies and windows."""

import torch
from forms import check
from oracle import Raw, q


def transforms(script):
    real = torch.randn(2, 3, 4, dtype=torch.float64)
    complex_signal = torch.randn(2, 3, 4, dtype=torch.complex128)
    no_length, no_size = Raw("0N"), Raw("()")
    along_one = [
        ([], {}),
        ([5], {"n": 5}),
        ([no_length, 1], {"dim": 1}),
        (["ortho"], {"norm": "ortho"}),
        ([4, 0, "forward"], {"n": 4, "dim": 0, "norm": "forward"}),
        ([3, -1, Raw("`")], {"n": 3}),
    ]
    along_several = [
        ([], {}),
        ([[2, 5]], {"s": (2, 5)}),
        ([no_size, [0, 1]], {"dim": (0, 1)}),
        (["ortho"], {"norm": "ortho"}),
        ([[3, 4], [2, 0], "forward"], {"s": (3, 4), "dim": (2, 0), "norm": "forward"}),
    ]
    for transform in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
        signals = [real] if transform in ("rfft", "ihfft") else [real, complex_signal]
        for rank, choices in (("", along_one), ("2", along_several), ("n", along_several)):
            function = getattr(torch.fft, transform + rank)
            for x in signals:
                for options, named in choices:
                    check(script, transform + rank, [x, *options], function(x, **named))
    check(script, "fft", [torch.arange(5)], torch.fft.fft(torch.arange(5)))
    for name in ("fftshift", "ifftshift"):
        for options in ([], [1], [[0, 1]]):
            check(
                script, name, [real, *options], getattr(torch.fft, name)(real, *options), out=False
            )


def frequencies(script):
    for name in ("fftfreq", "rfftfreq"):
        function = getattr(torch.fft, name)
        script.close(f"return {name} 5", function(5))
        script.close(f"return {name} 6 2", function(6, 2))
        script.close(f"return {name}(5;`double)", function(5, dtype=torch.float64))
        script.close(f"return {name}(5;.3;`double)", function(5, 0.3, dtype=torch.float64))
        script.close(f"{name}(5;t:tensor 0#0e); return t", function(5))
        script.close(f"{name}(5;.3;t:tensor 0#0f); return t", function(5, 0.3, dtype=torch.float64))


def windows(script):
    for name, own in (
        ("bartlett", []),
        ("blackman", []),
        ("hann", []),
        ("hamming", [[True, 0.6], [False, 0.6, 0.3]]),
        ("kaiser", [[True, 3], [False, 7.5]]),
    ):
        function = getattr(torch, name + "_window")
        for length in (0, 1):
            script.close(f"return {name} {length}", function(length))
        for options in ([], [False], *own):
            arguments = ";".join(q(argument) for argument in (7, *options))
            script.close(f"return {name}({arguments})", function(7, *options))
            expected = function(7, *options, dtype=torch.float64)
            script.close(f"return {name}({arguments};`double`grad)", expected)


def cases(script):
    transforms(script)
    frequencies(script)
    windows(script)
