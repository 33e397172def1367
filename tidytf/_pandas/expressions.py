"""Conversion of `pd.col` and `pl.col` expressions to column labels."""

import inspect
import re
import sys
from typing import Any

from pandas.api.typing import Expression

# These take literal text, so a column's label would be mistaken for a word or pattern.
_TEXT_PARAMETERS = frozenset(
    "aliases exclude ignore keep ngram_delim paragraph_break pattern patterns query source "
    "stopwords terms title words".split()
)


def is_polars_expression(value: object) -> bool:
    """Return whether `value` is a Polars expression, without importing Polars."""
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, polars.Expr)


def resolve_expressions(parameter: str, value: Any) -> Any:
    """Return `value` with each column expression replaced by its label, also in lists and dicts."""
    if isinstance(value, str):
        return value
    if type(value) in (list, tuple):
        return type(value)(resolve_expressions(parameter, item) for item in value)
    if type(value) is dict:  # expressions are unhashable, so a key is never one
        return {key: resolve_expressions(parameter, item) for key, item in value.items()}
    if not isinstance(value, Expression) and not is_polars_expression(value):
        return value
    if parameter in _TEXT_PARAMETERS:
        raise TypeError(
            f"{parameter} takes literal text, not the column expression {value}. "
            "Pass a string or a list of strings."
        )
    if isinstance(value, Expression):
        return _get_pandas_label(parameter, value)
    if value.meta.is_column():
        return value.meta.output_name()
    raise TypeError(
        f"{parameter} must name one column, but is the expression {value}. Add it as a column "
        "first, with .with_columns(new_column=expression), and pass 'new_column'."
    )


def _get_pandas_label(parameter: str, expression: Any) -> Any:
    # pandas has no public accessor for the label. Only `pd.col` itself closes over `col_name`.
    variables = inspect.getclosurevars(expression._func).nonlocals
    if "col_name" in variables:
        return variables["col_name"]
    source = re.sub(r"(?<![\w.])col\(", "pd.col(", repr(expression))
    raise TypeError(
        f"{parameter} must name one column, but is a computed expression. Add it as a column "
        f"first, with .assign(new_column={source}), and pass 'new_column'."
    )
