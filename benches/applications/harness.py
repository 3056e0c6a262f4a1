"""What the applications' drivers share. Their usage and output are as in ../sycl/harness.hpp."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyopencl

Array = Any

LIBRARIES = "usr/lib/x86_64-linux-gnu"

# After its first run, a workload is repeated for this long, and at least so many times.
STEADY_SECONDS = 0.7
LEAST_REPEATS = 2
# A workload that takes longer ends the process. PoCL's compiler does not finish one of pyFAI's.
LONGEST_SECONDS = 100


class Row(NamedTuple):
    first_ms: float
    steady_ms: float
    is_right: bool


def device() -> Any:
    return pyopencl.get_platforms()[0].get_devices()[0]


@cache
def context() -> Any:
    """It is kept, since on Intel's runtime a queue does not keep it alive."""
    return pyopencl.Context([device()])


@cache
def queue() -> Any:
    return pyopencl.CommandQueue(context())


def unpacked(path: str) -> Path:
    """A path in the folder that scripts/install-apps has filled."""
    return Path(os.environ["BENCH_UNPACKED"], path)


def with_unpacked_libraries() -> dict[str, str]:
    """The environment for a program from that folder."""
    folders = [unpacked("usr/lib"), unpacked(LIBRARIES)]
    folders += [unpacked(LIBRARIES) / name for name in ("darktable", "pulseaudio")]
    earlier = filter(None, [os.environ.get("LD_LIBRARY_PATH")])
    return os.environ | {"LD_LIBRARY_PATH": ":".join([*earlier, *map(str, folders)])}


def repeat(run: Callable[[], Any], is_right: Callable[[Any], Any]) -> Row:
    """Times `run`, which must wait for the device, and checks its first result and its last."""

    def timed() -> tuple[float, Any]:
        start = time.perf_counter()
        result = run()
        return time.perf_counter() - start, result

    first, result = timed()
    was_right = bool(is_right(result))
    later: list[float] = []
    while len(later) < LEAST_REPEATS or sum(later) < STEADY_SECONDS:
        seconds, result = timed()
        later.append(seconds)
    return Row(1000 * first, 1000 * min(later), was_right and bool(is_right(result)))


def report_all(names: Iterable[str], measure: Callable[[Sequence[str]], Iterable[Row]]) -> None:
    """The main function of a driver that measures the chosen workloads together."""
    if sys.argv[1:] == ["--list"]:
        print(*names, sep="\n")
        return
    print("#", device().platform.name, flush=True)
    chosen, are_right = sys.argv[1:] or list(names), True
    for name, row in zip(chosen, measure(chosen), strict=True):
        verdict = "ok" if row.is_right else "WRONG"
        print(name, row.first_ms, row.steady_ms, verdict, sep="\t", flush=True)
        are_right &= row.is_right
    sys.exit(not are_right)


def report(*workloads: Callable[[], Row]) -> None:
    """The main function of a driver with a function for each workload."""
    by_name = {workload.__name__: workload for workload in workloads}

    def measure(name: str) -> Row:
        signal.alarm(LONGEST_SECONDS)
        return by_name[name]()

    report_all(by_name, lambda chosen: map(measure, chosen))
