"""pyopencl's arrays, generated kernels and program cache. Prints "ok" if all is well."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import clmath


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    assert queue.device.platform.name == "Ursa"

    host = np.arange(10_000, dtype=np.float64)
    device = cla.to_device(queue, host)
    np.testing.assert_array_equal((2 * device + 1).get(), 2 * host + 1)
    np.testing.assert_allclose(clmath.sin(device).get(), np.sin(host), atol=1e-14)
    np.testing.assert_array_equal(cla.dot(device, device).get(), host @ host)
    np.testing.assert_array_equal(cla.cumsum(device).get(), host.cumsum())

    try:
        cl.Program(context, "kernel void broken() {\n  missing = 1;\n}").build()
    except cl.RuntimeError as error:
        assert ":2:3: error: use of undeclared identifier 'missing'" in str(error)
        print("ok")


if __name__ == "__main__":
    main()
