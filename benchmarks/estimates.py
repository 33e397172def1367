"""`estimate_mean`, against the plain group means of pandas, which have no interval."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import tidytf
from benchmarks.harness import Job


def make_estimate_jobs(corpus: pd.DataFrame) -> Iterator[Job]:
    """Yield jobs on ten million random rows in a thousand groups. `corpus` is not used."""
    rng, row_count = np.random.default_rng(0), 10_000_000
    authors = rng.integers(100_000, size=row_count)
    frame = pd.DataFrame({"group": authors % 1000, "author": authors})
    frame = frame.assign(score=rng.normal(size=row_count), weight=rng.random(row_count))
    for name, options in {
        "rows": {"document": False},
        "authors and weights": {"document": "author", "wt": "weight"},
    }.items():
        contenders = {
            "tidytf": partial(tidytf.estimate_mean, frame, "score", by="group", **options),
            "pandas": lambda: frame.groupby("group")["score"].mean(),
        }
        yield Job(f"`estimate_mean` by {name}", contenders)
