"""Ursa in Python processes that fork, or that hold another LLVM."""

import re

import pytest


@pytest.fixture
def scene(root, venv, tmp_path):
    """Plays one of host_scenes.py in an environment, through `run` or `on_ursa`."""

    def scene(runner, environment, *words, env=None):
        script = venv(environment) / "bin/python", root / "tests/clients/host_scenes.py"
        env = {"XDG_CACHE_HOME": tmp_path, "PYOPENCL_NO_CACHE": "1", **(env or {})}
        assert runner(*script, *words, env=env).stdout == "ok\n"

    return scene


@pytest.mark.parametrize("parent_use", ["none", "queue", "launch"])
@pytest.mark.parametrize("client", ["pyopencl", "dpctl"])
def test_multiprocessing_with_fork(scene, on_ursa, client, parent_use):
    scene(on_ursa, client, "fork", client, parent_use)


def test_dpctls_tensors_in_forked_children(scene, on_ursa):
    # Not after a launch: tensors use host tasks, and a child lacks libsycl's threads for those.
    scene(on_ursa, "dpctl", "fork", "dpctl.tensor", "queue")


@pytest.mark.parametrize("order", ["llvmlite ursa", "ursa llvmlite"])
def test_beside_llvmlite(scene, on_ursa, order):
    scene(on_ursa, "llvmlite", "steps", *2 * order.split())


@pytest.mark.full
@pytest.mark.parametrize("first", ["pocl", "ursa"])
def test_beside_pocl(scene, run, root, pocl, tmp_path, first):
    libraries = {"pocl": pocl / "lib/libpocl.so.2", "ursa": root / "dist/lib/libursa.so.0"}
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    for name, library in libraries.items():
        (vendors / f"{name}.icd").write_text(f"{library}\n")
    env = {"OCL_ICD_VENDORS": vendors, "FIRST_LIBRARY": libraries[first]}
    scene(run, "pyopencl", "steps", "load", first, "pocl", "ursa", "pocl", env=env)


def test_the_engine_exports_only_its_apis(run, root):
    listing = run("nm", "--dynamic", "--defined-only", root / "dist/lib/libursa.so.0").stdout
    names = [line.split()[-1] for line in listing.splitlines()]
    assert "urEnqueueKernelLaunch" in names
    assert [name for name in names if not re.match("(ur|ursa|cl)[A-Z]|__jit_debug_", name)] == []
