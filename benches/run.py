#!/usr/bin/env python3
"""Runs the benchmarks that are named, or all of them. `make bench` builds what they need."""

import argparse
from collections.abc import Callable

import apps
import chart
import checks
import compare
import compile_time
import offload
import process
from runtimes import (
    ROOT,
    SYCL_PROGRAMS,
    URSA,
    Runtime,
    installed,
    opencl_runtimes,
    python_runtimes,
    sycl_runtimes,
    with_latest_intel,
)


def sycl() -> None:
    """SYCL workloads, against the fastest rival on each row."""
    runtimes = with_latest_intel(sycl_runtimes(installed("install-peers"), URSA))
    for program in ("kernels", "shapes"):
        compare.print_table(compare.best_times(runtimes, [SYCL_PROGRAMS / program]))


def dpnp() -> None:
    """dpnp workloads, against Intel's runtime. NumPy's times stand beside them."""
    venv = installed("install-venv", "dpnp")
    numpy = Runtime("numpy", [venv / "bin/python"], {"BENCH_ARRAYS": "numpy"})
    runtimes = {"numpy": numpy} | python_runtimes(venv)
    compare.print_table(compare.best_times(runtimes, [ROOT / "benches/arrays.py"]))


def functions() -> None:
    """The common maths functions, in both precisions, with and without fast-math."""
    python = installed("install-venv", "pyopencl") / "bin/python"
    runtimes = {name: it for name, it in opencl_runtimes().items() if name in ("intel", "ursa")}
    compare.print_table(compare.best_times(runtimes, [python, ROOT / "benches/functions.py"]))


BENCHMARKS: list[Callable[[], None]] = [
    sycl,
    process.startup,
    process.threads,
    process.workload_size,
    compile_time.idle,
    compile_time.kernel_length,
    compile_time.kernel_count,
    checks.check_cost,
    checks.oclgrind,
    apps.apps,
    offload.openmp,
    functions,
    dpnp,
    process.dpctl_tests,
    chart.chart,
]


def main() -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(by_name))
    names = parser.parse_args().names or list(by_name)
    if unknown := [name for name in names if name not in by_name]:
        parser.error(f"no benchmark is named {unknown[0]}; there are {', '.join(by_name)}")
    for name in names:
        print(f"\n{name}: {by_name[name].__doc__}", flush=True)
        by_name[name]()


if __name__ == "__main__":
    main()
