"""OpenMP offload, on the two runtimes that Intel's OpenMP library takes."""

import subprocess

import compare
from runtimes import ROOT, URSA, Runtime, installed, intel_runtimes


def openmp() -> None:
    """OpenMP target regions, against Intel's runtime with its vectoriser on and off."""
    peer = installed("install-peers", "openmp") / "openmp"
    program = ROOT / "build/openmp_kernels"
    program.parent.mkdir(exist_ok=True)
    flags = "-O2", "-fp-model=precise", "-fiopenmp", "-fopenmp-targets=spir64", "-lOpenCL"
    source = ROOT / "benches/openmp/kernels.cpp"
    subprocess.run([peer / "bin/icpx", source, *flags, "-o", program], check=True)

    common = {"LD_LIBRARY_PATH": str(peer / "lib"), "OMP_TARGET_OFFLOAD": "mandatory"}
    plugin = {"LIBOMPTARGET_PLUGIN": "opencl", "LIBOMPTARGET_DEVICETYPE": "cpu"}
    runtimes = [
        *intel_runtimes(common | plugin, peer),
        Runtime("ursa", (URSA, "run", "--"), common),
    ]
    compare.print_table(compare.best_times({it.name: it for it in runtimes}, [program]))
