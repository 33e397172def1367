"""The table of a report's bars, which the page shows and also offers as CSV."""

import base64
from typing import Any

import pandas as pd

from tidytf._report.analysis import MAX_FALSE_DISCOVERY_RATE
from tidytf._report.csv_writer import iter_csv_blocks
from tidytf._report.panels import Bar, Panel

MEASURE_NAMES = {"z": "evidence (z)", "tf_idf": "tf-idf", "share": "share"}
_INTERVAL_HEADERS = {
    "lower": "95% interval from",
    "upper": "95% interval to",
    "other_share": "share in the rest",
}


def build_figures(panels: list[Panel], score: str, row_noun: str, term_noun: str) -> pd.DataFrame:
    """Return one row per bar. The columns are named for the reader."""

    def build_row(panel: Panel, bar: Bar) -> dict[str, Any]:
        record = bar.record
        row = {"group": panel.name, "term": record["term"], "uses": record["n"]}
        row[f"{row_noun}s"] = bar.texts
        if score != "share":
            row[f"per 10,000 {term_noun}s"] = 10_000 * record["n"] / panel.tokens
        row[MEASURE_NAMES[score]] = record[score]
        if score == "share":
            row |= {title: record[key] for key, title in _INTERVAL_HEADERS.items() if key in record}
        if score != "tf_idf" and "q" in record:
            is_finding = record["q"] < MAX_FALSE_DISCOVERY_RATE
            row |= {"q": record["q"], "could be chance": "no" if is_finding else "yes"}
        return row

    rows = [build_row(panel, bar) for panel in panels for bar in panel.bars]
    return pd.DataFrame(rows, columns=None if rows else ["group", "term", "uses"])


def encode_csv(figures: pd.DataFrame) -> str:
    """Return `figures` as base64-encoded CSV."""
    return base64.b64encode(b"".join(iter_csv_blocks(figures))).decode()
