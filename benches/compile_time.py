"""Time to a first result from generated programs, and the CPU that Ursa uses after it."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from runtimes import ROOT, URSA, Runtime

CLANG = Path(os.environ.get("LLVM_SYS_221_PREFIX", "/usr/lib/llvm-22")) / "bin/clang"
MASK = 0xFFFFFFFF


class Step(NamedTuple):
    """A statement that changes `x` by a constant `K`, and what it does to work-item 0's `x`."""

    source: str
    effect: Callable[[int, int], int]


STEPS = {
    "arithmetic": Step("x = (x ^ x >> 7) * 5 + K;", lambda x, k: (x ^ x >> 7) * 5 + k),
    "branches": Step(
        "if (x & 16) out[id] = x = x * 3 + K; else x ^= x >> 3 ^ K;",
        lambda x, k: x * 3 + k if x & 16 else x ^ x >> 3 ^ k,
    ),
    "loops": Step(
        "do x = x * 5 + K; while (x & 3);",
        lambda x, k: next(y for y in orbit(x, k) if y & 3 == 0),
    ),
    "barriers": Step(
        "shared[lid] = x; barrier(CLK_LOCAL_MEM_FENCE); "
        "x += shared[lid / 2] * 2 + K; barrier(CLK_LOCAL_MEM_FENCE);",
        lambda x, k: x * 3 + k,
    ),
    "private arrays": Step(
        "{ uint a[8]; for (uint i = 0; i < 8; i++) a[i] = x * i + K; x += a[x & 7]; }",
        lambda x, k: x + x * (x & 7) + k,
    ),
    "maths calls": Step(
        "x = x * 5 + K + (exp(sin((float)(x & 255))) > 3);",
        lambda x, k: x * 5 + k,
    ),
}


def orbit(x: int, k: int) -> list[int]:
    """With an odd k, four steps reach every remainder by 4."""
    return [x := x * 5 + k for _ in range(4)]


def kernel(name: str, step: Step, length: int, seed: int = 1) -> tuple[str, int]:
    """A kernel of `length` steps, and the value that it leaves in out[0]."""
    constants = [(seed + i) * 2654435761 & MASK | 1 for i in range(length)]
    x = 0
    for k in constants:
        x = step.effect(x, k) & MASK
    body = "\n".join(step.source.replace(" K", f" {k}u") for k in constants)
    source = f"""kernel void {name}(global uint *out) {{
        local uint shared[64];
        const uint id = get_global_id(0), lid = get_local_id(0);
        uint x = id;
        {body}
        out[id] = x;
    }}"""
    return source, x


class Measured(NamedTuple):
    result_ms: float
    idle_cpu_ms: float


def first_result(source: str, want: int, items: int = 64, idle_seconds: int = 0) -> Measured:
    """The quickest of three processes, each with an empty cache. Clang's time is not counted."""
    runs = []
    with tempfile.NamedTemporaryFile(suffix=".spv") as module:
        flags = ["--target=spirv64", "-cl-std=CL2.0", "-O1", "-c", "-xcl", "-", "-o", module.name]
        subprocess.run([CLANG, *flags], input=source, text=True, check=True)
        command = [str(ROOT / "build/first_result"), module.name, str(items), str(idle_seconds)]
        for _ in range(3):
            result_ms, got, idle_ms = Runtime("ursa").run_or_exit(command).stdout.split()[-3:]
            if int(got) != want:
                sys.exit(f"ursa: a generated kernel gave {got}, not {want}")
            runs.append(Measured(float(result_ms), float(idle_ms)))
    return min(runs)


def state_machine(length: int) -> tuple[str, int]:
    """A kernel of `length` states that `goto` each other, and the value it leaves in out[0]."""
    choose = random.Random(1).randrange
    moves = [(choose(length), (state + 1) % length) for state in range(length)]
    x = state = 0
    for _ in range(100):
        x = (x ^ x >> 7) * 5 + state + 9 & MASK
        state = moves[state][x >> 3 & 1]
    body = "\n".join(
        f"s{n}: x = (x ^ x >> 7) * 5 + {n + 9}; if (!--fuel) goto end; "
        f"if (x & 8) goto s{high}; goto s{low};"
        for n, (low, high) in enumerate(moves)
    )
    source = f"""kernel void subject(global uint *out) {{
        uint x = get_global_id(0), fuel = 100;
        {body}
        end: out[get_global_id(0)] = x;
    }}"""
    return source, x


def image_reads(length: int) -> tuple[str, int]:
    """OpenCL C whose kernel reads so many pixels, and the value that it leaves in out[0]."""
    places = (f"at + (int2)({n % 5}, {n // 5})" for n in range(length))
    reads = (f"x += read_imagef(ones, edge, {place}).x;" for place in places)
    source = f"""constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void subject(global uint *out, image2d_t ones) {{
        const int2 at = (int2)(get_global_id(0), get_global_id(1));
        float x = 0;
        {"".join(reads)}
        out[at.x] = x;
    }}"""
    return source, length


def unused_code(length: int) -> tuple[str, int]:
    """The same for one read, among so many functions that nothing calls."""
    body = "x = (x ^ x >> 7) * 5 + 1;" * 50
    source, want = image_reads(1)
    functions = (f"uint f{n}(uint x) {{ {body} return x; }}" for n in range(length))
    return source + "".join(functions), want


def first_opencl_result(source: str, want: int) -> float:
    """Milliseconds of the quickest of three processes, with the build and so with clang."""
    times = []
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as program:
        print(source, file=program, flush=True)
        command = [str(ROOT / "build/first_result_opencl"), program.name]
        for _ in range(3):
            done = Runtime("ursa", (URSA, "run", "--")).run_or_exit(command)
            build_ms, launch_ms, got = done.stdout.split()
            if int(got) != want:
                sys.exit(f"ursa: a generated kernel gave {got}, not {want}")
            times.append(float(build_ms) + float(launch_ms))
    return min(times)


def kernel_length() -> None:
    """Milliseconds to the first result, by a kernel's length in statements."""
    lengths = (25, 50, 100, 250, 500)
    print(f"{'':18}" + "".join(f"{length:9}" for length in lengths) + "   500 over 50")
    kinds: dict[str, Callable[[int], tuple[str, int]]] = {
        shape: partial(kernel, "subject", step) for shape, step in STEPS.items()
    }
    for shape, generate in (kinds | {"goto graph": state_machine}).items():
        times = {n: first_result(*generate(n)).result_ms for n in lengths}
        row = "".join(f"{time:9.1f}" for time in times.values())
        print(f"{shape:18}{row}{times[500] / times[50]:13.1f}x")
    for shape, program in {"image reads": image_reads, "unused code": unused_code}.items():
        times = {n: first_opencl_result(*program(n)) for n in lengths}
        row = "".join(f"{time:9.1f}" for time in times.values())
        print(f"{shape:18}{row}{times[500] / times[50]:13.1f}x")


def kernel_count() -> None:
    """Milliseconds to the first result of one kernel, by the number of kernels in its module."""
    step = STEPS["branches"]
    subject, want = kernel("subject", step, 8)
    for count in (1, 1000):
        others = [kernel(f"other{i}", step, 8, seed=8 * i)[0] for i in range(1, count)]
        print(f"{count:<18}{first_result(''.join([*others, subject]), want).result_ms:9.1f}")


def idle() -> None:
    """CPU time that Ursa uses in the second after a launch on all cores."""
    source, want = kernel("subject", STEPS["arithmetic"], 50)
    print(f"{first_result(source, want, items=1 << 23, idle_seconds=1).idle_cpu_ms:.2f} ms")
