"""Docstring fragments for the parameters that several verbs share.

A docstring line such as `{items}` is a placeholder for a fragment. Placeholders are expanded at
import, for `help()`, and in the wheel's source files, for editors: see `hatch_build.py`.
"""

import re

_FRAGMENTS = {
    "texts": """
    frame : DataFrame
    output : label or list
        The name of the new column. For n-grams, a list gives one column for each word.
    input : label
        The column of texts.""",
    "tokens": """
    Returns
    -------
    DataFrame
        The other columns, and `output` with one token in each row.""",
    "items": """
    frame : DataFrame
    item : label
        What to compare, such as documents or words.
    feature : label or list
        What the items have, such as words, or the documents that they are in.""",
    "length": """
    length : label or False, optional
        The column with each document's number of tokens, for a table that has only some terms, or
        False for the sum of the counts. By default it is that sum, or the column "total" if "rate"
        equals n / total in every row, as in a table from `count_matches`.""",
    "value": """
    value : label or False, optional
        The column of values, or False to count each row once; repeats are summed. By default a
        column "n" or "count" if there is one.""",
    "pairs": """
    by : label or list, optional
        Compare only within these groups.
    upper : bool, default True
        List each pair in both directions. If False, `item1` is the one that appears first.
    diag : bool, default False
        Pair each item with itself too.
    sort : bool, default False
        Sort by value, descending.""",
    "best": """
    top_k : int, optional
        Keep the best `top_k` pairs of each `item1`.
    min_value : float, optional
        Keep the pairs with at least this value.""",
    "nearest": """
    top_k : int, optional
        Keep the `top_k` nearest of each `item1`.
    max_value : float, optional
        Keep the pairs that are at most this far apart.""",
    "labels": """
    rows : list or Index, optional
        Use exactly these row labels, in this order, and drop any others. By default they are
        in order of first appearance, or of the categories.
    columns : list or Index, optional
        The same for the columns.""",
    "spelling": """
    format : {"text", "html", "xml", "latex"}
        The markup to strip before tokenization.
    to_lower : bool
        Ignore letter case.
    normalize : bool
        Normalize equivalent characters, such as curly and straight apostrophes, to one form.
    strip_accents : bool
        Remove diacritics from Latin and Greek letters, so that "état" and "etat" are one word.
    language : str
        An ISO 639-1 code, such as "fr", or Snowball's name, such as "french".
    strip_url : bool
        Exclude URLs. No n-gram or phrase spans a URL, and quotes still include it.""",
    "patterns": """
    A word or phrase such as "immigra*", "border wall" or "$100", a list of them, or a dict from
    a label to either. * is any part of one word, and ? within a word one letter. A space also
    matches a hyphen, and the last word also matches with 's after it. A minus marks an
    exception: ["security", "-social security"] finds "security" except in that phrase.""",
    "freq": """
    freq : str or int, optional
        For dates a period such as "Y", "Q", "M", "W" or "D"; for numbers a width, such as 10 for
        decades. `time` is then the period's start, and a period with no text has the rate NaN.""",
    "unnest_options": """
    **options
        `to_lower`, `drop`, `collapse`, `position`, `language` and the other options of
        `unnest_tokens`.""",
    "input": """
    frame : DataFrame
    input : label
        The column of texts.""",
    "terms": """
    frame : DataFrame
    term : label
        The column of terms. A row with a missing term gets NaN, and rows with the same document and
        term are summed.
    document : label or list
        The column or columns that identify a document.""",
    "counts": """
    n : label or False, optional
        The column of counts, or False to count each row once. By default it is the column "n" or
        "count". If there is neither, each row counts once, but it is an error if another column
        looks like counts.
    by : label or list, optional
        Treat each group as a separate corpus.""",
    "runs": """
    document : label or list
        The column or columns that identify a document.
    min_words : int
        The minimum number of consecutive identical words.""",
    "count": """
    frame : DataFrame
    *columns : labels
        The keys. A missing value is a separate key, and sorts last.
    wt : label, optional
        Sum this column instead, skipping missing values.
    sort : bool
        Sort by count, descending.
    name : label
        The name of the column of counts.""",
    "join": """
    frame : DataFrame
    other : DataFrame
        The lookup table.
    on : label, list or dict, optional
        The columns to match exactly. By default, all that the two frames share. A dict gives their
        names in `other`, as in {"word1": "word"}.""",
    "cast": """
    Returns
    -------
    Cast
        The named tuple `(matrix, rows, columns)`.""",
    "figure": """
    title : str, optional
        A headline.
    source : str, optional
        A footer line, such as "Source: council minutes".

    Returns
    -------
    matplotlib.figure.Figure
        It is displayed in a notebook; save it with `.savefig("chart.png")`.""",
}


def expand_placeholders(text: str) -> str:
    """Return a docstring or source file with each placeholder line replaced by its fragment."""

    def expand_match(match: re.Match[str]) -> str:  # the compiler dedents docstrings
        return _FRAGMENTS[match[2]].replace("\n    ", f"\n{match[1]}").removeprefix("\n")

    return re.sub(rf"(?m)^( *)\{{({'|'.join(_FRAGMENTS)})\}}$", expand_match, text)
