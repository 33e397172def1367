"""Calls on Polars, Arrow and Dask. mypy and pyright check this file; nothing runs it."""

from typing import assert_type

import dask.dataframe as dd
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
from matplotlib.figure import Figure

import tidytf
import tidytf.dask
import tidytf.polars


def call_on_polars(frame: pl.DataFrame) -> None:
    assert_type(tidytf.unnest_tokens(frame, "word", pl.col("text")), pl.DataFrame)
    assert_type(tidytf.bind_tf_idf(frame, "word", [pl.col("book"), "year"]), pl.DataFrame)
    assert_type(frame.pipe(tidytf.count_tokens, "word", "text", sort=True), pl.DataFrame)
    assert_type(tidytf.plot_top_terms(frame), Figure)
    assert_type(frame.pipe(tidytf.plot_trends), Figure)
    assert_type(tidytf.report(frame, "text", "party"), tidytf.Report)
    assert_type(tidytf.cast_dtm(frame, "book", "word"), tidytf.Cast)
    assert_type(tidytf.SearchIndex(frame, "text").search("bus"), pl.DataFrame)


def call_on_arrow(table: pa.Table) -> pa.Table:
    assert_type(tidytf.report(table, "text"), tidytf.Report)
    return tidytf.unnest_tokens(table, "word", "text")


def call_on_dask(frame: dd.DataFrame) -> None:
    assert_type(tidytf.unnest_tokens(frame, "word", "text"), dd.DataFrame)
    tidytf.count(frame.groupby("book"), "word")
    frame.tidytf.count("word")  # pyright: ignore[reportAttributeAccessIssue]


def call_with_second_table(frame: pl.DataFrame) -> None:
    assert_type(tidytf.anti_join(frame, frame), pl.DataFrame)
    assert_type(tidytf.bind_tf_idf(frame, "word", "book", reference=frame), pl.DataFrame)
