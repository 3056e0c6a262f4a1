"""The MPI example, under Open MPI on this machine."""

import os
import re

import pytest

HOST_CHECKSUM = """
import numpy as np
rows, columns = np.ogrid[:509, :766]
plate = np.pad(((rows * 7 + columns * 13) % 101).astype(np.float32), 1)
for _ in range(200):
    plate = np.pad((plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]) / 4, 1)
bits = plate[1:-1].ravel().view(np.uint32)
print("checksum", np.sum(bits * np.arange(1, bits.size + 1, dtype=np.uint64)))
"""


@pytest.fixture
def mpirun(run, root, dpcpp, sycl_program, tmp_path):
    env = {"LD_LIBRARY_PATH": dpcpp / "lib", "URSA_CACHE_DIR": tmp_path, "URSA_LOG": "info"}
    # Shared memory alone, so that no network interface is touched.
    local = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--oversubscribe"]
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    program = root / "dist/bin/ursa", "run", "--", sycl_program("heat")
    return lambda *options: run("mpirun", *local, *as_root, *options, *program, env=env)


def test_any_number_of_ranks_gives_numpys_answer(mpirun, run, venv):
    expected = run(venv("dpctl") / "bin/python", "-c", HOST_CHECKSUM).stdout
    for ranks in "4", "2", "1":
        assert expected in mpirun("-n", ranks).stdout


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_bound_ranks_keep_to_their_own_cpus(mpirun):
    report = mpirun("-n", "2", "--use-hwthread-cpus", "--bind-to", "hwthread").stdout
    first, second = re.findall(r"rank \d: 1 compute units on CPUs (\d+)\n", report)
    assert first != second


def test_ranks_share_the_cache(mpirun):
    cold, warm = (mpirun("-n", "2", "--bind-to", "none").stderr for _ in range(2))
    assert re.search(r"compiled \S*diffuse", cold)
    assert len(re.findall(r"found \S*diffuse\S* in the cache", warm)) >= 2
