"""Selection of the result that a report states first."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tidytf._pandas.factorize import Keys
from tidytf._report.analysis import MAX_FALSE_DISCOVERY_RATE, AnalysisSpec
from tidytf._report.groups import find_groups, get_group_names
from tidytf._verbs.count import count


class Headline(NamedTuple):
    """The number of significant terms, and the position of the strongest row in the score table."""

    finding_count: int = 0
    position: int | None = None


def select_headline(scored: pd.DataFrame, spec: AnalysisSpec) -> Headline:
    """Return the strongest significant over-use or, if there is none, under-use."""
    if not spec.is_tested:
        return Headline()
    positions = np.flatnonzero(scored["q"] < MAX_FALSE_DISCOVERY_RATE)
    if not len(positions):
        return Headline()
    significant = scored.iloc[positions]
    effects = (
        significant["z"] if spec.score == "z" else significant["share"] - significant["other_share"]
    ).to_numpy()
    best = effects.argmax() if effects.max() > 0 else effects.argmin()
    return Headline(significant["term"].nunique(), int(positions[best]))


def _find_commonest_label(scored: pd.DataFrame) -> dict[Any, Any]:
    """Return the `term` that matches the most texts, and the number of those `texts`."""
    return count(scored, "term", wt="texts", sort=True, name="texts").head(1).to_dict("records")[0]


def describe_headline(
    headline: Headline, scored: pd.DataFrame, spec: AnalysisSpec, groups: Keys
) -> dict[str, Any]:
    """Return the template variables of the report's first finding."""
    variables: dict[str, Any] = {"finding_count": headline.finding_count}
    if spec.patterns is not None:
        variables["commonest"] = _find_commonest_label(scored)
        variables["label_count"] = scored["term"].nunique()
    if headline.position is not None:
        row = scored.iloc[[headline.position]]
        variables["best"] = row.to_dict("records")[0]
        variables["best_group"] = get_group_names(groups)[find_groups(row, groups)[0]]
    return variables
