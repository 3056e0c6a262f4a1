"""OpenCV's transparent API on a full-HD picture, checked against its own code for CPUs."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy
from harness import Array, Row, repeat, report

SIZE = (1920, 1080)


@cache
def picture() -> Array:
    """Smooth blotches under some noise."""
    random = numpy.random.default_rng(1)
    blotches = cv2.resize(random.integers(0, 236, (54, 96, 3), numpy.uint8), SIZE)
    return blotches + random.integers(0, 20, blotches.shape, numpy.uint8)


def grey() -> Array:
    return picture()[:, :, 0].copy()


def compare(operation: Callable[[Array], Array], image: Array, tolerance: float = 1) -> Row:
    want, on_device = operation(image).astype(float), cv2.UMat(image)
    assert cv2.ocl.useOpenCL()

    def run() -> Array:
        result = operation(on_device)
        cv2.ocl.finish()
        return result

    # Its two implementations differ at some borders and ties.
    return repeat(run, lambda result: (abs(result.get() - want) > tolerance).mean() < 0.005)


def to_lab() -> Row:
    return compare(lambda it: cv2.cvtColor(it, cv2.COLOR_BGR2Lab), picture(), 2)


def gaussian_blur() -> Row:
    return compare(lambda it: cv2.GaussianBlur(it, (9, 9), 2), picture())


def sobel() -> Row:
    return compare(lambda it: cv2.Sobel(it, cv2.CV_32F, 1, 0), grey())


def median_blur() -> Row:
    return compare(lambda it: cv2.medianBlur(it, 5), grey())


def bilateral() -> Row:
    return compare(lambda it: cv2.bilateralFilter(it, 7, 30, 3), grey())


def dilate() -> Row:
    return compare(lambda it: cv2.dilate(it, numpy.ones((5, 5), numpy.uint8)), grey())


def resize() -> Row:
    return compare(lambda it: cv2.resize(it, (2500, 1400)), picture())


def warp_affine() -> Row:
    turn = cv2.getRotationMatrix2D((960, 540), 20, 1.7)
    return compare(lambda it: cv2.warpAffine(it, turn, SIZE), picture(), 2)


def canny() -> Row:
    return compare(lambda it: cv2.Canny(it, 60, 120), grey())


def equalize() -> Row:
    return compare(cv2.equalizeHist, grey())


if __name__ == "__main__":
    filters = (gaussian_blur, sobel, median_blur, bilateral, dilate)
    report(to_lab, *filters, resize, warp_affine, canny, equalize)
