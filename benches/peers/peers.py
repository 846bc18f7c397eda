"""Times one Python peer library and prints the minimum time in seconds.

Usage: peers.py TASK [ARGUMENT...], where TASK names one of the time_ functions,
without that prefix.
"""

import logging
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

RNG = np.random.default_rng(1)
DRAW_COUNT = 1_000_000


def measure_min_seconds(task: Callable[[], object], repeat_count: int = 5) -> float:
    seconds = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        task()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def time_von_mises(concentration: str, mode: str) -> float:
    kappa: Any = float(concentration)
    if mode == "varying":
        kappa = kappa * RNG.uniform(0.9, 1.1, DRAW_COUNT)
    return (
        measure_min_seconds(lambda: RNG.vonmises(0.3, kappa, DRAW_COUNT)) / DRAW_COUNT
    )


def time_bessel(function: str) -> float:
    from scipy.special import i0e

    x = np.exp(RNG.uniform(-3, 7, DRAW_COUNT))
    if function == "ln":
        return measure_min_seconds(lambda: np.log(i0e(x)) + x) / DRAW_COUNT
    return measure_min_seconds(lambda: i0e(x)) / DRAW_COUNT


def time_diagnostics() -> float:
    import arviz

    draws = arviz.convert_to_dataset(RNG.normal(size=(4, 1000, 1000)))
    return measure_min_seconds(
        lambda: (
            arviz.rhat(draws),
            arviz.ess(draws, method="bulk"),
            arviz.ess(draws, method="tail"),
        ),
        1,
    )


def time_matrix_products(
    row_count: str, inner_count: str, column_count: str, product_count: str
) -> float:
    left = RNG.normal(size=(int(row_count), int(inner_count)))
    right = RNG.normal(size=(int(inner_count), int(column_count)))

    def task() -> None:
        for _ in range(int(product_count)):
            np.matmul(left, right)

    return measure_min_seconds(task, 1 if int(product_count) > 1 else 5)


def time_lomb_scargle(
    point_count: str, frequency_count: str, series_count: str
) -> float:
    import nifty_ls

    times = np.sort(RNG.uniform(0, 1, int(point_count)))
    values = RNG.normal(size=(int(series_count), int(point_count))).squeeze()
    count = int(frequency_count)

    def task() -> object:
        return nifty_ls.lombscargle(
            times,
            values,
            fmin=0.1,
            fmax=0.1 * count,
            Nf=count,
            nthreads=1,
            backend="finufft",
        )

    return measure_min_seconds(task, 3 if values.size > 10_000 else 50)


def build_nested_problem(
    problem: str,
) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
    """Returns the prior transform and the log likelihood.

    `problem` is "eggbox", or the path of a series with two frequencies.
    """
    if problem == "eggbox":
        return (
            lambda u: 10 * np.pi * u,
            lambda x: (2 + np.cos(x[0] / 2) * np.cos(x[1] / 2)) ** 5,
        )
    times, values = np.loadtxt(problem, skiprows=1, unpack=True)
    times, values = times - times.mean(), values - values.mean()

    def ln_likelihood(frequencies: np.ndarray) -> float:
        angles = np.outer(frequencies, times)
        basis = np.vstack([np.cos(angles), np.sin(angles), np.ones_like(times)])
        cross_products = basis @ values
        explained = cross_products @ np.linalg.solve(
            basis @ basis.T + 1e-9 * np.eye(5), cross_products
        )
        return float(-(len(times) - 6) / 2 * np.log(1 - explained / (values @ values)))

    return lambda u: np.sort(0.4 + 0.2 * u), ln_likelihood


def time_nested_sampling(peer: str, problem: str) -> float:
    import dynesty
    import ultranest

    prior_transform, ln_likelihood = build_nested_problem(problem)
    logging.disable()

    def task() -> None:
        if peer == "dynesty":
            sampler = dynesty.NestedSampler(
                ln_likelihood, prior_transform, 2, nlive=500, rstate=RNG
            )
            sampler.run_nested(print_progress=False)
        else:
            sampler = ultranest.ReactiveNestedSampler(
                ["a", "b"], ln_likelihood, prior_transform
            )
            sampler.run(min_num_live_points=500, show_status=False, viz_callback=False)

    return measure_min_seconds(task, 1)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(globals()[f"time_{sys.argv[1]}"](*sys.argv[2:]))
