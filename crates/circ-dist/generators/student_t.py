"""The high-precision Student's t quantile that the other generators import."""

from typing import Any

import mpmath as mp

Real = Any

# Above this, the first term of the Cornish-Fisher expansion is exact to 1e-19.
ASYMPTOTIC_DF = 1e10


def compute_quantile_975(df: Real) -> Real:
    """Solves P(|T| > t) = 0.05 for ln t."""
    df, tail = mp.mpf(df), mp.mpf(1) / 20
    z = mp.sqrt(2) * mp.erfinv(1 - tail)
    first_order = z + (z**3 + z) / (4 * df)
    if df > ASYMPTOTIC_DF:
        return first_order

    def compute_residual(ln_t: Real) -> Real:
        x = df / (df + mp.exp(2 * ln_t))
        if x < 0.5:
            return mp.log(mp.betainc(df / 2, 0.5, 0, x, regularized=True) / tail)
        central = mp.betainc(0.5, df / 2, 0, 1 - x, regularized=True)
        return mp.log((1 - central) / tail)

    start = mp.log(first_order)
    return mp.exp(mp.findroot(compute_residual, (start, start + 0.01)))
