"""Compiles one program against each header, and compares what the two print."""

import difflib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

OURS = Path(__file__).resolve().parents[2] / "include" / "ur_api.h"

PROGRAM = """
#include <cstddef>
#include <iostream>
#include <typeinfo>
#define VALUE(name) std::cout << #name " = " << (name) << '\\n';
#define TYPE(type) std::cout << #type ": " << typeid(type).name() << '\\n';
#define FIELD(type, name) VALUE(offsetof(type, name)) TYPE(decltype(type::name))
int main() {
%s
}
"""


def probes(header: str) -> Iterator[str]:
    """Statements that print each fact that `header` declares."""
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", header)
    # Only upstream's tracing layer uses the structs that bundle a call's parameters.
    code = re.sub(r"typedef struct\s+(\w+_params_t) \{[^}]*\}\s+\1;", "", code)
    constants = r"\b(UR_\w+)(?: \[\[deprecated\]\])? =|#define (UR_\w+_MASK|UR_DEVICE_BINARY\w+)"
    for enumerator, macro in re.findall(constants, code):
        yield f"VALUE({enumerator or macro})"
    for name in sorted(set(re.findall(r"\bur_\w+_t\b", code))):
        yield f"TYPE({name}) VALUE(sizeof({name})) VALUE(alignof({name}))"
    for name, body in re.findall(r"typedef (?:struct|union) (\w+) \{([^}]*)\}", code):
        for field in re.findall(r"(\w+)(?:\[\d+\])?;", body):
            yield f"FIELD({name}, {field})"
    for function in re.findall(r"\b(ur[A-Z]\w+)\(", code):
        yield f"TYPE(decltype({function}))"


def facts(source: Path, header: Path) -> list[str]:
    program = source.with_suffix("")
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, "-w", "-include", header, source, "-o", program], check=True)
    return subprocess.check_output([program], text=True).splitlines()


def main() -> int:
    upstream = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "facts.cpp"
        source.write_text(PROGRAM % "\n".join(probes(upstream.read_text())))
        theirs, ours = facts(source, upstream), facts(source, OURS)
    if theirs != ours:
        print("\n".join(difflib.unified_diff(theirs, ours, "upstream", "ours", n=0, lineterm="")))
        return 1
    print(f"{len(ours)} constants, layouts and signatures agree with {upstream}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
