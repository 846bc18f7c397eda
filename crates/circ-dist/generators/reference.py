"""Writes the upper-precision values that the tests compare with.

Run from the crate's directory:
    python3 generators/reference.py > tests/dist/reference.txt

Each line has a function's name, its arguments and its value.
"""

import math
from itertools import pairwise
from typing import Any

import mpmath as mp
from student_t import compute_quantile_975

mp.mp.dps = 60
Real = Any


def print_case(name: str, arguments: list[float], value: Real) -> None:
    if 1e-300 < abs(value) < 1e308:
        print(name, *map(repr, arguments), repr(float(value)))


def print_bessel() -> None:
    powers = [10.0**power for power in (-150, -10, -3, 3, 5, 10, 15, 100)]
    for x in [*powers, 0.3, 1.0, 1.01, 2.5, 7.7, 12.0, 15.99, 16.01, 25.0, 90.0, 713.0]:
        with mp.workdps(400):
            i0, i1, decay = mp.besseli(0, x), mp.besseli(1, x), mp.exp(-x)
            values = {
                "i0": i0,
                "i1": i1,
                "i0_scaled": i0 * decay,
                "i1_scaled": i1 * decay,
                "ln_i0": mp.log(i0),
                "ratio": i1 / i0,
                "ratio_complement": 1 - i1 / i0,
            }
        for name, value in values.items():
            print_case(name, [x], value)


def print_normal() -> None:
    for x in [-1e8, -100.0, -37.0, -8.3, -1.1, -1e-9, 0.4, 3.3, 9.0, 30.0]:
        print_case("normal_cdf", [x], mp.ncdf(x))
        ln_cdf = mp.log(mp.ncdf(x)) if x < 0 else mp.log1p(-mp.ncdf(-x))
        print_case("normal_ln_cdf", [x], ln_cdf)


def print_student_t() -> None:
    thresholds = [0.399, 0.4, 1.999, 2.0]
    small = [0.0043, 0.01, 0.1, 0.25, 0.5, 0.6, 0.75, 0.9, 1.0, 1.2, 1.5, 1.8]
    large = [2.5, 3.0, 4.0, 7.3, 10.0, 30.0, 250.5, 1e4, 1e8, 1e15, 1e300, math.inf]
    for df in sorted([*thresholds, *small, *large]):
        print_case("student_t_quantile_975", [df], compute_quantile_975(df))


def print_von_mises(mean: float, kappa: float) -> None:
    scaled = mp.besseli(0, kappa) * mp.exp(-kappa)
    approximate_sd = 1 / math.sqrt(kappa + 1)

    def ln_pdf(x: Real) -> Real:
        return kappa * (mp.cos(mp.mpf(x) - mean) - 1) - mp.log(2 * mp.pi * scaled)

    def compute_mass(lower: float, upper: float) -> Real:
        centres = [lower, upper, mean]
        steps = [
            sign * approximate_sd * 4.0**k for k in range(-3, 4) for sign in (-1, 1)
        ]
        breakpoints = {centre + step for centre in centres for step in [0, *steps]}
        total = 0
        for a, b in pairwise(sorted(x for x in breakpoints if lower <= x <= upper)):
            ln_max = max(ln_pdf(a), ln_pdf(b))
            if ln_max > -800:
                with mp.workdps(36):
                    part = mp.quad(
                        lambda x, ln_max=ln_max: mp.exp(ln_pdf(x) - ln_max), [a, b]
                    )
                total += part * mp.exp(ln_max)
        return total

    central_angles = [mean + approximate_sd * z for z in (-35, -6.1, -0.7, 2.2, 19)]
    for x in [x for x in [*central_angles, -3.14, -2.0, 3.1] if abs(x) < math.pi]:
        print_case("von_mises_pdf", [mean, kappa, x], mp.exp(ln_pdf(x)))
        print_case("von_mises_ln_pdf", [mean, kappa, x], ln_pdf(x))
        print_case("von_mises_cdf", [mean, kappa, x], compute_mass(-math.pi, x))
        print_case("von_mises_sf", [mean, kappa, x], compute_mass(x, math.pi))
    variance = 1 - mp.besseli(1, kappa) / mp.besseli(0, kappa)
    print_case("von_mises_variance", [mean, kappa], variance)
    print_case(
        "von_mises_entropy",
        [mean, kappa],
        mp.log(2 * mp.pi * scaled) + kappa * variance,
    )


def print_truncated_normal(
    location: float, scale: float, lower: float, upper: float
) -> None:
    def standardise(x: float) -> Real:
        return (mp.mpf(x) - location) / scale

    def compute_mass(a: Real, b: Real) -> Real:
        return mp.ncdf(-a) - mp.ncdf(-b) if a > 0 else mp.ncdf(b) - mp.ncdf(a)

    def compute_boundary_term(z: Real) -> Real:
        return 0 if mp.isinf(z) else z * mp.npdf(z)

    a, b, parameters = (
        standardise(lower),
        standardise(upper),
        [location, scale, lower, upper],
    )
    total = compute_mass(a, b)
    standard_mean, boundary_terms = (
        (mp.npdf(a) - mp.npdf(b)) / total,
        (compute_boundary_term(a) - compute_boundary_term(b)) / total,
    )
    variance = (1 + boundary_terms - standard_mean**2) * scale**2
    entropy = mp.log(mp.sqrt(2 * mp.pi * mp.e) * scale * total) + boundary_terms / 2
    print_case("truncated_mean", parameters, location + scale * standard_mean)
    print_case("truncated_variance", parameters, variance)
    print_case("truncated_entropy", parameters, entropy)
    for z in (-30, -0.99, 0.1, 1.6, 25, 400):
        x = float(location + scale * standard_mean + z * mp.sqrt(variance))
        if lower < x < upper:
            density = mp.npdf(standardise(x)) / total / scale
            print_case("truncated_pdf", [*parameters, x], density)
            print_case("truncated_ln_pdf", [*parameters, x], mp.log(density))
            print_case(
                "truncated_cdf",
                [*parameters, x],
                compute_mass(a, standardise(x)) / total,
            )
            print_case(
                "truncated_sf",
                [*parameters, x],
                compute_mass(standardise(x), b) / total,
            )


def main() -> None:
    print_bessel()
    print_normal()
    print_student_t()
    for kappa in [0.0, 1e-8, 0.5, 6.0, 49.0, 51.0, 300.0, 800.0, 1e8, 1e15]:
        print_von_mises(0.0, kappa)
        print_von_mises(2.9, kappa)
    inf = math.inf
    bounds = [(-inf, inf), (-1, 2), (0, inf), (-0.3, 0.3001), (0.5, 1.4), (0.5, 1.6)]
    bounds += [(8, inf), (10, 11), (100, 101), (38, inf), (-inf, -13), (1000, inf)]
    for lower, upper in [*bounds, (5, 5 + 1e-8), (-40, 1e-3), (1e7, inf)]:
        print_truncated_normal(0.0, 1.0, float(lower), float(upper))
        print_truncated_normal(3.3, 0.7, 3.3 + 0.7 * lower, 3.3 + 0.7 * upper)


if __name__ == "__main__":
    main()
