"""`ursa run --gpu`, with clients that would otherwise find no device."""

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


@pytest.mark.full
def test_onemkl_keeps_to_its_code_for_the_cpu(root, run, venv):
    run(root / "dist/bin/ursa", "run", "--gpu", venv("dpnp") / "bin/python", "-c", MKL)
