"""Public-domain example corpora."""

import pandas as pd

from tidytf._datasets import to_frame
from tidytf._utils.resources import read_bundled_table


def austen_books() -> pd.DataFrame:
    """Return Jane Austen's six novels.

    Returns
    -------
    DataFrame
        `text` and `book`, with one row for each printed line.

    See Also
    --------
    inaugural_addresses : Texts with dates and speakers.

    Examples
    --------
    >>> tidytf.austen_books().shape
    (73422, 2)
    """
    books = to_frame(read_bundled_table("austen_books"))
    return books.astype({"book": pd.CategoricalDtype(books["book"].unique())})


def inaugural_addresses() -> pd.DataFrame:
    """Return the inaugural addresses of US presidents.

    Returns
    -------
    DataFrame
        `year`, `president`, `party` and `text`.

    See Also
    --------
    austen_books : Longer texts.

    Examples
    --------
    >>> tidytf.inaugural_addresses().drop(columns="text").head(1)
       year          president party
    0  1789  George Washington  none
    """
    return to_frame(read_bundled_table("inaugural_addresses"))
