"""Whole processes: start-up, threads, growth with the workload, and dpctl's tests."""

import tempfile
import time
from statistics import median

from compare import best_times
from runtimes import (
    ROOT,
    SYCL_PROGRAMS,
    Command,
    Runtime,
    installed,
    python_runtimes,
    sycl_runtime,
)


def timed(runtime: Runtime, command: Command, cache: str) -> tuple[float, str]:
    """The seconds that `command` takes, and its standard error."""
    start = time.perf_counter()
    errors = runtime.run_or_exit(command, cache).stderr
    return time.perf_counter() - start, errors


def startup() -> None:
    """Time and peak memory of a whole small SYCL process, with a warm cache."""
    intel = sycl_runtime("intel")
    runtimes = {
        "intel": intel,
        "intel, disk cache": intel.with_variables(SYCL_CACHE_PERSISTENT="1"),
        "ursa": sycl_runtime("ursa"),
    }
    command: Command = ["time", "--format=%M", SYCL_PROGRAMS / "saxpy"]
    for name, runtime in runtimes.items():
        with tempfile.TemporaryDirectory() as cache:
            _filling_cache, *warm = (timed(runtime, command, cache) for _ in range(11))
        seconds, kibibytes = min(warm)
        print(f"{name:18}{seconds * 1000:9.1f} ms{int(kibibytes) / 1024:9.1f} MiB")


def compare_settings(
    variable: str, values: tuple[str, str], workloads: list[str], rounds: int
) -> None:
    """Prints Ursa's best steady times under two values of a variable, and their ratio.

    A shared host changes speed from second to second, so two best times may come from different
    states of it. The last column compares only neighbouring runs: it is the median of their ratios.
    """
    runtimes = {value: sycl_runtime("ursa").with_variables(**{variable: value}) for value in values}
    print(f"{variable:18}" + "".join(f"{title:>9}" for title in (*values, "best", "median")))
    for workload in workloads:
        program = [SYCL_PROGRAMS / "kernels"]
        runs = [best_times(runtimes, program, [workload], rounds=1) for _ in range(rounds)]
        pairs = [[run[value][workload].steady for value in values] for run in runs]
        before, after = map(min, zip(*pairs, strict=True))
        typical = median(second / first for first, second in pairs)
        print(f"{workload:18}{before:9.2f}{after:9.2f}{after / before:8.2f}x{typical:8.2f}x")


def threads() -> None:
    """Milliseconds of the compute-bound rows, on two threads and on one."""
    rows = ["sgemm_naive", "sgemm_tiled", "nbody", "black_scholes", "mandelbrot", "hash"]
    # One pair says little: a shared core's speed can change by half between two runs.
    compare_settings("URSA_THREADS", ("2", "1"), rows, rounds=45)


def workload_size() -> None:
    """Milliseconds of workloads, and of the same ten times as large."""
    rows = ["launch_chain", "triad", "black_scholes", "hash", "histogram"]
    compare_settings("BENCH_SCALE", ("1", "10"), rows, rounds=3)


def dpctl_tests() -> None:
    """Seconds for a fixed 3% of dpctl's tests, with an empty cache and then a warm one."""
    command: Command = [ROOT / "tests/clients/suite.py", "dpctl", "--shard=1/33"]
    seconds = {}
    for name, runtime in python_runtimes(installed("install-venv", "dpctl")).items():
        with tempfile.TemporaryDirectory() as cache:
            for state in ("empty", "warm") if name == "ursa" else ("empty",):
                seconds[name, state], _ = timed(runtime, command, cache)
                gain = seconds["intel", "empty"] / seconds[name, state]
                print(f"{name + ', ' + state:18}{seconds[name, state]:9.1f} s{gain:8.2f}x")
