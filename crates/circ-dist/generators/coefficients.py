"""Writes src/coefficients.rs: Chebyshev fits, in the monomial basis, from mpmath.

Run from the crate's directory, with mpmath 1.4 or later:
    python3 generators/coefficients.py | rustfmt > src/coefficients.rs
"""

from collections.abc import Callable
from typing import Any

import mpmath as mp
from student_t import compute_quantile_975

mp.mp.dps = 60
BESSEL_SERIES_LIMIT = 16
MILLS_CENTRE = 5
STUDENT_T_MIN_DF = 2

Real = Any


def print_table(name: str, doc: str, values: list[Real]) -> None:
    numbers = ", ".join(repr(float(value)) for value in values)
    print(f"\n/// {doc}")
    print(f"pub(crate) const {name}: [f64; {len(values)}] = [{numbers}];")


def print_fit(
    name: str,
    doc: str,
    f: Callable[[Real], Real],
    lower: Real,
    upper: Real,
    term_count: int,
) -> None:
    coefficients = mp.chebyfit(f, [lower, upper], term_count, asc=True)
    grid = [lower + (upper - lower) * (mp.mpf(i) + 0.01) / 200.02 for i in range(201)]
    error = max(abs(mp.polyval(coefficients, x, asc=True) / f(x) - 1) for x in grid)
    print_table(name, f"{doc} Relative error {float(error):.0e}.", coefficients)


def print_parts(name: str, doc: str, value: Real, bits: int, count: int) -> None:
    """Splits a constant so that every part but the last has `bits` significant bits."""
    parts = []
    for _ in range(count - 1):
        with mp.workprec(bits):
            parts.append(+value)
        value -= parts[-1]
    print_table(name, doc, [*parts, value])


def print_elementary() -> None:
    print_parts(
        "LN_2_PARTS", "ln 2, as a 32-bit part and the remainder.", mp.log(2), 32, 2
    )
    print_parts(
        "HALF_PI_PARTS", "π/2, as two 26-bit parts and the remainder.", mp.pi / 2, 26, 3
    )
    half_ln_2 = mp.log(2) / 2
    doc = "(eʳ − 1 − r) / r² in r, for |r| ≤ ln 2 / 2."
    print_fit("EXP", doc, lambda r: (mp.expm1(r) - r) / r**2, -half_ln_2, half_ln_2, 12)

    def print_even_fit(
        name: str, doc: str, f: Callable[[Real], Real], limit: Real, term_count: int
    ) -> None:
        print_fit(name, doc, lambda z: f(mp.sqrt(z)), 0, limit**2, term_count)

    doc = "2 (atanh s − s) / s³ in s², for |s| ≤ 3 − 2√2."
    print_even_fit("LN", doc, lambda s: 2 * (mp.atanh(s) - s) / s**3, 3 - mp.sqrt(8), 8)
    doc = "(sin r − r) / r³ in r², for |r| ≤ π/4."
    print_even_fit("SIN", doc, lambda r: (mp.sin(r) - r) / r**3, mp.pi / 4, 6)
    doc = "(cos r − 1) / r² in r², for |r| ≤ π/4."
    print_even_fit("COS", doc, lambda r: (mp.cos(r) - 1) / r**2, mp.pi / 4, 7)
    doc = "(atan t − t) / t³ in t², for |t| ≤ √2 − 1."
    print_even_fit("ATAN", doc, lambda t: (mp.atan(t) - t) / t**3, mp.sqrt(2) - 1, 11)


def print_bessel() -> None:
    print("\n/// The largest argument of the Bessel series approximations.")
    print(f"pub(crate) const BESSEL_SERIES_LIMIT: f64 = {BESSEL_SERIES_LIMIT}.0;")
    limit = mp.mpf(BESSEL_SERIES_LIMIT) ** 2 / 4

    def bessel_of_q(order: int, q: Real) -> Real:
        return mp.besseli(order, 2 * mp.sqrt(q))

    def scaled_bessel_of_reciprocal(order: int, u: Real) -> Real:
        return mp.besseli(order, 1 / u) * mp.exp(-1 / u) / mp.sqrt(u)

    doc = "(I₀(x) − 1) / q in q = x²/4."
    print_fit("I0_SERIES", doc, lambda q: (bessel_of_q(0, q) - 1) / q, 0, limit, 22)
    doc = "2 I₁(x) / x in q = x²/4."
    print_fit("I1_SERIES", doc, lambda q: bessel_of_q(1, q) / mp.sqrt(q), 0, limit, 22)
    limit = 1 / mp.mpf(BESSEL_SERIES_LIMIT)
    print_fit(
        "I0_ASYMPTOTIC",
        "√x e⁻ˣ I₀(x) in 1/x.",
        lambda u: scaled_bessel_of_reciprocal(0, u),
        0,
        limit,
        12,
    )
    doc = "x √x e⁻ˣ (I₀(x) − I₁(x)) in 1/x."
    print_fit(
        "DIFFERENCE_ASYMPTOTIC",
        doc,
        lambda u: (
            (scaled_bessel_of_reciprocal(0, u) - scaled_bessel_of_reciprocal(1, u)) / u
        ),
        0,
        limit,
        12,
    )


def print_normal() -> None:
    print("\n/// The constant c in the argument of [`MILLS`].")
    print(f"pub(crate) const MILLS_CENTRE: f64 = {MILLS_CENTRE}.0;")

    def scaled_mills_ratio(t: Real) -> Real:
        if 1 - t < 1e-20:
            return mp.mpf(1)
        x = MILLS_CENTRE * (1 + t) / (1 - t)
        return (x + MILLS_CENTRE) * mp.ncdf(-x) / mp.npdf(x)

    doc = "(x + c) Φ(−x) / φ(x) in (x − c) / (x + c), for x ≥ 0."
    print_fit("MILLS", doc, scaled_mills_ratio, -1, 1, 24)


def print_student_t() -> None:
    print("\n/// The minimum degrees of freedom of [`STUDENT_T_QUANTILE`].")
    print(f"pub(crate) const STUDENT_T_MIN_DF: f64 = {STUDENT_T_MIN_DF}.0;")
    doc = "The 0.975 quantile of Student's t in 1 / degrees of freedom."
    limit = 1 / mp.mpf(STUDENT_T_MIN_DF)
    print_fit(
        "STUDENT_T_QUANTILE", doc, lambda u: compute_quantile_975(1 / u), 0, limit, 20
    )


def print_gauss_legendre(node_count: int) -> None:
    nodes, weights = mp.gauss_quadrature(node_count, "legendre01")
    print_table("GAUSS_NODES", "The Gauss-Legendre nodes on (0, 1).", list(nodes))
    print_table("GAUSS_WEIGHTS", "The Gauss-Legendre weights on (0, 1).", list(weights))


if __name__ == "__main__":
    print("//! Generated by `generators/coefficients.py`. Polynomial coefficients")
    print("//! are in order of increasing degree.")
    print_elementary()
    print_bessel()
    print_normal()
    print_student_t()
    print_gauss_legendre(16)
