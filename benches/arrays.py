"""Array workloads on dpnp, checked against NumPy. Usage and output are as in sycl/harness.hpp.

With BENCH_ARRAYS=numpy, NumPy itself is timed.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy

Array = Any
Workload = Callable[[ModuleType, Array], Array]


def elementwise(xp: ModuleType, a: Array) -> Array:
    b = a * 2 + 1
    return xp.where(a > 0.5, b * b - a, (a - b) / 3)


def transcendental(xp: ModuleType, a: Array) -> Array:
    return xp.exp(-a) * xp.sin(a * 7) + xp.log1p(a) * xp.tanh(a)


def sum_of_rows(xp: ModuleType, a: Array) -> Array:
    return xp.sum(a, axis=1)


def sum_of_columns(xp: ModuleType, a: Array) -> Array:
    return xp.sum(a, axis=0)


def sort(xp: ModuleType, a: Array) -> Array:
    return xp.sort(a)


def cumulative_sum(xp: ModuleType, a: Array) -> Array:
    return xp.cumsum(a)


def stencil(xp: ModuleType, a: Array) -> Array:
    return 0.2 * (a[1:-1, 1:-1] + a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])


def small_arrays(xp: ModuleType, a: Array) -> Array:
    b = a
    for _ in range(100):
        b = xp.sqrt(b * a + a)
    return b


# The shape and type of each workload's input.
INPUTS: dict[Workload, tuple[tuple[int, ...], str]] = {
    elementwise: ((2_000_000,), "float32"),
    transcendental: ((1_000_000,), "float64"),
    sum_of_rows: ((2000, 2000), "float32"),
    sum_of_columns: ((2000, 2000), "float32"),
    sort: ((500_000,), "float32"),
    cumulative_sum: ((2_000_000,), "float64"),
    stencil: ((1200, 1200), "float64"),
    small_arrays: ((256,), "float64"),
}


def report(xp: ModuleType, workload: Workload) -> bool:
    shape, dtype = INPUTS[workload]
    host = numpy.random.default_rng(1).random(shape).astype(dtype)
    want, values = workload(numpy, host), xp.asarray(host)
    tolerance = 1e-4 if dtype == "float32" else 1e-10
    times, right = [], True
    for _ in range(1 + int(os.environ.get("BENCH_RUNS", "10"))):
        start = time.perf_counter()
        result = workload(xp, values)
        if xp is not numpy:
            result.sycl_queue.wait()
        times.append((time.perf_counter() - start) * 1000)
        got = result if xp is numpy else xp.asnumpy(result)
        right &= numpy.allclose(got, want, rtol=tolerance, atol=tolerance)
    print(workload.__name__, times[0], min(times[1:]), "ok" if right else "WRONG", sep="\t")
    return right


def main() -> None:
    by_name = {workload.__name__: workload for workload in INPUTS}
    if sys.argv[1:] == ["--list"]:
        print(*by_name, sep="\n")
        return
    xp = importlib.import_module(os.environ.get("BENCH_ARRAYS", "dpnp"))
    print("#", "NumPy" if xp is numpy else xp.empty(1).sycl_device.sycl_platform.name, flush=True)
    sys.exit(not all([report(xp, by_name[name]) for name in sys.argv[1:] or by_name]))


if __name__ == "__main__":
    main()
