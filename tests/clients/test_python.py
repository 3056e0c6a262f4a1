"""dpctl and dpnp, with the wheel installed beside them."""

import os

import pytest

TENSOR_CASES = ["listed", "default_queue", "cpu_queue", "tensor_sum", "opencl_source"]
NO_OPENCL_DRIVER = {"OCL_ICD_VENDORS": os.devnull}

# An environment for each oneAPI release. The quick run has only the first, which lacks dpnp.
RELEASES = ["dpnp-2025.3", "dpnp-2026.0", "dpnp-2026.1.0", "dpnp-2026.1.2", "dpnp"]
ENVIRONMENTS = ["dpctl", *(pytest.param(name, marks=pytest.mark.full) for name in RELEASES)]

# Matrix products that differ from NumPy's by a little more than the tests allow.
FAIL_ON_INTEL_TOO = "TestMatvec and test_axes or TestMatmul and test_strided1[-2-float32]"


@pytest.fixture(scope="module", params=ENVIRONMENTS)
def environment(request, run, venv, wheel):
    folder = venv(request.param)
    run(folder / "bin/pip", "install", "--no-index", "--force-reinstall", wheel)
    yield folder
    run(folder / "bin/pip", "uninstall", "--yes", "ursa-rt")


@pytest.fixture(params=["alone", "beside-intel"])
def drivers(request, environment):
    intel = {"OCL_ICD_FILENAMES": environment / "lib/libintelocl.so"}
    return NO_OPENCL_DRIVER | (intel if request.param == "beside-intel" else {})


def platforms(run, *python, env):
    script = (
        "import dpctl; print(*sorted(d.sycl_platform.name for d in dpctl.get_devices()), sep=';')"
    )
    return run(*python, "-c", script, env=env).stdout.strip().split(";")


def test_the_device_is_listed_with_nothing_set(run, environment, drivers):
    others = ["Intel(R) OpenCL"] if "OCL_ICD_FILENAMES" in drivers else []
    assert platforms(run, environment / "bin/python", env=drivers) == [*others, "Ursa"]


@pytest.mark.parametrize("selector", ["opencl:cpu", "*:cpu"])
def test_a_selector_for_its_backend_keeps_the_device(run, environment, selector):
    env = NO_OPENCL_DRIVER | {"ONEAPI_DEVICE_SELECTOR": selector}
    assert platforms(run, environment / "bin/python", env=env) == ["Ursa"]


def test_ursa_run_leaves_one_device(run, environment, drivers):
    python = environment / "bin/ursa", "run", "--", environment / "bin/python"
    assert platforms(run, *python, env=drivers) == ["Ursa"]


def test_smoke(run, root, environment, drivers):
    cases = TENSOR_CASES if environment.name == "dpctl" else []
    script = root / "tests/clients/python_smoke.py"
    done = run(environment / "bin/python", script, *cases, env=drivers)
    assert done.stdout.count("PASS ") == (len(cases) or 10)


@pytest.mark.full
@pytest.mark.parametrize("release", RELEASES[1:])
def test_every_table_slot_matches_the_releases_header(run, root, venv, release):
    header = venv(release) / "include/unified-runtime/ur_ddi.h"
    run(root / "tests/upstream-abi/check", header, root / "dist/lib/libursa.so.0")


def test_a_sample_of_dpctls_tests(on_ursa, root, venv, tmp_path):
    suite = venv("dpctl") / "bin/python", root / "tests/clients/suite.py"
    on_ursa(*suite, "dpctl", "--shard=1/100", cwd=tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("shard", range(1, 11))
@pytest.mark.parametrize("package", ["dpctl", "dpnp"])
def test_whole_suite(on_ursa, root, venv, tmp_path, package, shard):
    suite = venv(package) / "bin/python", root / "tests/clients/suite.py"
    options = f"--shard={shard}/10", "-k", f"not ({FAIL_ON_INTEL_TOO})"
    on_ursa(*suite, package, *options, cwd=tmp_path, timeout=3600)
