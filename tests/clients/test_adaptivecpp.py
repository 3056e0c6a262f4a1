"""AdaptiveCpp's OpenCL back end. Neither Debian nor conda-forge has it, so it must be on PATH."""

import re
import shutil

import pytest


@pytest.mark.skipif(not shutil.which("acpp-info"), reason="AdaptiveCpp is not installed")
def test_its_device_filter_lets_ursa_through(on_ursa):
    done = on_ursa("acpp-info", "-l", env={"ACPP_VISIBILITY_MASK": "omp"})
    assert re.search(r"OpenCL\n  Found device: ", done.stdout)
    assert "hiding" not in done.stdout + done.stderr
