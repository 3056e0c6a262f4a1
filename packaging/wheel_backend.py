"""Builds the ursa-rt wheel, as a PEP 517 backend: `make install`, then a choice of its files."""

import os
import platform
import subprocess
import tempfile
from pathlib import Path

from wheel.wheelfile import WheelFile

ENGINE = "lib/libursa.so.0"
# One of the few names that upstream's loader looks for in its own folder, with nothing set.
ADAPTER = "lib/libur_adapter_native_cpu.so.0"

METADATA = """\
Metadata-Version: 2.4
Name: ursa-rt
Version: {version}
Summary: A fast CPU device for SYCL, dpctl, dpnp and OpenCL programs
License-Expression: Apache-2.0 WITH LLVM-exception
License-File: LICENSE
License-File: THIRD-PARTY-NOTICES
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: ursa
Root-Is-Purelib: false
Tag: {tag}
"""


def lay_out(tree: Path) -> None:
    profile = os.environ.get("PROFILE", "release")
    subprocess.run(
        ["make", "install", f"PREFIX={tree}", "DESTDIR=", f"PROFILE={profile}"], check=True
    )
    # A wheel cannot hold a symbolic link, so its adapter is a stub that jumps into the engine.
    subprocess.run(["src/stub/link", "adapter", tree / ENGINE, tree / ADAPTER], check=True)
    subprocess.run(["strip", tree / ENGINE, tree / "bin/ursa"], check=True)


def contents(tree: Path, name: str) -> dict[str, Path]:
    """The wheel's files. Intel's wheels own lib/libur_loader.so.0 and include/ur_api.h."""
    files = {f"{name}.data/scripts/ursa": tree / "bin/ursa"}
    files |= {f"{name}.data/data/{library}": tree / library for library in (ENGINE, ADAPTER)}
    for header in sorted((tree / "include").rglob("*.h*")):
        files[f"{name}.data/data/include/ursa-rt/{header.relative_to(tree / 'include')}"] = header
    for notice in sorted((tree / "share/doc/ursa").iterdir()):
        files[f"{name}.dist-info/licenses/{notice.name}"] = notice
    return files


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    # The libraries need what the machine that built them has, and nothing newer.
    glibc = platform.libc_ver()[1].replace(".", "_")
    tag = f"py3-none-manylinux_{glibc}_{platform.machine()}"
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        lay_out(tree)
        version = subprocess.check_output([tree / "bin/ursa", "--version"], text=True).split()[1]
        name = f"ursa_rt-{version}"
        path = Path(wheel_directory, f"{name}-{tag}.whl")
        with WheelFile(path, "w") as wheel:
            for inside, file in contents(tree, name).items():
                wheel.write(file, inside)
            wheel.writestr(f"{name}.dist-info/METADATA", METADATA.format(version=version))
            wheel.writestr(f"{name}.dist-info/WHEEL", WHEEL.format(tag=tag))
    return path.name
