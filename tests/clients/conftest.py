"""Fixtures that run real clients on the tree in dist/, after `make test-clients` built them."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@cache
def installed(script, name):
    return Path(subprocess.check_output([ROOT / "scripts" / script, name], text=True).strip())


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def dpcpp():
    """The folder of the SYCL compiler and its runtime."""
    return installed("install-peers", "dpcpp") / "dpcpp"


@pytest.fixture(scope="session")
def pocl():
    return installed("install-peers", "pocl") / "pocl"


@pytest.fixture(scope="session")
def venv():
    """Gives the folder of the Python environment of scripts/requirements/NAME.txt."""
    return lambda name: installed("install-venv", name)


@pytest.fixture(scope="session")
def sycl_program():
    """Gives the path of a program that the Makefile builds with icpx."""
    return lambda name: ROOT / "build/sycl" / name


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Runs a command, with a kernel cache of this test run's, and checks its exit status."""
    folders = {
        "URSA_CACHE_DIR": tmp_path_factory.mktemp("cache"),
        "XDG_STATE_HOME": tmp_path_factory.mktemp("state"),
    }

    def run(*argv, env=None, status=0, timeout=300, cwd=None):
        env = {**os.environ, **folders, **(env or {})}
        done = subprocess.run(
            argv, env=env, cwd=cwd, timeout=timeout, capture_output=True, text=True
        )
        assert status in (None, done.returncode), (
            f"status {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
        )
        return done

    return run


@pytest.fixture(scope="session")
def on_ursa(run):
    """As `run`, under `ursa run`."""
    return lambda *argv, **options: run(ROOT / "dist/bin/ursa", "run", "--", *argv, **options)


@pytest.fixture(scope="session")
def wheel():
    return max((ROOT / "dist/wheels").glob("ursa_rt-*.whl"), key=os.path.getmtime)
