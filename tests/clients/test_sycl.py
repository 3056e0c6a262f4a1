"""Programs from `icpx -fsycl`: through our adapter, and with our loader preloaded."""

import signal

import pytest

LEVELS = ["O2", "O0", "g"]


@pytest.fixture
def libsycl(dpcpp):
    """Intel's CPU runtime is on offer too, so that a test would notice running on it."""
    return {"LD_LIBRARY_PATH": dpcpp / "lib", "OCL_ICD_VENDORS": dpcpp / "etc/OpenCL/vendors"}


@pytest.fixture(params=["ursa-run", "preloaded"])
def sycl(request, root, run, on_ursa, libsycl):
    if request.param == "ursa-run":
        return lambda *argv, **options: on_ursa(*argv, env=libsycl, **options)
    loader = {"LD_PRELOAD": root / "dist/lib/libur_loader.so.0", "SYCL_DEVICE_ALLOWLIST": ""}
    return lambda *argv, **options: run(*argv, env=libsycl | loader, **options)


def test_sycl_ls_lists_only_ursa(sycl, dpcpp):
    listing = sycl(dpcpp / "bin/sycl-ls", "--verbose")
    devices = [line for line in listing.stdout.splitlines() if line.startswith("[")]
    assert len(devices) == 1
    assert devices[0].startswith("[opencl:cpu] Ursa")
    assert "Platforms: 1\n" in listing.stdout


def test_the_example(sycl, sycl_program):
    done = sycl(sycl_program("saxpy"))
    assert (done.stdout, done.stderr) == ("10000 of 10000 right on Ursa\n", "")


@pytest.mark.parametrize("level", LEVELS)
def test_features(sycl, sycl_program, level):
    done = sycl(sycl_program(f"features-{level}"))
    assert done.stdout.count("PASS ") == 17
    assert "\nprintf: 42 ok 1.5\nPASS device_printf" in done.stdout
    assert "\nstream: 42\n" in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize("level", LEVELS)
def test_a_failed_assert_aborts_with_its_message(sycl, sycl_program, level):
    done = sycl(sycl_program(f"features-{level}"), "assert_fires", status=-signal.SIGABRT)
    assert "features.cpp:" in done.stderr
    assert '*o == 1 && "expected one"' in done.stderr


@pytest.mark.parametrize("level", LEVELS)
def test_image_scope_global(sycl, sycl_program, level):
    assert sycl(sycl_program(f"image_scope_global-{level}")).stdout == "PASS image_scope_global\n"


def test_a_barrier_across_a_launch(sycl, sycl_program):
    assert sycl(sycl_program("root_group-O2")).stdout == "0 wrong\n"


def test_extensions(sycl, sycl_program):
    assert sycl(sycl_program("extensions-O2")).stdout.count("PASS ") == 10


@pytest.mark.parametrize("program", ["kernels", "shapes"])
def test_benchmark_results_are_right(on_ursa, libsycl, sycl_program, program):
    # Enough runs for launches to reach their specialised code.
    done = on_ursa(sycl_program(program), env=libsycl | {"BENCH_RUNS": "4"})
    assert done.stdout.count("\tok\n") == 16


def test_our_header_matches_upstreams(run, root, dpcpp):
    run(root / "tests/upstream-abi/check", dpcpp / "include/ur_api.h")
