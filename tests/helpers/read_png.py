"""Decodes a PNG file by the specification. Prints its height, width and channels, then its bytes.

Usage: read_png.py FILE
"""

import struct
import sys
import zlib
from pathlib import Path

CHANNELS = {0: 1, 4: 2, 2: 3, 6: 4}


def predictions(left, above, corner):
    paeth = min((left, above, corner), key=lambda near: abs(left + above - corner - near))
    return [0, left, above, (left + above) // 2, paeth]


def decode(data):
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        chunks[name] = chunks.get(name, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height, depth, colour = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    assert depth == 8
    step = CHANNELS[colour]
    stream = iter(zlib.decompress(chunks[b"IDAT"]))
    rows = [[0] * (step + width * step)]
    for _ in range(height):
        method, above, row = next(stream), rows[-1], [0] * step
        for i in range(width * step):
            guess = predictions(row[i], above[i + step], above[i])[method]
            row.append((next(stream) + guess) % 256)
        rows.append(row)
    return [height, width, step], [value for row in rows[1:] for value in row[step:]]


if __name__ == "__main__":
    for numbers in decode(Path(sys.argv[1]).read_bytes()):
        print(*numbers)
