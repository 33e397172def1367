"""Treating the spelling variants of a label, such as "Labour" and "labour.", as one value."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from tidytf._utils.validation import format_names, warn_user


def normalize_label(label: str) -> str:
    """Return the label without differences of case, width, outer spaces or a final period."""
    normalized = unicodedata.normalize("NFKC", label).casefold().strip()
    return normalized.removesuffix(".").rstrip() or normalized


def group_spellings(labels: Iterable[str]) -> dict[str, list[str]]:
    """Map each normalized label to its spellings, in their order."""
    spellings = defaultdict(list)
    for label in labels:
        spellings[normalize_label(label)].append(label)
    return dict(spellings)


def merge_spellings(column: pd.Series) -> pd.Series:
    """Replace each label by its most frequent spelling, and warn of the replacements."""
    if not isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        return column
    counts = (
        column.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable")
    )
    groups = group_spellings(label for label in counts[counts > 0].index if isinstance(label, str))
    replacements = {variant: group[0] for group in groups.values() for variant in group[1:]}
    if not replacements:
        return column
    warn_user(
        f"In {column.name!r}, {format_names(replacements, max_count=5)} count(s) as "
        f"{format_names(dict.fromkeys(replacements.values()), max_count=5)}: they differ "
        "only in case, width, outer spaces or a final period."
    )
    return column.mask(column.isin(replacements), column.astype("str").map(replacements))
