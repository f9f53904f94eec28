"""Runs the benchmarks, or those named.

Usage: run.py RUNNER [NAME..]. Only the ratios of one run mean anything: times move with the load.
"""

import importlib
import sys

BENCHMARKS = [
    *("calls", "tables", "scoring", "streams", "serving", "imported", "precision"),
    *("training", "accuracy", "distributed", "gpu"),
]

if __name__ == "__main__":
    for name in sys.argv[2:] or BENCHMARKS:
        if name not in BENCHMARKS:
            sys.exit(f"there is no benchmark {name}: choose from {' '.join(BENCHMARKS)}")
        print(f"\n## {name}\n", flush=True)
        importlib.import_module(name).main(sys.argv[1])
