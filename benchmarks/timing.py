"""What the benchmarks share."""

import platform
import time
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_info

from surrolab.core.numerics.threads import CORES


def best_time(work, budget=1.0):
    """The shortest of as many calls as fit in `budget` seconds, and the last call's result."""
    times = []
    while sum(times) < budget:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def describe_machine(*packages):
    kernels = {each.get("architecture") for each in threadpool_info()} - {None}
    print(f"{CORES} cores, {platform.machine()}, OpenBLAS kernel {', '.join(kernels)}.")
    versions = (f"{name} {version(name)}" for name in ("numpy", "scipy", *packages))
    print(f"Python {platform.python_version()}, {', '.join(versions)}.")
