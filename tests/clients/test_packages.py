"""The wheel and the installed tree, used from outside the checkout."""

import json
import os
import re
import shutil
import sys
import zipfile

import pytest

# What the guide says that the wheel needs from the system.
SYSTEM_LIBRARIES = r"lib(c|m|dl|rt|pthread|z|zstd|gcc_s|stdc\+\+)\.so\.\d|ld-linux.*"


@pytest.fixture(scope="module")
def moved_tree(root, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("moved") / "ursa"
    shutil.copytree(root / "dist", prefix, symlinks=True, ignore=shutil.ignore_patterns("wheels"))
    return prefix


def test_a_cmake_project_builds_and_runs(run, root, moved_tree, tmp_path):
    run("cmake", "-S", root / "examples/c", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={moved_tree}")
    run("cmake", "--build", tmp_path)
    assert f"{moved_tree}/lib/libur_loader.so.0" in run("ldd", tmp_path / "julia").stdout
    assert "pixels match" in run("./julia", "julia.spv", "julia.png", cwd=tmp_path).stdout
    assert (tmp_path / "julia.png").read_bytes().startswith(b"\x89PNG")


def test_pkg_config_gives_flags_that_link(run, root, moved_tree, tmp_path):
    search = {"PKG_CONFIG_PATH": moved_tree / "lib/pkgconfig"}
    flags = run("pkg-config", "--cflags", "--libs", "ursa", "libpng", env=search).stdout.split()
    run("cc", root / "examples/c/julia.c", "-o", tmp_path / "julia", *flags, "-lm")
    assert f"libur_loader.so.0 => {moved_tree}/" in run("ldd", tmp_path / "julia").stdout


def test_the_wheel_is_small_and_holds_the_engine_once(wheel):
    assert wheel.stat().st_size < 40e6
    with zipfile.ZipFile(wheel) as archive:
        large = [entry.filename for entry in archive.infolist() if entry.file_size > 2e6]
        names = {os.path.basename(name) for name in archive.namelist()}
    assert [os.path.basename(name) for name in large] == ["libursa.so.0"]
    assert {"ursa", "ur_api.h", "enforce.hpp", "LICENSE", "THIRD-PARTY-NOTICES"} <= names
    assert "libur_loader.so.0" not in names


def test_the_wheel_needs_only_basic_libraries(run, wheel, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        engine = next(name for name in archive.namelist() if name.endswith("libursa.so.0"))
        dynamic = run("objdump", "-p", archive.extract(engine, tmp_path)).stdout
    needed = re.findall(r"NEEDED +(\S+)", dynamic)
    assert "libc.so.6" in needed
    assert [name for name in needed if not re.fullmatch(SYSTEM_LIBRARIES, name)] == []


def test_the_ci_example(run, root, wheel, dpcpp, sycl_program, tmp_path):
    job = root / "examples/ci/run-tests", wheel, sycl_program("saxpy")
    done = run(*job, env={"LD_LIBRARY_PATH": dpcpp / "lib"}, cwd=tmp_path)
    assert done.stdout.endswith("right on Ursa\n")
    assert any((tmp_path / ".ursa-cache").iterdir())


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_runs_the_python_example(run, root, wheel, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path)
    package = wheel if source == "wheel" else f"git+{root.as_uri()}"
    dpnp = "-r", root / "scripts/requirements/dpnp.txt"
    run(tmp_path / "bin/pip", "install", "--no-compile", package, *dpnp, timeout=1800)
    example = shutil.copy(root / "examples/python/heat.py", tmp_path)
    done = run(tmp_path / "bin/ursa", "run", "--", tmp_path / "bin/python", example, cwd=tmp_path)
    assert done.stdout == "total 1000.0, peak 3.96, on Ursa\n"


def test_a_profile_names_the_kernel_and_a_run_fills_the_cache(
    run, root, dpcpp, sycl_program, tmp_path
):
    ursa, trace = root / "dist/bin/ursa", tmp_path / "trace.json"
    env = {"LD_LIBRARY_PATH": dpcpp / "lib", "URSA_CACHE_DIR": tmp_path / "cache"}
    table = run(ursa, "run", "--profile", trace, "--", sycl_program("saxpy"), env=env).stderr
    assert "main::" in table
    assert "main::" in json.dumps(json.loads(trace.read_text()))

    assert ": 0 entries" not in run(ursa, "cache", env=env).stdout
    assert "removed" in run(ursa, "cache", "clear", env=env).stdout
    assert ": 0 entries" in run(ursa, "cache", env=env).stdout
