"""pyFAI's azimuthal integration of a megapixel frame, checked against its Cython code."""

from functools import cache
from typing import Any

import numpy
from harness import Array, Row, repeat, report
from pyFAI.detectors import Detector
from pyFAI.integrator.azimuthal import AzimuthalIntegrator

SIDE, BINS = 1024, 500


@cache
def frame() -> Array:
    """Rings, with the noise of counting."""
    radius = numpy.hypot(*numpy.ogrid[-400 : SIDE - 400, -500 : SIDE - 500])
    return numpy.random.default_rng(1).poisson(200 + 150 * numpy.sin(radius / 9)).astype("int32")


def compare(function: str, split: str, algorithm: str, *bins: int, **options: Any) -> Row:
    detector = Detector(1e-4, 1e-4, max_shape=(SIDE, SIDE))
    geometry = {"dist": 0.1, "poni1": 0.04, "poni2": 0.05, "wavelength": 1e-10}
    integrate = getattr(AzimuthalIntegrator(detector=detector, **geometry), function)

    def run(engine: str = "opencl") -> Any:
        return integrate(frame(), *bins, method=(split, algorithm, engine), **options)

    # This also works out the geometry, which is no part of the first run.
    want = run("cython").intensity

    def is_right(result: Any) -> bool:
        is_close = numpy.isclose(result.intensity, want, rtol=0.01)
        return result.method.impl_lower == "opencl" and bool(is_close.mean() > 0.99)

    return repeat(run, is_right)


def csr() -> Row:
    return compare("integrate1d", "bbox", "csr", BINS)


def csr_2d() -> Row:
    return compare("integrate2d", "bbox", "csr", BINS, 90)


def lookup_table() -> Row:
    return compare("integrate1d", "bbox", "lut", BINS)


def histogram() -> Row:
    return compare("integrate1d", "no", "histogram", BINS)


def sigma_clip() -> Row:
    return compare("sigma_clip", "no", "csr", BINS, error_model="azimuthal")


def median() -> Row:
    return compare("medfilt1d_ng", "no", "csr", BINS)


if __name__ == "__main__":
    report(csr, csr_2d, lookup_table, histogram, sigma_clip, median)
