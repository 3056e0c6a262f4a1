"""Python processes that fork, or hold another LLVM. Prints "ok" if all is well.

Usage: python host_scenes.py fork CLIENT PARENT_USE
       python host_scenes.py steps STEP...

Each package is imported where it is first used, as the order of loading is what is tested.
"""

import ctypes
import multiprocessing
import os
import sys
from functools import cache

import numpy as np

ITEMS = 1 << 18
SOURCE = "kernel void scale(global uint *data) { data[get_global_id(0)] *= %du; }"


@cache
def opencl_queue(platform_name="Ursa"):
    import pyopencl as cl

    platform = next(p for p in cl.get_platforms() if p.name.startswith(platform_name))
    return cl.CommandQueue(cl.Context(platform.get_devices()))


def run_opencl(factor, platform_name="Ursa"):
    import pyopencl as cl

    queue = opencl_queue(platform_name)
    data = np.arange(ITEMS, dtype=np.uint32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
    cl.Program(queue.context, SOURCE % factor).build().scale(queue, (ITEMS,), None, buffer)
    cl.enqueue_copy(queue, data, buffer)
    np.testing.assert_array_equal(data, factor * np.arange(ITEMS))


@cache
def sycl_queue():
    import dpctl

    queue = dpctl.SyclQueue()
    assert queue.sycl_device.sycl_platform.name == "Ursa"
    return queue


def run_sycl(factor):
    import dpctl.memory
    import dpctl.program

    queue = sycl_queue()
    memory = dpctl.memory.MemoryUSMShared(4 * ITEMS, queue=queue)
    data = np.ndarray(ITEMS, np.uint32, memory)
    data[:] = np.arange(ITEMS)
    program = dpctl.program.create_program_from_source(queue, SOURCE % factor)
    queue.submit(program.get_sycl_kernel("scale"), [memory], [ITEMS])
    np.testing.assert_array_equal(data, factor * np.arange(ITEMS))


def run_tensor(factor):
    from dpctl import tensor

    data = factor * tensor.arange(ITEMS, sycl_queue=sycl_queue())
    np.testing.assert_array_equal(tensor.asnumpy(data), factor * np.arange(ITEMS))


def run_llvmlite(factor):
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    module = binding.parse_assembly(
        f"define i32 @scale(i32 %x) {{ %y = mul i32 %x, {factor}\n ret i32 %y }}"
    )
    machine = binding.Target.from_default_triple().create_target_machine()
    with binding.create_mcjit_compiler(module, machine) as engine:
        engine.finalize_object()
        scale = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(engine.get_function_address("scale"))
        assert scale(7) == 7 * factor


def fork(client, parent_use):
    open_queue, run = {
        "pyopencl": (lambda: opencl_queue("Ursa"), run_opencl),
        "dpctl": (sycl_queue, run_sycl),
        "dpctl.tensor": (sycl_queue, run_tensor),
    }[client]
    if parent_use != "none":
        open_queue()
    if parent_use == "launch":
        run(2)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        pool.map(run, range(3, 7))
    run(7)


def steps(*names):
    actions = {
        "load": lambda _: ctypes.CDLL(os.environ["FIRST_LIBRARY"], os.RTLD_GLOBAL),
        "ursa": run_opencl,
        "pocl": lambda factor: run_opencl(factor, "Portable"),
        "llvmlite": run_llvmlite,
    }
    for factor, name in enumerate(names, 2):
        actions[name](factor)


if __name__ == "__main__":
    {"fork": fork, "steps": steps}[sys.argv[1]](*sys.argv[2:])
    print("ok")
