"""pyopencl's parallel algorithms, checked against NumPy."""

from collections.abc import Callable
from functools import cache

import numpy
import pyopencl.array
from harness import Array, Row, context, queue, repeat, report
from pyopencl.algorithm import RadixSort, copy_if
from pyopencl.bitonic_sort import BitonicSort


def compare(
    count: int, algorithm: Callable[[Array], Array], model: Callable[[Array], Array]
) -> Row:
    host = numpy.random.default_rng(1).integers(0, 1 << 30, count, numpy.int32)
    on_device, want = pyopencl.array.to_device(queue(), host), model(host)

    def run() -> Array:
        result = algorithm(on_device)
        queue().finish()
        return result

    return repeat(run, lambda result: numpy.array_equal(result.get(), want))


def reduction() -> Row:
    return compare(1 << 22, pyopencl.array.max, numpy.max)


def scan() -> Row:
    return compare(1 << 22, pyopencl.array.cumsum, lambda it: it.cumsum(dtype=it.dtype))


def select() -> Row:
    def multiples(values: Array) -> Array:
        kept, count, _ = copy_if(values, "ary[i] % 3 == 0")
        return kept[: int(count.get())]

    return compare(1 << 22, multiples, lambda it: it[it % 3 == 0])


def radix_sort() -> Row:
    # Making the sorter builds its kernels, which is part of the first run.
    sorter = cache(lambda: RadixSort(context(), "int *keys", "keys[i]", ["keys"]))
    return compare(1 << 19, lambda it: sorter()(it, key_bits=30)[0][0], numpy.sort)


def bitonic_sort() -> Row:
    sorter = cache(lambda: BitonicSort(context()))
    rows = (1 << 12, 1 << 6)
    return compare(
        1 << 18,
        lambda it: sorter()(it.copy().reshape(rows), axis=1)[0],
        lambda it: numpy.sort(it.reshape(rows)),
    )


if __name__ == "__main__":
    report(reduction, scan, select, radix_sort, bitonic_sort)
