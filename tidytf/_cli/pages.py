"""Joining of the pages of each file, with their offsets for citations."""

import numpy as np
import pandas as pd

PAGE_STARTS = "_tidytf_page_starts"
_PAGE_SEPARATOR = "\n\n"  # as `read_texts` joins pages


def join_pages(pages: pd.DataFrame) -> pd.DataFrame:
    """Return one row per document of `pages`, with the byte offset of each page in `PAGE_STARTS`.

    The offsets are empty for a document that has no pages.
    """
    is_first = ~pages["name"].duplicated()
    documents = pages[is_first].drop(columns="page").reset_index(drop=True)
    bounds = np.append(np.flatnonzero(is_first), [len(pages)])
    is_paged = (np.diff(bounds) > 1) | documents["path"].str.lower().str.endswith(".pdf")
    is_paged &= documents["text"].notna()
    if not is_paged.any():
        return documents
    page_starts: list[list[int]] = [[] for _ in range(len(documents))]
    texts = []
    for index in np.flatnonzero(is_paged):
        rows = pages.iloc[bounds[index] : bounds[index + 1]]
        texts.append(_PAGE_SEPARATOR.join(rows["text"]))
        sizes = [len(text.encode()) + len(_PAGE_SEPARATOR) for text in rows["text"]]
        # A hidden slide has no row, and gets the offset of the next one.
        repeats = np.diff(rows["page"], prepend=0)
        page_starts[index] = np.cumsum([0, *sizes[:-1]]).repeat(repeats).tolist()
    documents.loc[is_paged, "text"] = texts
    return documents.assign(**{PAGE_STARTS: pd.Series(page_starts, dtype=object)})
