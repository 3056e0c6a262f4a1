"""OpenCL clients, through the system's ICD loader."""

import bz2
import json
import re
import shutil

import pytest

# docs/conformance.md says what is wrong with each.
PIGLIT_FAULTS = {
    "api@clcreateprogramwithbinary",
    "api@clgetcommandqueueinfo",
    "api@clgetdeviceinfo",
    "api@clgetextensionfunctionaddressforplatform",
    "program@build@include-directories",
    "program@execute@amdgcn-f32-inline-immediates",
}


@pytest.fixture
def private_caches(tmp_path):
    return {"XDG_CACHE_HOME": tmp_path}


def test_clinfo_meets_no_error(on_ursa):
    report = on_ursa("clinfo").stdout
    assert re.search(r"Device Version +OpenCL 3\.0 Ursa", report)
    assert not re.findall(r"<.*error.*>", report)


def test_pyopencl_with_a_cold_and_a_warm_cache(on_ursa, root, venv, private_caches):
    script = venv("pyopencl") / "bin/python", root / "tests/clients/pyopencl_smoke.py"
    for _ in range(2):
        assert on_ursa(*script, env=private_caches).stdout == "ok\n"


def test_pyopencls_own_loader_lists_one_platform(on_ursa, venv):
    script = "import pyopencl; print([platform.name for platform in pyopencl.get_platforms()])"
    assert on_ursa(venv("pyopencl") / "bin/python", "-c", script).stdout == "['Ursa']\n"


REFUSED = """
import pyopencl as cl
source = '''kernel void plain(void) {}
    kernel __attribute__((intel_reqd_sub_group_size(128))) void wide(void) {}'''
program = cl._cl._Program(cl.create_some_context(False), source)
program._build(b"", None)
for name in ["wide", "plain", "wide"]:
    try:
        print(cl.Kernel(program, name).function_name)
    except cl.Error as error:
        print(error.code)
"""


def test_only_ursa_run_says_why_a_kernel_is_refused_and_once(on_ursa, venv):
    command = venv("pyopencl") / "bin/python", "-c", REFUSED
    told = on_ursa(*command)
    assert told.stdout.split() == ["-47", "plain", "-47"]
    assert re.fullmatch(r"ursa: clCreateKernel: `wide` cannot run: .* of 128, .*\n", told.stderr)
    assert on_ursa("env", "-u", "URSA_LOG", *command).stderr == ""


def test_the_example(on_ursa, root, venv, private_caches):
    script = venv("pyopencl") / "bin/python", root / "examples/opencl/squares.py"
    assert on_ursa(*script, env=private_caches).stdout == "[ 0  1  4  9 16 25] on Ursa\n"


def test_sycl_shares_its_objects_with_opencl(on_ursa, sycl_program, dpcpp):
    done = on_ursa(sycl_program("interop"), env={"LD_LIBRARY_PATH": dpcpp / "lib"})
    assert done.stdout.count("PASS ") == 3


@pytest.mark.full
def test_pyopencls_whole_suite(run, on_ursa, venv, tmp_path, private_caches):
    python = venv("pyopencl") / "bin/python"
    version = run(python, "-c", "import pyopencl; print(pyopencl.VERSION_TEXT)").stdout.strip()
    source_only = "--no-deps", "--no-binary=pyopencl", f"pyopencl=={version}"
    run(python, "-m", "pip", "download", *source_only, cwd=tmp_path)
    shutil.unpack_archive(tmp_path / f"pyopencl-{version}.tar.gz", tmp_path)
    tests = tmp_path / f"pyopencl-{version}/test"
    # That one reads an attribute which pyopencl's images no longer have.
    options = "-q", "-k", "not test_get_info"
    on_ursa(python, "-m", "pytest", *options, cwd=tests, env=private_caches, timeout=7200)


@pytest.mark.full
@pytest.mark.parametrize("routine", ["xaxpy", "xgemv", "xgemm"])
def test_clblast(on_ursa, routine):
    report = on_ursa(f"clblast_test_{routine}", timeout=3600).stdout
    assert set(re.findall(r"(\d+) test\(s\) failed", report)) == {"0"}


@pytest.mark.full
def test_piglit(on_ursa, tmp_path):
    on_ursa("piglit", "run", "cl", "-1", "--timeout=120", "-o", tmp_path, timeout=7200)
    tests = json.loads(bz2.decompress((tmp_path / "results.json.bz2").read_bytes()))["tests"]
    failed = {name for name, test in tests.items() if test["result"] not in ("pass", "skip")}
    assert len(tests) > 700
    assert failed <= PIGLIT_FAULTS
