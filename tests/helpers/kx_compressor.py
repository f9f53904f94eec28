"""Has KX's C library compress messages.

Usage: kx_compressor.py LIBRARY FOLDER. FOLDER/values holds -8! of a general list. For its item x at
position i, FOLDER/i gets the asynchronous message ("note";x) as the library sends it.

The library's b9 compresses in no mode. Only its `k` does, to a peer that is not 127.0.0.1, so this
program connects to itself at another loopback address.
"""

import ctypes
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HOST = "127.0.0.2"
ITEMS_OFFSET = 16
BYTE_TYPE = 4


def record(listener, folder):
    connection, _ = listener.accept()
    with connection, connection.makefile("rb") as stream:
        while stream.read(1) not in (b"\0", b""):
            pass
        connection.sendall(b"\3")
        for number, header in enumerate(iter(lambda: stream.read(8), b"")):
            body = stream.read(int.from_bytes(header[4:], "little") - len(header))
            (folder / str(number)).write_bytes(header + body)


def decoded_items(library, message):
    vector = library.ktn(BYTE_TYPE, ctypes.c_int64(len(message)))
    ctypes.memmove(vector + ITEMS_OFFSET, message, len(message))
    values = library.d9(ctypes.c_void_p(vector))
    count = ctypes.c_int64.from_address(values + ITEMS_OFFSET - 8).value
    return (ctypes.c_void_p * count).from_address(values + ITEMS_OFFSET)


def main(path, folder):
    library = ctypes.CDLL(path)
    library.ktn.restype = library.d9.restype = ctypes.c_void_p
    with socket.create_server((HOST, 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(60)
        recording = pool.submit(record, listener, folder)
        handle = library.khp(HOST.encode(), listener.getsockname()[1])
        try:
            for item in decoded_items(library, (folder / "values").read_bytes()):
                library.k(-handle, b"note", ctypes.c_void_p(item), None)
        finally:
            library.kclose(handle)
        recording.result()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
