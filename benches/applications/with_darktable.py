"""darktable exports a picture several times with each edit, checked against its own code for CPUs.

The times are those that it gives for its pipeline. It builds all of its programs as it starts, so
the first export of all is timed from the start of the process.
"""

import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy
from harness import Row, device, report_all, unpacked, with_unpacked_libraries

SIZE, EXPORTS = (1000, 700), 4
# Into the working space and out of it. It falls back on the CPU for a module that fails.
COLOUR_CONVERSIONS = 2

# Each module's name, the version of its parameters, and those.
Module = tuple[str, int, bytes]
EDITS: dict[str, list[Module]] = {
    "develop": [
        ("exposure", 6, struct.pack("i4fi", 0, 0, 0.4, 50, -4, 0)),
        ("shadhi", 5, struct.pack("i8fIfi", 0, 30, 50, 0, -50, 0, 50, 100, 50, 127, 1e-6, 0)),
        ("sharpen", 1, struct.pack("3f", 2, 0.5, 0.5)),
        ("velvia", 2, struct.pack("2f", 25, 1)),
    ],
    "denoise": [("nlmeans", 2, struct.pack("4f", 2, 50, 0.5, 1))],
    "local_contrast": [("bilat", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5))],
}

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
 darktable:auto_presets_applied="1" darktable:history_end="{count}" darktable:iop_order_version="2">
<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
STEP = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:modversion="{}"
 darktable:params="{}" darktable:enabled="1"
 darktable:multi_name="" darktable:multi_priority="0"/>"""


def lay_out(folder: Path, edits: Sequence[str]) -> list[Path]:
    """Writes a picture and its sidecar for each export."""
    random = numpy.random.default_rng(1)
    blotches = cv2.resize(random.integers(20, 200, (20, 30, 3), numpy.uint8), SIZE)
    picture = blotches + random.integers(0, 12, blotches.shape, numpy.uint8)
    folder.mkdir()
    paths = [folder / f"{number:02}.tif" for number in range(len(edits))]
    for path, edit in zip(paths, edits, strict=True):
        cv2.imwrite(str(path), picture, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        modules = enumerate(EDITS[edit])
        steps = [STEP.format(at, name, version, it.hex()) for at, (name, version, it) in modules]
        Path(f"{path}.xmp").write_text(SIDECAR.format(count=len(steps), steps="".join(steps)))
    return paths


def export(folder: Path, edits: Sequence[str], *options: str) -> str:
    """Exports to `folder`, with empty caches, and gives the log."""
    pictures = lay_out(folder, edits)
    # A CPU is disabled unless it has settings already. The last but one of these is that switch.
    name = re.sub("[^a-z0-9]", "", device().name.lower())
    (folder / "darktablerc").write_text(
        f"cldevice_v4_{name}=0 250 0 16 16 128 0 0 0.01\n"
        "opencl=TRUE\nopencl_checksum=OFF\nopencl_disable_drivers_blacklist=TRUE\n"
    )
    command: list[str | Path] = [unpacked("usr/bin/darktable-cli"), folder / "$(FILE_NAME).ppm"]
    for picture in pictures:
        command += ["--import", picture]
    command += ["--core", "--configdir", folder, "-d", "perf", "-d", "opencl", *options]
    env = with_unpacked_libraries() | {"XDG_CACHE_HOME": str(folder)}
    log = subprocess.check_output(command, env=env, stderr=subprocess.STDOUT, text=True)
    print(log, file=sys.stderr)
    return log


def measure(edits: Sequence[str]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        theirs, ours = Path(scratch, "cpu"), Path(scratch, "opencl")
        export(theirs, edits, "--disable-opencl")
        log = export(ours, [edit for edit in edits for _ in range(EXPORTS)])
        # It chooses the order itself.
        order = map(int, re.findall(r"exported to `.*/(\d+)\.ppm'", log))
        pattern = r"(.*?)\n([\d.]+) \S+ pixel pipeline processing took ([\d.]+)"
        runs: dict[int, tuple[str, float]] = {}
        for number, (text, end, took) in zip(order, re.findall(pattern, log, re.S), strict=True):
            runs[number] = (text, 1000 * float(took if runs else end))
        for index, edit in enumerate(edits):
            exports = [number for number in runs if number // EXPORTS == index]
            first, *later = (runs[number][1] for number in exports)
            want = cv2.imread(str(theirs / f"{index:02}.ppm")).astype(float)
            is_right = all(
                abs(cv2.imread(str(ours / f"{number:02}.ppm")) - want).mean() < 1
                and runs[number][0].count("on GPU,") >= len(EDITS[edit]) + COLOUR_CONVERSIONS
                for number in exports
            )
            yield Row(first, min(later), is_right)


if __name__ == "__main__":
    report_all(EDITS, measure)
