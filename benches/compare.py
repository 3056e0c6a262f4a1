#!/usr/bin/env python3
"""Times one benchmark binary on Ursa and on each rival, in interleaved rounds.

A row's speed-up is the fastest rival's time over Ursa's, so above 1 is a win.
Every process starts with an empty kernel cache. Without --ursa only the rivals run.
"""

import argparse
import math
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

from runtimes import URSA, Command, Runtime, sycl_runtimes

RIVALS = ("intel-2026", "intel", "intel-scalar", "pocl")


class Pair(NamedTuple):
    """Milliseconds, or speed-ups: of the first run and of the steady state."""

    first: float
    steady: float


FAILED = Pair(math.inf, math.inf)
Rows = dict[str, Pair]


def least(pairs: Iterable[Pair]) -> Pair:
    return Pair(*map(min, zip(*pairs, strict=True)))


def run_once(runtime: Runtime, program: Command, workloads: Sequence[str]) -> Rows:
    """Times the workloads. One that a rival gets wrong, or crashes on, takes an infinite time."""
    done = runtime.run([*program, *workloads])
    header, *lines = done.stdout.splitlines() or [""]
    if not header:
        sys.exit(f"{runtime.name}: exit status {done.returncode}: {done.stderr[-300:]}")
    if ("ursa" in header.lower()) != (runtime.name == "ursa"):
        sys.exit(f"{runtime.name}: ran on the wrong platform: {header}")

    rows = {
        workload: Pair(float(first), float(steady)) if verdict == "ok" else FAILED
        for workload, first, steady, verdict in (line.split("\t") for line in lines)
    }
    unfinished = workloads[len(lines) :]
    rows |= dict.fromkeys(unfinished[:1], FAILED)
    if runtime.name == "ursa" and done.returncode != 0:
        failed = [workload for workload, times in rows.items() if times == FAILED]
        sys.exit(f"ursa: exit status {done.returncode}, failed {failed}: {done.stderr[-300:]}")
    return rows | (run_once(runtime, program, unfinished[1:]) if unfinished[1:] else {})


def best_times(
    runtimes: dict[str, Runtime], program: Command, workloads: Sequence[str] = (), rounds: int = 3
) -> dict[str, Rows]:
    """Each runtime's best times; with no `workloads`, for all that the program lists."""
    any_runtime = next(iter(runtimes.values()))
    workloads = workloads or any_runtime.run_or_exit([*program, "--list"]).stdout.split()
    runs = [
        {name: run_once(runtime, program, workloads) for name, runtime in runtimes.items()}
        for _ in range(rounds)
    ]
    return {
        name: {workload: least(run[name][workload] for run in runs) for workload in workloads}
        for name in runtimes
    }


def speed_ups(times: dict[str, Rows]) -> Rows:
    gains, rivals = {}, [rows for name, rows in times.items() if name in RIVALS]
    for workload, ours in times.get("ursa", {}).items() if rivals else ():
        theirs = least(rows[workload] for rows in rivals)
        gains[workload] = Pair(theirs.first / ours.first, theirs.steady / ours.steady)
    return gains


def summary(gains: Rows) -> dict[str, float]:
    steady = [gain.steady for gain in gains.values()]
    return {
        "mean": geometric_mean(steady),
        "median": median(steady),
        "worst": min(steady),
        "first": geometric_mean(gain.first for gain in gains.values()),
    }


def print_table(times: dict[str, Rows]) -> None:
    gains = speed_ups(times)
    print(f"{'first / steady ms':18}" + "".join(f"{name:>18}" for name in times))
    for workload in next(iter(times.values())):
        line = f"{workload:18}"
        line += "".join("{:9.0f} /{:7.2f}".format(*rows[workload]) for rows in times.values())
        print(line + ("{:8.2f}x /{:5.2f}x".format(*gains[workload]) if gains else ""))
    if gains:
        print(", ".join(f"{name} {value:.2f}x" for name, value in summary(gains).items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("workloads", nargs="*")
    parser.add_argument("--peers", type=Path, required=True, help="the folder install-peers prints")
    parser.add_argument("--ursa", type=Path, help="path of the ursa command")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--mean", type=float, default=0, help="least steady geometric mean")
    parser.add_argument("--median", type=float, default=0, help="least steady median")
    parser.add_argument("--worst", type=float, default=0, help="least steady speed-up of any row")
    parser.add_argument("--first", type=float, default=0, help="least first-run geometric mean")
    args = parser.parse_args()

    runtimes = sycl_runtimes(args.peers, args.ursa or URSA)
    if not args.ursa:
        del runtimes["ursa"]
    times = best_times(runtimes, [args.binary.absolute()], args.workloads, args.rounds)
    print_table(times)
    if args.ursa:
        figures = summary(speed_ups(times))
        sys.exit(any(value < getattr(args, name) for name, value in figures.items()))


if __name__ == "__main__":
    main()
