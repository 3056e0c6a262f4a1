"""Where the benchmarks' parts are, and how to run a program on each runtime."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
URSA = ROOT / "dist/bin/ursa"
SYCL_PROGRAMS = ROOT / "build/sycl"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Runtime:
    """A way to run a command: behind a prefix, with some variables set."""

    name: str
    prefix: Command = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    def with_variables(self, **variables: str) -> "Runtime":
        return replace(self, variables={**self.variables, **variables})

    def run(self, command: Command, cache: str | None = None) -> subprocess.CompletedProcess[str]:
        """Runs `command` with its kernel cache in the folder `cache`, or else with an empty one."""
        with tempfile.TemporaryDirectory() as empty:
            folders = ("POCL_CACHE_DIR", "SYCL_CACHE_DIR", "URSA_CACHE_DIR")
            env = {**os.environ, **self.variables, **dict.fromkeys(folders, cache or empty)}
            argv = [*self.prefix, *command]
            return subprocess.run(argv, env=env, capture_output=True, text=True, timeout=900)

    def run_or_exit(
        self, command: Command, cache: str | None = None
    ) -> subprocess.CompletedProcess[str]:
        done = self.run(command, cache)
        if done.returncode != 0:
            output = (done.stdout + done.stderr)[-1000:]
            sys.exit(f"{self.name}: exit status {done.returncode}: {output}")
        return done


@cache
def installed(script: str, *names: str) -> Path:
    """The folder that an installer in scripts/ prints."""
    return Path(subprocess.check_output([ROOT / "scripts" / script, *names], text=True).strip())


def intel_runtimes(variables: Mapping[str, str], peer: Path) -> list[Runtime]:
    """Intel's runtime in `peer`, also in scalar mode: its vectoriser slows gathers down."""
    intel = Runtime("intel", (), {**variables, "OCL_ICD_VENDORS": str(peer / "etc/OpenCL/vendors")})
    return [
        intel,
        replace(intel.with_variables(CL_CONFIG_USE_VECTORIZER="False"), name="intel-scalar"),
    ]


def sycl_runtimes(peers: Path, ursa: Path) -> dict[str, Runtime]:
    """The runtimes that a program from icpx can run on."""
    libsycl = {"LD_LIBRARY_PATH": str(peers / "dpcpp/lib")}
    pocl = libsycl | {
        "OCL_ICD_VENDORS": str(peers / "pocl/etc/OpenCL/vendors"),
        # libsycl's allow-list hides PoCL's device without these two.
        "POCL_DRIVER_VERSION_OVERRIDE": "2023.16.7.0.21_160000",
        "POCL_CPU_VENDOR_ID_OVERRIDE": "32902",
    }
    runtimes = [
        *intel_runtimes(libsycl, peers / "dpcpp"),
        Runtime("pocl", (), pocl),
        Runtime("ursa", (ursa, "run", "--"), libsycl),
    ]
    return {runtime.name: runtime for runtime in runtimes}


def with_latest_intel(runtimes: dict[str, Runtime]) -> dict[str, Runtime]:
    """Adds the release of Intel's runtime that dpnp installs, which is the faster on some rows."""
    vendors = ROOT / "build/intel-latest"
    vendors.mkdir(parents=True, exist_ok=True)
    library = installed("install-venv", "dpnp") / "lib/libintelocl.so"
    (vendors / "intel.icd").write_text(f"{library}\n")
    latest = runtimes["intel"].with_variables(OCL_ICD_VENDORS=str(vendors))
    return {"intel-2026": replace(latest, name="intel-2026")} | runtimes


def sycl_runtime(name: str) -> Runtime:
    return sycl_runtimes(installed("install-peers"), URSA)[name]


def opencl_runtimes() -> dict[str, Runtime]:
    """The same for OpenCL programs, to which PoCL need not pass for Intel's runtime."""
    runtimes = sycl_runtimes(installed("install-peers"), URSA)
    own = {key: it for key, it in runtimes["pocl"].variables.items() if "OVERRIDE" not in key}
    return runtimes | {
        "pocl": Runtime("pocl", (), own),
        "ursa": Runtime("ursa", (URSA, "run", "--")),
    }


def python_runtimes(venv: Path) -> dict[str, Runtime]:
    """Intel's runtime from pip, and Ursa, for the Python of `venv`."""
    python = venv / "bin/python"
    intel = {"OCL_ICD_FILENAMES": str(venv / "lib/libintelocl.so"), "OCL_ICD_VENDORS": os.devnull}
    return {
        "intel": Runtime("intel", (python,), intel),
        "ursa": Runtime("ursa", (URSA, "run", "--", python)),
    }
