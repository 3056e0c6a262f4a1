"""Fetches Ursa's tables as the loader of one release would, and checks what is in each slot.

A slot is called with zeros for arguments. The cause of the failure names the function reached.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
VERSION = 12
MOST_PARAMETERS = 20


def tables(header: str) -> dict[str, list[str]]:
    """The functions in each table, in the order of `ur_dditable_t`."""
    bodies = dict(re.findall(r"typedef struct (\w+) \{([^}]*)\}", header))
    members = re.findall(r"(\w+_dditable_t) (\w+);", bodies["ur_dditable_t"])
    return {name: re.findall(r"ur_pfn(\w+)_t", bodies[kind]) for kind, name in members}


def fetch(engine: ctypes.CDLL, layout: dict[str, list[str]]) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "libur_loader_stand_in.so"
        source = TESTS / "ur" / "loader_stand_in.c"
        compiler = os.environ.get("CC", "cc")
        subprocess.run([compiler, "-shared", "-fPIC", source, "-o", library], check=True)
        loader = ctypes.CDLL(str(library))
    names = [name for table in layout.values() for name in table]
    slots = (ctypes.c_void_p * len(names))()
    for table in sorted(layout):
        start = ctypes.byref(slots, names.index(layout[table][0]) * ctypes.sizeof(ctypes.c_void_p))
        if loader.call_getter(engine[f"urGet{table}ProcAddrTable"], VERSION, start) != 0:
            sys.exit(f"the getter of {table} failed")
    return dict(zip(names, slots, strict=True))


def reached(engine: ctypes.CDLL, address: int) -> str:
    signature = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_size_t] * MOST_PARAMETERS)
    result = signature(address)(*[0] * MOST_PARAMETERS)
    engine.ursaGetLastError.restype = ctypes.c_char_p
    # Only one call is content with nothing but zeros.
    cause: bytes = engine.ursaGetLastError(result) or b"urAdapterGet"
    return cause.decode().partition(":")[0]


def family(function: str) -> str:
    """A call and its variant that takes kernel arguments may share an implementation."""
    return function.removesuffix("Exp").removesuffix("WithArgs")


def main() -> int:
    header, engine = Path(sys.argv[1]), ctypes.CDLL(os.path.abspath(sys.argv[2]))
    ours = re.findall(r"\bur[A-Z]\w+", (TESTS.parent / "include" / "ur_api.h").read_text())
    served = {family(function) for function in ours}
    slots = fetch(engine, tables(header.read_text()))
    for name, address in slots.items():
        expected, actual = family(f"ur{name}"), family(reached(engine, address))
        if actual != expected and (actual != "unsupported" or expected in served):
            sys.exit(f"the slot of ur{name} leads to {actual}")
    print(f"{len(slots)} slots agree with {header}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
