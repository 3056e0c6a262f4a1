"""hashcat's own benchmark, which begins with a self-test.

The first time is that of a whole process with empty caches. The steady time is for a fixed number
of hashes, at the rate that it reports.
"""

import subprocess
import sys
import time

from harness import Row, report, unpacked, with_unpacked_libraries

FOLDER = "usr/share/hashcat"


def hashes_per_second(mode: int) -> float:
    """0 if it fails."""
    # Without --force it refuses the runtimes whose versions it does not know.
    options = f"--benchmark --hash-type {mode} --opencl-device-types 1 --machine-readable --force"
    done = subprocess.run(
        [unpacked(FOLDER) / "hashcat", *options.split(), "--hwmon-disable"],
        env=with_unpacked_libraries(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    print(done.stdout, file=sys.stderr)
    results = [line for line in done.stdout.splitlines() if line.startswith(f"1:{mode}:")]
    is_right = results and "self-test failed" not in done.stdout
    return float(results[0].rpartition(":")[2]) if is_right else 0


def benchmark(mode: int, hashes: float, repeats: int = 0) -> Row:
    """Any repeats keep the caches."""
    for cached in unpacked(FOLDER).glob("kernels/*"):
        cached.unlink()
    start = time.perf_counter()
    rates = [hashes_per_second(mode)]
    whole = time.perf_counter() - start
    rates += [hashes_per_second(mode) for _ in range(repeats)]
    return Row(1000 * whole, 1000 * hashes / max(1, *rates), min(rates) > 0)


def md5() -> Row:
    return benchmark(0, hashes=1e8)


def sha256() -> Row:
    return benchmark(1400, hashes=1e8)


def bcrypt() -> Row:
    """It times a single batch of a few milliseconds, where the others run for four seconds."""
    return benchmark(3200, hashes=100, repeats=2)


if __name__ == "__main__":
    report(md5, sha256, bcrypt)
