"""What test_gdb.py stops in: OpenCL C that has no file."""

import numpy
import pyopencl
import pyopencl.array

SOURCE = """typedef struct { int x; float weight[2]; } Point;
constant int factors[2] = {2, 3};

int scale(Point p, int factor) {
  return p.x * factor + (int)p.weight[1];
}

kernel void mirror(global int *data) {
  local int tile[16];
  int i = get_global_id(0), lane = get_local_id(0);
  Point p = {data[i], {0.5f, 2.0f}};
  tile[lane] = scale(p, factors[1]);
  barrier(CLK_LOCAL_MEM_FENCE);
  int mirrored = tile[15 - lane];
  data[i] = mirrored + i;
}
"""

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
data = pyopencl.array.to_device(queue, numpy.arange(100, 164, dtype=numpy.int32))
pyopencl.Program(context, SOURCE).build(["-g"]).mirror(queue, (64,), (16,), data.data)
print(data.get()[37])
