"""The pixels that `png` writes, as read_png.py decodes them."""

import sys

import torch
from oracle import quoted

OPTIONAL_PART = "libpng"


def cases(script):
    script.do('folder:first system"mktemp -d"; file:`$":",folder,"/new/image.png"')
    script.do(f"decoder:{quoted(sys.executable + ' helpers/read_png.py ')}")
    script.do("pixels:{value each system decoder,1_string x}")
    script.do('clean:{system"rm -r ",folder}')
    script.fails("png(file;32 32 3#0)", "png: x must be channels x height x width*")

    def check(code, image):
        rows = image.permute(1, 2, 0)
        script.match(f"pixels png(file;{code})", [list(rows.shape), rows.flatten()])

    for channels in (1, 2, 3, 4):
        x = torch.randint(256, (channels, 5, 7))
        script.let(x=x)
        check("x", x)
        check("transpose(tensor(x;`byte);1;2)", x.transpose(1, 2))
    check("1 2 2#-3 1.7 255 300e", torch.tensor([[[0, 1], [255, 255]]]))
    script.fails('png(`$string[file],"/below.png";x)', "png: cannot write *")
    script.fails('png(`$":",folder;x)', "png: cannot write *")
    script.do("clean[]")
