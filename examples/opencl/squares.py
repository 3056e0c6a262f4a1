"""An OpenCL C kernel through pyopencl.

pip install pyopencl
ursa run -- python squares.py
"""

import numpy
import pyopencl
import pyopencl.array

SOURCE = """
kernel void square(global int *values) {
  const int i = get_global_id(0);
  values[i] *= values[i];
}
"""

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
values = pyopencl.array.to_device(queue, numpy.arange(6, dtype=numpy.int32))
pyopencl.Program(context, SOURCE).build().square(queue, values.shape, None, values.data)
print(values.get(), "on", queue.device.platform.name)
