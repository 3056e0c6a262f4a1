"""Builds the ursa-rt wheel and sdist, as a PEP 517 backend.

The wheel is a choice of the files that `make install` lays out. Run as a script, this writes the
sdist to the folder that it is given.
"""

import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ENGINE = "lib/libursa.so.0"
CLANG = "lib/ursa-clang"
# One of the few names that upstream's loader looks for in its own folder, with nothing set.
ADAPTER = "lib/libur_adapter_native_cpu.so.0"
DRIVER = "lib/libursa_pyopencl.so.0"
BINARIES = [ENGINE, CLANG, ADAPTER, DRIVER]

# pyopencl's own OpenCL loader reads this folder, which is PREFIX/lib*/python3.N/site-packages/...
PYOPENCL_ICD = "pyopencl/.libs/ursa.icd", f"$ORIGIN/../../../../../{DRIVER}\n"

# Given a selector, upstream's loader skips the adapters whose file is not named for its backend.
# Ursa's backend is opencl, but that name is Intel's. SYCL still applies the selector to devices.
SELECTOR_PTH = (
    "ursa-rt.pth",
    "import os; 'opencl' in os.environ.get('ONEAPI_DEVICE_SELECTOR', 'opencl').lower()"
    " and os.environ.setdefault('UR_LOADER_PRELOAD_FILTER', '0')\n",
)

OLDEST_GLIBC = 28
MANYLINUX_LIBRARIES = r"lib(c|m|dl|rt|pthread|gcc_s)\.so\.\d|ld-linux.*"
ARCHITECTURES = {"Advanced Micro Devices X86-64": "x86_64", "AArch64": "aarch64"}

METADATA = """\
Metadata-Version: 2.4
Name: ursa-rt
Version: {version}
Summary: A fast CPU device for SYCL, dpctl, dpnp and OpenCL programs
License-Expression: Apache-2.0 WITH LLVM-exception
License-File: LICENSE
"""

WHEEL = """\
Wheel-Version: 1.0
Generator: ursa
Root-Is-Purelib: false
Tag: {tag}
"""


def version() -> str:
    return subprocess.check_output(["scripts/print-version"], text=True).strip()


def lay_out(tree: Path) -> None:
    profile = os.environ.get("PROFILE", "release")
    settings = f"PREFIX={tree}", "DESTDIR=", f"PROFILE={profile}", "STRIPPED=1"
    subprocess.run(["make", "install", *settings], check=True)
    # A wheel cannot hold a symbolic link, so its adapter is a stub that jumps into the engine.
    subprocess.run(["src/stub/link", "adapter", tree / ENGINE, tree / ADAPTER], check=True)
    subprocess.run(["src/stub/link", "driver", tree / ENGINE, tree / DRIVER], check=True)


def platform_tag(binaries: list[Path]) -> str:
    """What these need. It is manylinux_2_28 wherever packaging/manylinux can make it so."""
    command: list[str | Path] = ["readelf", "--file-header", "--dynamic", "--version-info"]
    listing = subprocess.check_output([*command, *binaries], env=os.environ | {"LC_ALL": "C"})
    text = listing.decode(errors="replace")
    architecture = ARCHITECTURES[re.findall(r"Machine: +(.*)", text)[0]]
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", text)
    if not all(re.fullmatch(MANYLINUX_LIBRARIES, library) for library in needed):
        return f"linux_{architecture}"
    glibc = max(OLDEST_GLIBC, *map(int, re.findall(r"GLIBC_2\.(\d+)", text)))
    return f"manylinux_2_{glibc}_{architecture}"


def contents(tree: Path, name: str) -> dict[str, Path]:
    """The wheel's files. Intel's wheels own lib/libur_loader.so.0 and include/ur_api.h."""
    files = {f"{name}.data/scripts/ursa": tree / "bin/ursa"}
    files |= {f"{name}.data/data/{file}": tree / file for file in BINARIES}
    for header in sorted((tree / "include").rglob("*.h*")):
        files[f"{name}.data/data/include/ursa-rt/{header.relative_to(tree / 'include')}"] = header
    for notice in sorted((tree / "share/doc/ursa").iterdir()):
        files[f"{name}.dist-info/licenses/{notice.name}"] = notice
    return files


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    from wheel.wheelfile import WheelFile

    name = f"ursa_rt-{version()}"
    metadata = METADATA.format(version=version()) + "License-File: THIRD-PARTY-NOTICES\n"
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        lay_out(tree)
        binaries = [tree / file for file in ("bin/ursa", *BINARIES)]
        tag = f"py3-none-{platform_tag(binaries)}"
        path = Path(wheel_directory, f"{name}-{tag}.whl")
        with WheelFile(path, "w") as wheel:
            wheel.writestr(*PYOPENCL_ICD)
            wheel.writestr(*SELECTOR_PTH)
            for inside, file in contents(tree, name).items():
                wheel.write(file, inside)
            wheel.writestr(f"{name}.dist-info/METADATA", metadata)
            wheel.writestr(f"{name}.dist-info/WHEEL", WHEEL.format(tag=tag))
    return path.name


def sources() -> list[str]:
    """What git tracks or, in an unpacked sdist, what that came with."""
    if Path(".git").exists():
        return subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
    return Path("MANIFEST").read_text().splitlines()


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name, files = f"ursa_rt-{version()}", sources()
    made = {"PKG-INFO": METADATA.format(version=version()), "MANIFEST": "\n".join(files) + "\n"}
    path = Path(sdist_directory, f"{name}.tar.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for file in files:
            archive.add(file, f"{name}/{file}", recursive=False)
        for file, text in made.items():
            entry = tarfile.TarInfo(f"{name}/{file}")
            entry.size, entry.mtime = len(text.encode()), Path("Cargo.toml").stat().st_mtime
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path.name


if __name__ == "__main__":
    print(Path(sys.argv[1], build_sdist(sys.argv[1])))
