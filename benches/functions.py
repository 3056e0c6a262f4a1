"""Times the common maths functions in OpenCL C, checked against NumPy.

Usage and output are as in sycl/harness.hpp. A workload is named FUNCTION_TYPE, and ends in _fast
if it is built with -cl-fast-relaxed-math. Each run makes about two million calls.
"""

import math
import os
import sys
import time
from typing import Any

import numpy
import pyopencl as cl

GROUP, GROUPS, CALLS = 256, 256, 32
SOURCE = """
kernel void apply(global const T *x, global const T *y, global T *sums) {
  T sum = 0;
  for (int call = 0; call < CALLS; ++call) {
    int at = call * get_local_size(0) + get_local_id(0);
    sum += FUNCTION(ARGUMENTS);
  }
  sums[get_global_id(0)] = sum;
}
"""

WIDE, POSITIVE, UNIT = (-10, 10), (0.01, 100), (-0.99, 0.99)
# Each function's reference, and the range of each argument.
FUNCTIONS: dict[str, tuple[Any, list[tuple[float, float]]]] = {
    "exp": (numpy.exp, [WIDE]),
    "exp2": (numpy.exp2, [WIDE]),
    "expm1": (numpy.expm1, [WIDE]),
    "log": (numpy.log, [POSITIVE]),
    "log2": (numpy.log2, [POSITIVE]),
    "log10": (numpy.log10, [POSITIVE]),
    "log1p": (numpy.log1p, [POSITIVE]),
    "pow": (numpy.power, [POSITIVE, UNIT]),
    "sqrt": (numpy.sqrt, [POSITIVE]),
    "rsqrt": (lambda x: x**-0.5, [POSITIVE]),
    "cbrt": (numpy.cbrt, [WIDE]),
    "hypot": (numpy.hypot, [WIDE, WIDE]),
    "sin": (numpy.sin, [WIDE]),
    "cos": (numpy.cos, [WIDE]),
    "tan": (numpy.tan, [UNIT]),
    "asin": (numpy.arcsin, [UNIT]),
    "acos": (numpy.arccos, [UNIT]),
    "atan": (numpy.arctan, [WIDE]),
    "atan2": (numpy.arctan2, [WIDE, WIDE]),
    "sinh": (numpy.sinh, [WIDE]),
    "cosh": (numpy.cosh, [WIDE]),
    "tanh": (numpy.tanh, [WIDE]),
    "erf": (numpy.vectorize(math.erf), [(-3, 3)]),
    "erfc": (numpy.vectorize(math.erfc), [(-3, 3)]),
    "fmod": (numpy.fmod, [POSITIVE, (1, 2)]),
}
TYPES = {"float": "float32", "double": "float64"}
WORKLOADS = [f"{f}_{type}{fast}" for type in TYPES for fast in ("", "_fast") for f in FUNCTIONS]


def report(queue: Any, workload: str) -> bool:
    name, type, *fast = workload.split("_")
    reference, ranges = FUNCTIONS[name]
    random = numpy.random.default_rng(1)
    inputs = [random.uniform(*span, (CALLS, GROUP)).astype(TYPES[type]) for span in ranges]
    terms = reference(*(values.astype("float64") for values in inputs))
    sums = numpy.zeros((GROUPS, GROUP), TYPES[type])
    flags = cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(queue.context, flags, hostbuf=it) for it in (inputs[0], inputs[-1], sums)]

    arguments = ",".join(["x[at]", "y[at]"][: len(inputs)])
    options = [f"-DT={type}", f"-DFUNCTION={name}", f"-DARGUMENTS={arguments}", f"-DCALLS={CALLS}"]
    options += ["-cl-fast-relaxed-math"] * len(fast)
    times, kernel = [], None
    for _ in range(1 + int(os.environ.get("BENCH_RUNS", "10"))):
        start = time.perf_counter()
        kernel = kernel or cl.Program(queue.context, SOURCE).build(options, cache_dir=False).apply
        kernel(queue, (sums.size,), (GROUP,), *buffers).wait()
        times.append((time.perf_counter() - start) * 1000)

    cl.enqueue_copy(queue, sums, buffers[2])
    tolerance = 1e-3 if fast else 32 * numpy.finfo(sums.dtype).eps
    right = bool((abs(sums - terms.sum(0)) <= tolerance * abs(terms).sum(0)).all())
    print(workload, times[0], min(times[1:]), "ok" if right else "WRONG", sep="\t", flush=True)
    return right


def main() -> None:
    if sys.argv[1:] == ["--list"]:
        print(*WORKLOADS, sep="\n")
        return
    # On Intel's runtime a queue does not keep its context alive.
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    print("#", queue.device.platform.name, flush=True)
    sys.exit(not all([report(queue, name) for name in sys.argv[1:] or WORKLOADS]))


if __name__ == "__main__":
    main()
