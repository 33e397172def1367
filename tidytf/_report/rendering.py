"""Rendering of the report's HTML template."""

import re
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from tidytf._report.analysis import MAX_FALSE_DISCOVERY_RATE
from tidytf._report.snippets import MAX_COMPARED_TEXTS, get_text_direction
from tidytf._utils.optional_dependencies import import_optional
from tidytf._version import __version__

_INVALID_HTML_CHARACTERS = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def compute_scale(table: pd.DataFrame, score: str) -> dict[str, Any]:
    """Return the template variables for the value of a full-width bar, and a tf-idf's decimals."""
    scores = table[score].abs()
    # Enough decimals to give the smallest tf-idf two digits.
    decimals = 1 - int(np.floor(np.log10(min([1, *scores[scores > 0]]))))
    upper_bounds = table["upper"].dropna().tolist() if score == "share" else []
    return {"largest": max([*scores, *upper_bounds, 0]) or 1, "decimals": decimals}


def render_page(**values: Any) -> str:
    """Return the HTML page for the template variables `values`."""
    page = _load_template().render(
        version=__version__,
        max_compared_texts=MAX_COMPARED_TEXTS,
        max_q=MAX_FALSE_DISCOVERY_RATE,
        **values,
    )
    return _INVALID_HTML_CHARACTERS.sub("\ufffd", page)


def _format_significant(value: float) -> str:
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def _format_percent(share: float) -> str:
    """Return `share` as a percentage, with a decimal below 10%. Only 0 and 1 give 0% and 100%."""
    if 0 < share < 0.0995:
        return "<0.1%" if share < 0.0005 else f"{share:.1%}"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _format_count_cells(counts: list[int], totals: list[int]) -> str:
    """Return a table cell for each count, with its rate per 10,000 of its total."""
    return "".join(
        f"<td>{count:,} <small>({_format_significant(10_000 * count / total)})</small></td>"
        if count
        else "<td>0</td>"
        for count, total in zip(counts, totals, strict=True)
    )


@cache
def _load_template() -> Any:
    jinja = import_optional("jinja2", extra="report")
    environment = jinja.Environment(
        loader=jinja.PackageLoader(__package__, ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja.StrictUndefined,
    )
    environment.filters |= {
        "integer": "{:,.0f}".format,
        "cells": _format_count_cells,
        "pluralize": lambda number, noun: f"{number:,} {noun}{'s' * int(number != 1)}",
        "significant": _format_significant,
        "percent": _format_percent,
        "direction": get_text_direction,
    }
    return environment.get_template("page.html")
