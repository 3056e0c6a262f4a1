"""Fits the maths library's polynomials: `python3 fit.py > library/coefficients.hpp`.

Needs mpmath. Each fit is a minimax approximation, found by Remez exchange on a grid.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

mp: Any = importlib.import_module("mpmath").mp
mp.dps = 80

Real = Any
Curve = Callable[[Real], Real]
PRECISION = {"float": 24, "double": 53}
GRID_POINTS = 600


@dataclass
class Fit:
    """`curve` on `span`, as `terms` coefficients over `divisor_terms`, the first of them 1."""

    name: str
    meaning: str
    curve: Curve
    span: tuple[Real, Real]
    terms: int
    # The result's relative error for a unit error in the curve; by default the curve's own.
    weight: Curve | None = None
    divisor_terms: int = 1


@dataclass
class Point:
    x: Real
    y: Real
    weight: Real


def evaluate(coefficients: list[Real], x: Real) -> Real:
    total = mp.zero
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def level(fit: Fit, nodes: list[Point], divisor: list[Real]) -> tuple[list[Real], list[Real]]:
    """The fraction whose error alternates evenly on `nodes`, linearised about `divisor`."""
    rows = [
        [node.x**power for power in range(fit.terms)]
        + [-node.y * node.x**power for power in range(1, fit.divisor_terms)]
        + [(-1) ** index * evaluate(divisor, node.x) / node.weight]
        for index, node in enumerate(nodes)
    ]
    solution = list(mp.lu_solve(mp.matrix(rows), mp.matrix([node.y for node in nodes])))
    return solution[: fit.terms], [mp.one, *solution[fit.terms : -1]]


def peaks(errors: list[Real], count: int) -> list[int]:
    """Where `count` successive runs of one sign have their largest errors."""
    runs = groupby(range(len(errors)), key=lambda index: errors[index] > 0)
    found = [max(run, key=lambda index: abs(errors[index])) for _, run in runs]
    while len(found) > count:
        found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
    return found


def remez(fit: Fit) -> tuple[list[Real], list[Real], Real]:
    low, high = fit.span
    weight = fit.weight or (lambda x: 1 / fit.curve(x))
    angles = [(index + mp.mpf(0.5)) / GRID_POINTS for index in range(GRID_POINTS)]
    places = [low + (high - low) * (1 - mp.cospi(angle)) / 2 for angle in angles]
    grid = [Point(x, fit.curve(x), abs(weight(x))) for x in places]
    count = fit.terms + fit.divisor_terms
    nodes = [(2 * index + 1) * GRID_POINTS // (2 * count) for index in range(count)]
    divisor = [mp.one]
    for _ in range(40):
        for _ in range(1 if fit.divisor_terms == 1 else 3):
            dividend, divisor = level(fit, [grid[index] for index in nodes], divisor)
        errors = [(evaluate(dividend, p.x) / evaluate(divisor, p.x) - p.y) * p.weight for p in grid]
        nodes, previous = peaks(errors, count), nodes
        if nodes == previous:
            return dividend, divisor, max(abs(error) for error in errors)
    raise ArithmeticError(f"{fit.name} does not converge")


def odd_tail(name: str, function: Curve, limit: Real, terms: int) -> Fit:
    def curve(z: Real) -> Real:
        return (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    meaning = f"{name.lower()}(r) = r + r^3 P(r^2)"
    return Fit(name, meaning, curve, (0, limit**2), terms, lambda z: z / (1 + z * curve(z)))


def even_tail(name: str, function: Curve, limit: Real, terms: int) -> Fit:
    def curve(z: Real) -> Real:
        return (function(mp.sqrt(z)) - 1) / z

    meaning = f"{name.lower()}(r) = 1 + r^2 P(r^2)"
    return Fit(name, meaning, curve, (0, limit**2), terms, lambda z: z / (1 + z * curve(z)))


def exponential(name: str, base: Real, terms: int) -> Fit:
    limit = mp.log(2, base) * mp.mpf(0.5002)
    return Fit(
        name,
        "base^r = 1 + r P(r)",
        lambda r: (base**r - 1) / r,
        (-limit, limit),
        terms,
        lambda r: r / base**r,
    )


def log_ratio(z: Real) -> Real:
    """log(m) / s, where s = (m - 1) / (m + 1) and z = s^2."""
    return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def stirling_error(u: Real) -> Real:
    t = 1 / u
    return (mp.loggamma(t) - (t - 0.5) * mp.log(t) + t - mp.log(2 * mp.pi) / 2) * t


def shared_fits(single: bool) -> Iterator[Fit]:
    def either(for_float: Real, for_double: Real) -> Real:
        return for_float if single else for_double

    half_ln2 = mp.ln2 * mp.mpf(0.5002)
    # A large argument's quadrant is found with a rounded 2/pi, so the rest can exceed pi/4.
    octant = mp.pi / 4 + either(0.045, 0.0002)
    yield exponential("EXP", mp.e, either(6, 11))
    yield exponential("EXP2", mp.mpf(2), either(5, 11))
    yield exponential("EXP10", mp.mpf(10), either(6, 11))
    yield Fit(
        "EXPM1",
        "expm1(r) = r + r^2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2,
        (-half_ln2, half_ln2),
        either(5, 11),
        lambda r: r**2 / mp.expm1(r),
    )
    yield odd_tail("SINH", mp.sinh, half_ln2, either(2, 5))
    yield even_tail("COSH", mp.cosh, half_ln2, either(3, 5))
    yield odd_tail("SIN", mp.sin, octant, either(3, 6))
    yield even_tail("COS", mp.cos, octant, either(3, 6))
    yield odd_tail("ATAN", mp.atan, mp.one, either(8, 19))
    yield odd_tail("ASIN", mp.asin, mp.mpf(0.5), either(5, 12))
    yield Fit("CBRT", "cbrt(m) = P(m)", mp.cbrt, (mp.sqrt(0.5), mp.sqrt(2)), either(4, 9))
    yield Fit(
        "ERF",
        "erf(x) = x P(x^2) / Q(x^2)",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z),
        (0, either(15, 35)),
        either(6, 13),
        divisor_terms=either(6, 13),
    )
    yield Fit(
        "ERFC",
        "erfc(x) = exp(-x^2) P(x) / Q(x)",
        lambda x: mp.erfc(x) * mp.exp(x * x),
        (0, either(10.25, 27.5)),
        either(5, 10),
        divisor_terms=either(6, 11),
    )


def float_fits() -> Iterator[Fit]:
    span = (mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    yield Fit(
        "LOG",
        "log(1 + f) = f + f^2 P(f)",
        lambda f: (mp.log1p(f) - f) / f**2,
        span,
        8,
        lambda f: f**2 / mp.log1p(f),
    )
    yield Fit("QUICK_LOG2", "log2(1 + f) = f P(f)", lambda f: mp.log(1 + f, 2) / f, span, 8)


def double_fits() -> Iterator[Fit]:
    span = (0, (3 - 2 * mp.sqrt(2)) ** 2)
    yield Fit(
        "LOG",
        "log(m) = 2s + s^3 P(s^2), where s = (m - 1) / (m + 1)",
        lambda z: (log_ratio(z) - 2) / z,
        span,
        7,
        lambda z: z / 2,
    )
    yield Fit(
        "PRECISE_LOG",
        "log(m) = 2s + 2s^3 / 3 + s^5 P(s^2)",
        lambda z: (log_ratio(z) - 2 - 2 * z / 3) / z**2,
        span,
        7,
        lambda z: z**2 / 2,
    )
    yield Fit("FLOAT_LOG2", "log2(m) = s P(s^2)", lambda z: log_ratio(z) / mp.ln2, span, 4)
    yield exponential("FLOAT_EXP2", mp.mpf(2), 6)
    yield Fit(
        "STIRLING",
        "The rest of Stirling's formula for lgamma(1 / u) is u P(u) / Q(u)",
        stirling_error,
        (0, 1),
        9,
        lambda u: u,
        divisor_terms=9,
    )
    near = mp.one / 16
    yield Fit(
        "LGAMMA", "lgamma(2 + d) = d P(d)", lambda d: mp.loggamma(2 + d) / d, (-near, near), 9
    )


def literal(value: Real, kind: str) -> str:
    with mp.workprec(PRECISION[kind]):
        digits, exponent = float(+value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if kind == 'float' else ''}"


def print_array(declaration: str, items: list[str], indent: str = "  ") -> None:
    print(f"{indent}{declaration}[] = {{")
    for start in range(0, len(items), 4):
        print(f"{indent}    {', '.join(items[start : start + 4])},")
    print(f"{indent}}};")


def print_values(kind: str, name: str, values: list[Real]) -> None:
    print_array(f"static constexpr {kind} {name}", [literal(value, kind) for value in values])


def parts(value: Real, precisions: list[int], rounding: str) -> list[Real]:
    """Terms that add up to `value`, each with its number of significant bits."""
    found: list[Real] = []
    for precision in precisions:
        found.append(mp.fsub(value, sum(found), prec=precision, rounding=rounding))
    return found


def print_constants(kind: str) -> None:
    bits = PRECISION[kind]
    # The first part times any exponent is exact, and both parts are positive.
    short_first = [bits - (9 if kind == "float" else 12), bits]
    print("  // Constants as sums.")
    print_values(kind, "LN2_PARTS", parts(mp.ln2, short_first, "d"))
    print_values(kind, "LOG10_2_PARTS", parts(mp.log10(2), short_first, "d"))
    print_values(kind, "HALF_PI_PARTS", parts(mp.pi / 2, [bits] * 3, "n"))
    if kind == "double":
        print_values(kind, "TWO_THIRDS_PARTS", parts(mp.mpf(2) / 3, [bits] * 2, "n"))
        print_values(kind, "STIRLING_PARTS", parts(mp.log(2 * mp.pi) / 2 - 1, [bits] * 2, "n"))


def print_fit(kind: str, fit: Fit) -> None:
    dividend, divisor, error = remez(fit)
    print(f"  // {fit.meaning}, within {float(error):.1e}.")
    print_values(kind, fit.name, dividend)
    if fit.divisor_terms > 1:
        print_values(kind, f"{fit.name}_DIVISOR", divisor)


def main() -> None:
    print("// Generated by fit.py. Coefficients run from the constant term up.")
    print("#pragma once\n\nnamespace ursa {\n\ntemplate <class T> struct Fits;")
    for kind, own_fits in (("float", float_fits()), ("double", double_fits())):
        print(f"\ntemplate <> struct Fits<{kind}> {{")
        print_constants(kind)
        for fit in (*shared_fits(kind == "float"), *own_fits):
            print_fit(kind, fit)
        print("};")
    with mp.workprec(1400):
        bits = int(mp.ldexp(2 / mp.pi, 64 * 19))
    words = [f"0x{bits >> 64 * index & (2**64 - 1):016x}" for index in reversed(range(20))]
    print("\n// 2/pi, with the binary point after the first word.")
    print_array("constexpr unsigned long TWO_OVER_PI", words, "")
    print("\n} // namespace ursa")


if __name__ == "__main__":
    main()
