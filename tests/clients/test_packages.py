"""The wheel and the installed tree, used from outside the checkout."""

import json
import os
import platform
import re
import shutil
import sys
import zipfile

import pytest

PLATFORMS = "import pyopencl; print([platform.name for platform in pyopencl.get_platforms()])"
SQUARES = "[ 0  1  4  9 16 25] on Ursa\n"


@pytest.fixture(scope="module")
def moved_tree(root, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("moved") / "ursa"
    shutil.copytree(
        root / "dist", prefix, symlinks=True, ignore=shutil.ignore_patterns("wheels", "archives")
    )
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
    assert [os.path.basename(name) for name in large] == ["libursa.so.0", "ursa-clang"]
    assert {"ursa", "ur_api.h", "enforce.hpp", "LICENSE", "THIRD-PARTY-NOTICES"} <= names
    assert "libur_loader.so.0" not in names


def test_the_wheel_is_manylinux_2_28(run, venv, wheel):
    tag = f"manylinux_2_28_{platform.machine()}"
    assert wheel.name.endswith(f"-{tag}.whl")
    report = run(venv("auditwheel") / "bin/auditwheel", "show", wheel).stdout
    assert re.search(rf'following\s+platform\s+tag:\s+"{tag}"', report), report


def test_pyopencl_finds_the_wheel_once_with_nothing_set(run, root, venv, wheel, tmp_path):
    # Ursa comes first here. Copying the files is quicker than a second download, and does the same.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path)
    python, ursa = tmp_path / "bin/python", tmp_path / "bin/ursa"
    run(venv("pyopencl") / "bin/pip", "--python", python, "install", "--no-index", wheel)
    packages = next(venv("pyopencl").glob("lib/python*/site-packages"))
    own_packages = tmp_path / packages.relative_to(venv("pyopencl"))
    shutil.copytree(packages / "pyopencl", own_packages / "pyopencl", dirs_exist_ok=True)
    (own_packages / "others.pth").write_text(f"{packages}\n")

    bare = "env", "-i", f"HOME={tmp_path}"
    assert run(*bare, python, "-c", PLATFORMS).stdout.count("'Ursa'") == 1
    assert run(*bare, ursa, "run", "--", python, "-c", PLATFORMS).stdout == "['Ursa']\n"
    example = root / "examples/opencl/squares.py"
    assert run(*bare, "PYOPENCL_CTX=Ursa", python, example).stdout == SQUARES


def test_the_sdist_holds_the_sources_and_names_the_package(run, root, tmp_path):
    made = run(sys.executable, "packaging/wheel_backend.py", tmp_path, cwd=root).stdout.strip()
    run("tar", "--extract", "--file", made, "--strip-components=1", cwd=tmp_path)
    assert "Name: ursa-rt\n" in (tmp_path / "PKG-INFO").read_text()
    assert os.access(tmp_path / "scripts/lay-out", os.X_OK)
    run("cargo", "metadata", "--locked", "--no-deps", "--format-version=1", cwd=tmp_path)


@pytest.mark.full
def test_the_tarball_builds_opencl_c(run, root, tmp_path):
    tarball = run("make", "--silent", "tarball", cwd=root).stdout.split()[-1]
    run("tar", "--extract", "--file", root / tarball, "--strip-components=1", cwd=tmp_path)
    run(tmp_path / "bin/ursa", "build", root / "benches/opencl/kernels.cl", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_bytes().startswith(b"URSAPROG")


def test_the_ci_example(run, root, wheel, dpcpp, sycl_program, tmp_path):
    job = root / "examples/ci/run-tests", wheel, sycl_program("saxpy")
    done = run(*job, env={"LD_LIBRARY_PATH": dpcpp / "lib"}, cwd=tmp_path)
    assert done.stdout.endswith("right on Ursa\n")
    assert any((tmp_path / ".ursa-cache").iterdir())


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_a_new_environment_runs_the_python_example(run, root, wheel, tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path)
    sdist = run(sys.executable, "packaging/wheel_backend.py", tmp_path, cwd=root).stdout.strip()
    package = {"wheel": wheel, "sdist": sdist, "git": f"git+{root.as_uri()}"}[source]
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
