"""CLBlast's routines through its C API, with its default parameters, checked against NumPy."""

import ctypes
from ctypes import c_double, c_float, c_size_t, c_void_p
from typing import Any

import numpy
import pyopencl.array
from harness import LIBRARIES, Array, Row, queue, repeat, report, unpacked

COLUMN_MAJOR, AS_IT_IS = 102, 111


def random(dtype: Any, *shape: int) -> tuple[Array, Array]:
    """An array on the host, and its copy on the device."""
    host = numpy.asfortranarray(numpy.random.default_rng(shape).random(shape, dtype))
    return host, pyopencl.array.to_device(queue(), host)


def operand(array: Array, *stride: int) -> list[Any]:
    return [c_void_p(array.data.int_ptr), *map(c_size_t, (0, *stride))]


def compare(name: str, arguments: list[Any], result: Array, want: Array) -> Row:
    library = ctypes.CDLL(str(unpacked(LIBRARIES) / "libclblast.so.1"))
    routine, handle = library[f"CLBlast{name}"], c_void_p(queue().int_ptr)

    def run() -> int:
        status: int = routine(*arguments, ctypes.byref(handle), None)
        queue().finish()
        return status

    tolerance = 1e-3 if result.dtype == numpy.float32 else 1e-10
    return repeat(run, lambda status: status == 0 and numpy.allclose(result.get(), want, tolerance))


def gemm(name: str, dtype: Any, scalar: Any, n: int) -> Row:
    (a, on_a), (b, on_b) = random(dtype, n, n), random(dtype, n, n + 64)
    c = pyopencl.array.zeros_like(on_b)
    shape = [COLUMN_MAJOR, AS_IT_IS, AS_IT_IS, *map(c_size_t, (n, n + 64, n))]
    operands = [scalar(1), *operand(on_a, n), *operand(on_b, n), scalar(0), *operand(c, n)]
    return compare(name, shape + operands, c, a @ b)


def sgemm() -> Row:
    return gemm("Sgemm", numpy.float32, c_float, 1024)


def sgemm_small() -> Row:
    """Small enough for the kernel that does not pad its matrices first."""
    return gemm("Sgemm", numpy.float32, c_float, 250)


def dgemm() -> Row:
    return gemm("Dgemm", numpy.float64, c_double, 1024)


def sgemv() -> Row:
    n = 2048
    (a, on_a), (x, on_x) = random(numpy.float32, n, n), random(numpy.float32, n)
    y = pyopencl.array.zeros_like(on_x)
    shape = [COLUMN_MAJOR, AS_IT_IS, c_size_t(n), c_size_t(n)]
    operands = [c_float(1), *operand(on_a, n), *operand(on_x, 1), c_float(0), *operand(y, 1)]
    return compare("Sgemv", shape + operands, y, a @ x)


def sdot() -> Row:
    n = 1 << 22
    (x, on_x), (_, dot) = random(numpy.float32, n), random(numpy.float32, 1)
    arguments = [c_size_t(n), *operand(dot), *operand(on_x, 1), *operand(on_x, 1)]
    return compare("Sdot", arguments, dot, x.astype(float) @ x)


if __name__ == "__main__":
    report(sgemm, sgemm_small, dgemm, sgemv, sdot)
