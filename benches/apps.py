"""Times unmodified OpenCL applications, each through its driver in applications/.

APPS and ON, in the environment, pick applications and runtimes. A runtime that is left out is
shown with the times of its last run, which are kept in build/applications.json.
"""

import json
import os
import sys
from collections.abc import Collection, Sequence
from statistics import geometric_mean

import compare
from compare import Pair, Rows
from runtimes import ROOT, installed, opencl_runtimes, with_latest_intel

APPLICATIONS = ("hashcat", "opencv", "clblast", "pyfai", "darktable", "pyopencl")
KEPT = ROOT / "build/applications.json"
# The applications' own caches are off, so that every first run compiles.
SETTINGS = {
    "PYOPENCL_NO_CACHE": "1",
    "OPENCV_OPENCL_CACHE_ENABLE": "0",
    "OPENCV_OPENCL_DEVICE": ":CPU:",
}


def chosen(variable: str, known: Collection[str], usual: Sequence[str]) -> Sequence[str]:
    names = os.environ.get(variable, "").split() or usual
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"{variable} names {unknown[0]}; there are {', '.join(known)}")
    return names


def update_kept(application: str, times: dict[str, Rows]) -> dict[str, Rows]:
    """Keeps the times, and gives them with those that other runtimes had on the same workloads."""
    kept = json.loads(KEPT.read_text()) if KEPT.exists() else {}
    kept[application] = kept.get(application, {}) | times
    KEPT.parent.mkdir(exist_ok=True)
    KEPT.write_text(json.dumps(kept))
    workloads = next(iter(times.values())).keys()
    return {
        runtime: {workload: Pair(*pair) for workload, pair in rows.items()}
        for runtime, rows in sorted(kept[application].items())
        if rows.keys() == workloads
    }


def apps() -> None:
    """Six OpenCL applications, against the fastest rival on each row. APPS= and ON= pick some."""
    applications = chosen("APPS", APPLICATIONS, APPLICATIONS)
    known = with_latest_intel(opencl_runtimes())
    variables = SETTINGS | {"BENCH_UNPACKED": str(installed("install-apps"))}
    names = chosen("ON", known, ("intel-2026", "intel", "pocl", "ursa"))
    runtimes = {name: known[name].with_variables(**variables) for name in names}
    python, summaries = installed("install-venv", "apps") / "bin/python", []
    for application in applications:
        driver = [python, ROOT / f"benches/applications/with_{application}.py"]
        times = update_kept(application, compare.best_times(runtimes, driver, rounds=1))
        earlier = [name for name in times if name not in runtimes]
        print(f"\n{application}" + (f" (kept: {', '.join(earlier)})" if earlier else ""))
        compare.print_table(times)
        sys.stdout.flush()
        if gains := compare.speed_ups(times):
            summaries.append(compare.summary(gains))
    if summaries:
        mean, first = (geometric_mean(it[key] for it in summaries) for key in ("mean", "first"))
        worst = min(it["worst"] for it in summaries)
        print(f"\nOver applications: mean {mean:.2f}x, worst row {worst:.2f}x, first {first:.2f}x")
