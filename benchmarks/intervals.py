"""Simulations of `estimate_mean` and `compare_means`, against known true values.

Each trial is one `by` group, so that a whole scenario is a single call.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import tidytf  # noqa: F401

AUTHOR_COUNTS = (5, 10, 30, 100, 500)
SCORES: dict[str, tuple[Callable[[np.random.Generator, int], np.ndarray], float]] = {
    "normal": (lambda rng, size: rng.normal(size=size), 0),
    "exponential": (lambda rng, size: rng.exponential(size=size), 1),
    "lognormal": (lambda rng, size: rng.lognormal(size=size), np.exp(0.5)),
}
"""A sampler of author means, and the true mean."""


def simulate_authors(rng: np.random.Generator, trials: int, author_count: int) -> pd.DataFrame:
    """Return rows of `trial`, `author` and `weight`. A tenth of the authors write half the rows."""
    row_counts = np.ceil(rng.lognormal(1, 1.4, trials * author_count)).astype(int)
    authors = np.arange(trials * author_count).repeat(row_counts)
    weights = rng.lognormal(0, 0.7, trials * author_count)[authors]
    return pd.DataFrame({"trial": authors // author_count, "author": authors, "weight": weights})


def simulate_flags(
    rng: np.random.Generator, authors: pd.Series, share: float, correlation: float
) -> np.ndarray:
    """Return beta-binomial Booleans with the mean `share` and this intraclass correlation."""
    concentration = 1 / correlation - 1
    rates = rng.beta(share * concentration, (1 - share) * concentration, authors.max() + 1)
    return rng.random(len(authors)) < rates[authors]


def compute_coverage(estimates: pd.DataFrame, true_mean: float) -> float:
    """Return the percentage of intervals that contain `true_mean`. A missing one does not."""
    return 100 * ((estimates["lower"] <= true_mean) & (true_mean <= estimates["upper"])).mean()


def score_coverage(trials: int) -> pd.DataFrame:
    """Return the lowest coverage over correlations and weightings, by outcome and author count."""
    rng, table = np.random.default_rng(0), {}
    for author_count in AUTHOR_COUNTS:
        frame, column = simulate_authors(rng, trials, author_count), {}
        for share in (0.01, 0.05, 0.2, 0.5):
            samples = [simulate_flags(rng, frame["author"], share, r) for r in (0.02, 0.2, 0.6)]
            column[f"proportion {share:.0%}"] = _find_lowest_coverage(frame, samples, share)
        for name, (draw, true_mean) in SCORES.items() if author_count >= 10 else ():
            means = draw(rng, trials * author_count)[frame["author"]]
            samples = [means, (means + draw(rng, len(frame))) / 2]
            column[f"{name} score"] = _find_lowest_coverage(frame, samples, true_mean)
        table[f"{author_count} authors"] = column
    return pd.DataFrame(table)


def _find_lowest_coverage(frame: pd.DataFrame, samples: list[np.ndarray], mean: float) -> float:
    return min(
        compute_coverage(
            frame.assign(y=y).tidytf.estimate_mean("y", "author", by="trial", wt=wt), mean
        )
        for y, wt in product(samples, (None, "weight"))
    )


def score_width() -> pd.DataFrame:
    """Return the range of the interval's width over Wilson's, for every count of true rows."""
    table = {}
    for size in (100, 1000):
        counts, rows = np.divmod(np.arange((size + 1) * size), size)
        frame = pd.DataFrame({"count": counts, "y": rows < counts})
        estimates = frame.tidytf.estimate_mean("y", False, by="count")
        wilson = [stats.binomtest(k, size).proportion_ci(method="wilson") for k in range(size + 1)]
        ratios = (estimates["upper"] - estimates["lower"]) / np.diff(wilson).ravel()
        table[f"{size:,} rows"] = {"narrowest": ratios.min(), "widest": ratios.max()}
    return pd.DataFrame(table).T


def _iter_team_designs() -> Iterator[tuple[str, np.ndarray, int]]:
    """Yield a name, the team of each author, and the number of themes."""
    yield "2 teams of 5", np.arange(10) % 2, 1
    yield "2 teams of 50", np.arange(100) % 2, 1
    yield "20 teams of 5", np.arange(100) % 20, 1
    yield "2 teams of 20, 30 themes", np.arange(40) % 2, 30
    yield "2 against 98", np.arange(100) < 2, 1
    yield "5 against 95, 30 themes", np.arange(100) < 5, 30


def score_false_findings(trials: int) -> pd.DataFrame:
    """Return the percentage of trials with any q < 0.05, where the teams do not differ."""
    rng, table = np.random.default_rng(0), {}
    for name, teams, theme_count in _iter_team_designs():
        frame = simulate_authors(rng, trials, len(teams))
        frame["team"] = teams[frame["author"] % len(teams)]
        outcomes = {
            "proportion 2%": lambda authors: simulate_flags(rng, authors, 0.02, 0.2),
            "proportion 30%": lambda authors: simulate_flags(rng, authors, 0.3, 0.2),
            "lognormal score": lambda authors: rng.lognormal(size=authors.max() + 1)[authors],
        }
        row = table[name] = {}
        for outcome, draw in outcomes.items():
            themes = {f"y{index}": draw(frame["author"]) for index in range(theme_count)}
            result = frame.assign(**themes).tidytf.compare_means(
                [*themes], "team", "author", by="trial"
            )
            row[outcome] = 100 * (result.groupby("trial")["q"].min() < 0.05).mean()
    return pd.DataFrame(table).T


def score_labeled_samples(trials: int) -> pd.DataFrame:
    """Return the bias and coverage with `truth`, and the width relative to the sample alone."""
    rng, table, row_count = np.random.default_rng(0), {}, 2000
    trial, row = np.divmod(np.arange(trials * row_count), row_count)
    predictors = {
        "good": (0.9, 0.02),
        "half recall": (0.5, 0),
        "useless": (0.4, 0.4),
    }  # true and false positive rates
    for predictor, label_count, share in product(predictors, (50, 200), (0.05, 0.3)):
        truth = rng.random(len(row)) < share
        flags = rng.random(len(row)) < np.where(truth, *predictors[predictor])
        labels = np.where(row < label_count, truth, np.nan)
        frame = pd.DataFrame({"trial": trial, "region": row % 4, "flag": flags, "label": labels})
        overall = frame.tidytf.estimate_mean("flag", False, by="trial", truth="label")
        by_region = frame.tidytf.estimate_mean("flag", False, by=["trial", "region"], truth="label")
        alone = frame.tidytf.estimate_mean("label", False, by="trial")
        widths = [(result["upper"] - result["lower"]).mean() for result in (overall, alone)]
        table[f"{predictor}, {label_count} labels, {share:.0%} true"] = {
            "bias, points": round(100 * (overall["estimate"].mean() - share), 1),
            "coverage": compute_coverage(overall, share),
            "bias in 4 groups": round(100 * (by_region["estimate"].mean() - share), 1),
            "coverage in 4 groups": compute_coverage(by_region, share),
            "relative width": round(widths[0] / widths[1], 2),
        }
    return pd.DataFrame(table).T
