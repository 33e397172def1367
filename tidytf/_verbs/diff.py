"""`diff_texts`."""

from collections import defaultdict
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets
from tidytf._kernels.text_reuse import alignment
from tidytf._nlp.markup import Format
from tidytf._nlp.tokenizers import Tokenizer
from tidytf._pandas import columns, construction, factorize
from tidytf._pandas.periods import encode_times
from tidytf._utils import parallel
from tidytf._utils.typing import Label, Labels
from tidytf._utils.validation import resolve_choice
from tidytf._verbs._common.text_column import read_stripped_texts
from tidytf._verbs._common.version_segments import SPLITTERS, encode_segments


def diff_texts(
    frame: pd.DataFrame,
    input: Label,
    version: Label,
    *,
    by: Labels | None = None,
    token: Literal["sentences", "paragraphs", "lines"] = "sentences",
    format: Format = "text",
    to_lower: bool = True,
    normalize: bool = True,
    strip_accents: bool = False,
    language: str = "en",
    strip_url: bool = False,
) -> pd.DataFrame:
    """List the sentences that changed from each version of a text to the next.

    Line wrapping is no change, and every other difference is. `to_lower`, `normalize`,
    `strip_accents` and `strip_url` only define the words that `similarity` compares.

    Parameters
    ----------
    {input}
    version : label
        The column that orders the versions: numbers, dates or an ordered categorical. Text must be
        all integers or all ISO 8601. The rows of one version, such as pages or lines, are joined in
        their order with newlines. A missing text counts as empty.
    by : label or list, optional
        The columns that identify a document, if the frame has the versions of several.
    token : {"sentences", "paragraphs", "lines"}
        The unit of comparison.
    {spelling}

    Returns
    -------
    DataFrame
        The `by` columns, the later `version`, `change`, `before`, `after` and `similarity`, in the
        order of the later text. `change` is "added", "removed", "modified" or "moved". A sentence
        that was split, merged, or both moved and edited is one "modified" row. `before` and `after`
        are as typed, on one line. `similarity` is the share of their words that both have in the
        same order, and is missing for "added" and "removed".

    See Also
    --------
    shared_passages : Finds what different texts have in common.

    Examples
    --------
    >>> texts = ["Be kind. Fees are due monthly.", "Be kind. Fees are due weekly. No refunds."]
    >>> pd.DataFrame({"year": [2024, 2025], "text": texts}).tidytf.diff_texts("text", "year")
       year    change                 before                 after  similarity
    0  2025  modified  Fees are due monthly.  Fees are due weekly.        0.75
    1  2025     added                    NaN           No refunds.         NaN
    """
    split_texts = resolve_choice("token", token, SPLITTERS)
    word_tokenizer = Tokenizer(
        to_lower=to_lower, normalize=normalize, strip_accents=strip_accents, language=language,
        strip_url=strip_url,
    )  # fmt: skip
    texts = read_stripped_texts(frame, input, format).to_pylist()
    by_columns = columns.get_columns(frame, by, "by")
    version_column = columns.get_column(frame, version, "version")
    columns.check_no_collision(
        [*columns.to_labels(by), version, "change", "before", "after", "similarity"],
        [],
        "Rename that column, and do not repeat version in by.",
    )
    groups = factorize.encode_columns(by_columns, len(frame), ordered=True)
    versions = _encode_versions(version_column)
    version_rows: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for row, key in enumerate(np.c_[groups.codes.values, versions.codes.values].tolist()):
        version_rows[tuple(key)].append(row)

    def join_rows(rows: list[int]) -> str:
        return "\n".join(
            line
            for row in rows
            for line in (texts[row] or "").lstrip("\ufeff").splitlines() or [""]
        )

    source_rows, similarities = [], []
    strings: dict[str, list[str | None]] = {"change": [], "before": [], "after": []}
    keys = sorted(version_rows)
    sizes = [sum(len(texts[row] or "") + 1 for row in version_rows[key]) for key in keys]
    previous: list[tuple[tuple[int, int], list[str]]] = []
    # A tokenizer call costs milliseconds, so each call takes a batch of versions.
    for batch in parallel.split_by_weight(compute_offsets(np.array(sizes)), parallel.BLOCK_BYTES):
        segments = split_texts([join_rows(version_rows[key]) for key in keys[batch]], language)
        history = [*previous, *zip(keys[batch], segments, strict=True)]
        previous = history[-1:]
        pairs = {
            version_rows[new_key][0]: (old, new)
            for (old_key, old), (new_key, new) in pairwise(history)
            if old_key[0] == new_key[0]
        }
        encoded_pairs = encode_segments([*pairs.values()], word_tokenizer)
        for (row, (old, new)), encoded in zip(pairs.items(), encoded_pairs, strict=True):
            for change in alignment.find_changes(*encoded):
                source_rows.append(row)
                similarities.append(change.similarity)
                strings["change"].append(change.kind)
                strings["before"].append("".join(old[i] for i in change.match.old).strip() or None)
                strings["after"].append("".join(new[i] for i in change.match.new).strip() or None)
    return construction.build_frame(
        [
            *construction.take_with_memory_check(
                [*by_columns, version_column], np.array(source_rows, np.int64), "These changes"
            ),
            *(
                construction.build_strings(buffers.from_python(values), name)
                for name, values in strings.items()
            ),
            construction.build_series(np.array(similarities, np.float64), "similarity"),
        ]
    )


def _encode_versions(column: pd.Series) -> factorize.Keys:
    """Return codes in version order. Raise ValueError unless the values define that order."""
    labels = columns.decode_dictionary(column)
    if labels.isna().any():
        raise ValueError(
            f"version={column.name!r} has missing values, which have no order. "
            "Fill them in, or drop those rows."
        )
    distinct = labels.drop_duplicates().tolist()
    message = (
        f"version={column.name!r} holds text with no certain order, such as {distinct[:3]!r:.100}. "
        "State the order with pd.Categorical(values, categories, ordered=True), or convert the "
        "column with pd.to_datetime or pd.to_numeric."
    )
    is_ordered = isinstance(labels.dtype, pd.CategoricalDtype) and labels.cat.ordered
    # "1.10" precedes "1.9" as a decimal number, and follows it as a version number.
    if not is_ordered and any(
        isinstance(label, str) and "." in label and label.strip().replace(".", "").isdigit()
        for label in distinct
    ):
        raise ValueError(message)
    try:
        return encode_times(column)
    except ValueError:
        raise ValueError(message) from None
