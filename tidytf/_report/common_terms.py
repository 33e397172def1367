"""The report's table of each group's uses of the most frequent terms."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._pandas import construction, factorize
from tidytf._pandas.factorize import Keys
from tidytf._report.groups import find_groups
from tidytf._utils.typing import Mask

_MAX_POSSESSIVE_RATIO = 100  # a possessive that is this many times rarer than its word is omitted


class CommonTerms(NamedTuple):
    """The counts by term and group, and the cut-off of the listed terms."""

    counts: dict[str, list[int]]
    included_count: int
    distinct_count: int
    max_omitted_frequency: int


def count_common_terms(
    scored: pd.DataFrame, groups: Keys, is_shown: Mask, max_terms: int
) -> CommonTerms:
    """Return the count of the `max_terms` most frequent terms in each shown group.

    A term with a frequent possessive gets a second entry that includes it, as a pattern would.
    """
    terms, n = factorize.encode_column(scored["term"]), scored["n"].to_numpy()
    totals = terms.codes.sum_by_code(n)
    order = np.argsort(-totals, kind="stable")[: min(max_terms, np.count_nonzero(totals))]
    names = terms.decode(order)[0].tolist()
    possessives = buffers.from_python([f"{name}'s" for name in names])
    possessive_codes = factorize.find_matching_rows(
        [construction.build_strings(possessives, "term")], terms.uniques
    )
    included_codes = np.union1d(order, possessive_codes[possessive_codes >= 0])
    output_rows = terms.codes.renumber(included_codes).values
    row_indices = np.flatnonzero(output_rows >= 0)
    term_counts = np.zeros((len(included_codes), groups.codes.size), np.int64)
    term_counts[
        output_rows[row_indices], find_groups(construction.take_rows(scored, row_indices), groups)
    ] = n[row_indices]
    counts_by_code = dict(zip(included_codes.tolist(), term_counts[:, is_shown], strict=True))
    rows = {}
    for name, code, possessive_code in zip(
        names, order.tolist(), possessive_codes.tolist(), strict=True
    ):
        rows[name] = counts_by_code[code].tolist()
        if possessive_code >= 0 and totals[possessive_code] * _MAX_POSSESSIVE_RATIO >= totals[code]:
            rows[f"{name}, with {name}'s"] = (
                counts_by_code[code] + counts_by_code[possessive_code]
            ).tolist()
    omitted_totals = np.delete(totals, order)
    return CommonTerms(
        rows, len(order), int(np.count_nonzero(totals)), int(omitted_totals.max(initial=0))
    )
