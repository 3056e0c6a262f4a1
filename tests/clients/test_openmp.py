"""Programs from `icx`, `icpx` and `ifx` with `-fiopenmp -fopenmp-targets=spir64`."""

import os

import pytest
from conftest import installed

CPP_CASES = 13


@pytest.fixture
def offloaded(root, run, tmp_path):
    """Builds a source file, and gives a function that runs it under `ursa run`."""

    def offloaded(compiler, source, *flags):
        name = "ifx" if compiler == "ifx" else "openmp"
        peer = installed("install-peers", name) / name
        tools = {"PATH": f"{peer / 'bin'}:{os.environ['PATH']}"}
        offload = "-fiopenmp", "-fopenmp-targets=spir64"
        run(compiler, *offload, root / source, *flags, "-o", "program", env=tools, cwd=tmp_path)
        # Intel's CPU runtime is on offer too, and the host is not.
        env = {
            "LD_LIBRARY_PATH": peer / "lib",
            "OCL_ICD_VENDORS": peer / "etc/OpenCL/vendors",
            "OMP_TARGET_OFFLOAD": "mandatory",
        }

        def start(*arguments, flags=(), status=0):
            command = root / "dist/bin/ursa", "run", *flags, "--", tmp_path / "program"
            return run(*command, *arguments, env=env | {"BENCH_RUNS": "2"}, status=status)

        return start

    return offloaded


def test_the_example(offloaded):
    done = offloaded("icx", "examples/openmp/pi.c", "-O2")()
    assert (done.stdout, done.stderr) == ("pi is 3.141592654, on the device\n", "")


@pytest.mark.parametrize("level", ["-O2", "-O0"])
def test_cpp_features(offloaded, level):
    done = offloaded("icpx", "tests/clients/openmp/features.cpp", level)()
    assert done.stdout.count("PASS ") == CPP_CASES
    assert "\nprintf: 42 ok\nPASS device_printf" in done.stdout
    assert done.stderr == ""


def test_a_check_finds_an_overrun_of_mapped_data_and_nothing_else(offloaded):
    features = offloaded("icpx", "tests/clients/openmp/features.cpp", "-O2", "-g")
    assert features(flags=["--check"]).stderr == "ursa: the check found no faults\n"
    report = features("overrun", flags=["--check"], status=1).stderr
    assert "out-of-bounds access in kernel " in report
    assert "features.cpp:" in report


def test_benchmark_results_are_right(offloaded):
    done = offloaded("icpx", "benches/openmp/kernels.cpp", "-O2", "-lOpenCL")()
    assert done.stdout.startswith("# Ursa\n")
    assert done.stdout.count("\tok\n") == 8


@pytest.mark.full
@pytest.mark.parametrize("level", ["-O2", "-O0"])
def test_fortran_features(offloaded, level):
    flags = level, "-fopenmp-target-do-concurrent"
    done = offloaded("ifx", "tests/clients/openmp/features.f90", *flags)()
    assert done.stdout.count("PASS ") == 5
