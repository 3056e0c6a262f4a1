"""Self-checking tour of dpctl and dpnp on Ursa.

Usage: python python_smoke.py [CASE...]      (no names: every case)
"""

import sys

import dpctl
import dpctl.program
import numpy as np

try:
    import dpnp
except ImportError:  # The first five cases need only dpctl, up to 0.21.
    dpnp = None
try:
    from dpctl import tensor
except ImportError:  # dpctl 0.22 moved it into dpnp.
    from dpnp import tensor

A = np.arange(64.0).reshape(8, 8) % 7 + 9 * np.eye(8)


def listed():
    assert "Ursa" in [device.sycl_platform.name for device in dpctl.get_devices()]


def default_queue():
    assert dpctl.SyclQueue().sycl_device.is_cpu


def cpu_queue():
    assert dpctl.SyclQueue("cpu").sycl_device.is_cpu


def ursa():
    """Ursa's device, even where another runtime's is the default."""
    return next(d for d in dpctl.get_devices() if d.sycl_platform.name == "Ursa")


def tensor_sum():
    assert int(tensor.sum(tensor.arange(100, device=ursa()) + 1)) == 5050


def opencl_source():
    queue = dpctl.SyclQueue(ursa())
    source = "kernel void twice(global long *x) { x[get_global_id(0)] *= 2; }"
    kernel = dpctl.program.create_program_from_source(queue, source).get_sycl_kernel("twice")
    values = tensor.arange(4, dtype="i8", sycl_queue=queue)
    queue.wait()
    queue.submit(kernel, [values.usm_data], [4])
    assert tensor.asnumpy(values).tolist() == [0, 2, 4, 6]


def agrees(on_device, on_host):
    assert np.allclose(dpnp.asnumpy(on_device(dpnp.asarray(A, device=ursa()))), on_host)


def matmul():
    agrees(lambda a: a @ a, A @ A)


def fft():
    agrees(dpnp.fft.fft, np.fft.fft(A))


def random():
    values = dpnp.random.RandomState(1, device=ursa()).uniform(size=1000)
    assert 0.4 < dpnp.asnumpy(values).mean() < 0.6


def sin():
    agrees(dpnp.sin, np.sin(A))


def solve():
    agrees(lambda a: dpnp.linalg.solve(a, a), np.eye(8))


CASES = [listed, default_queue, cpu_queue, tensor_sum, opencl_source]
CASES += [matmul, fft, random, sin, solve]

if __name__ == "__main__":
    by_name = {case.__name__: case for case in CASES}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
        print("PASS", name, flush=True)
