"""`ursa run --gpu`, with clients that would otherwise find no device."""

import re

import pytest

MKL = """
import dpnp, numpy
a = numpy.arange(64.0).reshape(8, 8)
b = dpnp.asarray(a, device="gpu")
assert numpy.allclose((b @ b).asnumpy(), a @ a)
assert numpy.allclose(dpnp.fft.fft(b).asnumpy(), numpy.fft.fft(a))
assert b.sycl_device.is_gpu
"""


@pytest.fixture
def on_two_gpus(root, run, dpcpp, sycl_program):
    def on_two_gpus(*cases, flags=(), status=0):
        command = [root / "dist/bin/ursa", "run", "--devices=2", *flags, sycl_program("gpus-g")]
        return run(*command, *cases, env={"LD_LIBRARY_PATH": dpcpp / "lib"}, status=status)

    return on_two_gpus


def test_code_for_several_gpus_runs(on_two_gpus):
    assert on_two_gpus().stdout.count("PASS") == 7


def test_a_check_finds_no_fault_in_it(on_two_gpus):
    assert on_two_gpus(flags=["--check"]).stderr == "ursa: the check found no faults\n"


def test_a_check_finds_the_host_in_device_memory(on_two_gpus):
    done = on_two_gpus("host_reads_device_memory", flags=["--check"], status=1)
    assert "PASS" in done.stdout
    assert re.match(
        r"ursa: host access to device memory\n.* offset 20 of a USM allocation of 16384 bytes\n"
        r"  used by\n +host_reads_device_memory.* at .*gpus\.cpp:\d+\n",
        done.stderr,
    )


def test_a_check_finds_a_peer_that_was_not_enabled(on_two_gpus):
    done = on_two_gpus("reaches_a_peer_unasked", flags=["--check"], status=1)
    assert done.stderr.endswith("found 1 × pointer to another device's memory\n")


@pytest.mark.full
def test_onemkl_keeps_to_its_code_for_the_cpu(root, run, venv):
    run(root / "dist/bin/ursa", "run", "--gpu", venv("dpnp") / "bin/python", "-c", MKL)
