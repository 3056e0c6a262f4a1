"""What checked mode costs, beside an unchecked run and beside Oclgrind."""

import sys
from statistics import geometric_mean

from runtimes import ROOT, SYCL_PROGRAMS, URSA, Runtime, sycl_runtime

LEVELS = {"unchecked": "0", "memory": "memory", "full": "1"}
CLEAN = "ursa: the check found no faults"
# Its work-items read levels that others are setting. The result is right either way.
RACY_ROW = "bfs"


def sycl_times(program: str, level: str) -> dict[str, float]:
    """Steady milliseconds by row. A wrong result or an unexpected report ends the benchmark."""
    runs = "3" if level == LEVELS["full"] else "10"
    runtime = sycl_runtime("ursa").with_variables(URSA_CHECK=level, BENCH_RUNS=runs)
    rows = runtime.run_or_exit([SYCL_PROGRAMS / program, "--list"]).stdout.split()
    times = {}
    for row in rows:
        done = runtime.run([SYCL_PROGRAMS / program, row])
        *_, steady, verdict = done.stdout.split() or ("", "")
        is_racy = row == RACY_ROW and "data race" in done.stderr
        if verdict != "ok" or (done.returncode != 0 and not is_racy):
            sys.exit(f"{row}, with URSA_CHECK={level}: {done.stdout}{done.stderr[-1000:]}")
        times[row] = float(steady)
    return times


def check_cost() -> None:
    """Milliseconds of the SYCL workloads under each check, and those over an unchecked run's."""
    for program in ("kernels", "shapes"):
        plain, memory, full = (sycl_times(program, level) for level in LEVELS.values())
        print(f"{program + '.cpp':18}" + "".join(f"{name:>10}" for name in LEVELS))
        for row, base in plain.items():
            times = f"{base:10.2f}{memory[row]:10.2f}{full[row]:10.2f}"
            print(f"{row:18}{times}{memory[row] / base:8.1f}x{full[row] / base:8.1f}x")
        means = (geometric_mean(each[row] / plain[row] for row in plain) for each in (memory, full))
        print(f"{'geometric mean':48}" + "".join(f"{mean:8.1f}x" for mean in means), flush=True)


def opencl_results(runtime: Runtime, runs: int, errors: str) -> dict[str, tuple[float, str]]:
    """Each kernel's best milliseconds, and a digest of its result."""
    command = [str(ROOT / "build/opencl_host"), str(ROOT / "benches/opencl/kernels.cl"), str(runs)]
    done = runtime.run_or_exit(command)
    if done.stderr.strip() != errors:
        sys.exit(f"{runtime.name}: {done.stderr[-1000:]}")
    rows = map(str.split, done.stdout.splitlines())
    return {name: (float(time), digest) for name, time, digest in rows}


def oclgrind() -> None:
    """Milliseconds of OpenCL kernels under Oclgrind's race detection and under the full check."""
    theirs = opencl_results(Runtime("oclgrind", ("oclgrind", "--data-races")), 2, "")
    ours = opencl_results(Runtime("ursa", (URSA, "run", "--check", "--")), 10, CLEAN)
    print(f"{'':18}{'oclgrind':>10}{'ursa':>10}")
    gains = []
    for name, (slow, want) in theirs.items():
        quick, got = ours[name]
        if got != want:
            sys.exit(f"{name}: the results differ")
        gains.append(slow / quick)
        print(f"{name:18}{slow:10.1f}{quick:10.2f}{gains[-1]:8.0f}x")
    print(f"{'geometric mean':38}{geometric_mean(gains):8.0f}x")
