"""Detection of extra header rows directly below the header."""

import re

_QUALTRICS = {"responseid": "response id", "startdate": "start date", "v1": "responseid"}
_IMPORT_ID = re.compile(r"\{\s*.importid.\s*:")
_MIN_REPEATED_NAMES = 2


def count_marked_headers(header: list[str], first: list[str], second: list[str]) -> int:
    """Return how many of the first two rows Qualtrics or SurveyMonkey marks as header rows.

    All cells are normalized as column names are.
    """
    for count, row in enumerate((first, second), start=1):
        if any(map(_IMPORT_ID.match, row)):
            return count
    cells = dict(zip(header, first, strict=False))
    has_no_id = "" in (cells.get("respondent id"), cells.get("respondentid"))
    has_label = "response" in first and "response" not in second
    return int(
        any(cells.get(name) == label for name, label in _QUALTRICS.items())
        or "open-ended response" in first
        or (has_no_id and (has_label or cells.get("collector id") == ""))
    )


def is_likely_header(header: list[str], first: list[str], second: list[str]) -> bool:
    """Return whether the unmarked row `first` resembles a header more than the row `second`."""
    # In a multiple-choice column, every cell equals the name or is empty.
    repeated_count = sum(
        name == cell != "" and below not in (name, "")
        for name, cell, below in zip(header, first, second, strict=False)
    )
    # A question that spans columns has empty header cells, each with an option's label below it.
    start = next((index for index, name in enumerate(header) if name), 0)
    spanned = [cell for name, cell in zip(header[start:], first[start:], strict=False) if not name]
    has_option_labels = any(spanned)
    label_count = 0 if "response" in second else first.count("response")
    has_no_key = bool(second) and not first[0] and bool(second[0])
    return (
        repeated_count >= _MIN_REPEATED_NAMES
        or label_count + has_option_labels > 1
        or (len(spanned) > 1 and all(spanned) and has_no_key)
    )
