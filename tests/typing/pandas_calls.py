"""Each documented form of call on pandas. mypy and pyright check this file; nothing runs it."""

# pyright: reportUnnecessaryTypeIgnoreComment=true

from typing import Any, assert_type

import pandas as pd

import tidytf


def call_functions(frame: pd.DataFrame, labels: list[str]) -> None:
    assert_type(tidytf.unnest_tokens(frame, "word", "text"), pd.DataFrame)
    assert_type(tidytf.unnest_tokens(frame=frame, output="word", input="text"), pd.DataFrame)
    assert_type(tidytf.unnest_ngrams(frame, ["word1", "word2"], "text", n=2), pd.DataFrame)
    assert_type(tidytf.bind_tf_idf(frame, "word", labels), pd.DataFrame)
    assert_type(tidytf.anti_join(frame, tidytf.stop_words(), on={"word1": "word"}), pd.DataFrame)
    assert_type(tidytf.slice_max(frame.groupby("book"), "n", 3), pd.DataFrame)
    assert_type(tidytf.report(frame.groupby("book"), "text"), tidytf.Report)
    assert_type(tidytf.SearchIndex(frame, "text").search("bus"), pd.DataFrame)


def call_with_pipe(frame: pd.DataFrame) -> None:
    words = frame.pipe(tidytf.unnest_tokens, "word", "text")
    assert_type(words.pipe(tidytf.count, "book", "word", sort=True), pd.DataFrame)
    assert_type(words.groupby("book").pipe(tidytf.count, "word"), pd.DataFrame)
    assert_type(words.pipe(tidytf.cast_dtm, "book", "word"), tidytf.Cast)


def call_with_expressions(frame: pd.DataFrame) -> None:
    word, book = pd.col("word"), pd.col("book")
    assert_type(tidytf.count(frame, book, word), pd.DataFrame)
    assert_type(tidytf.slice_max(frame, "n", by=[book, "year"]), pd.DataFrame)
    assert_type(frame.pipe(tidytf.search, "bus", pd.col("text")), pd.DataFrame)
    assert_type(tidytf.SearchIndex(frame, pd.col("text")).search("bus"), pd.DataFrame)
    assert_type(frame.assign(word=tidytf.reorder_within(word, pd.col("n"), book)), pd.DataFrame)
    frame.assign(word=tidytf.reorder_within(frame["word"], frame["n"], frame["book"]))


def unpack_cast(frame: pd.DataFrame) -> None:
    dtm = tidytf.cast_dtm(frame, "book", "word")
    _matrix, documents, terms = dtm
    assert_type(documents, pd.Index)
    assert_type(terms, pd.Index)
    assert_type(tidytf.fit_topics(dtm, 2), tidytf.Topics)


def call_accessor(frame: pd.DataFrame) -> None:
    assert_type(frame.tidytf.unnest_tokens("word", "text"), Any)
    assert_type(frame.groupby("book").tidytf.slice_max("n"), Any)
    # pandas-stubs types `frame.tidytf` as a Series, which has a `count` of its own.
    frame.tidytf.count("word")  # type: ignore


def call_incorrectly(frame: pd.DataFrame) -> None:
    """Both checkers report an unused `type: ignore`, so each line asserts an error."""
    tidytf.count(frame, "word", by="book")  # type: ignore
    tidytf.unnest_tokens(frame, "word")  # type: ignore
    tidytf.unnest_tokens(["bus"], "word", "text")  # type: ignore
    frame.pipe(tidytf.slice_max, "n", "three")  # type: ignore


def call_with_expression_for_single_label(frame: pd.DataFrame) -> None:
    assert_type(tidytf.count_tokens(frame, "word", pd.col("text")), pd.DataFrame)
    assert_type(frame.pipe(tidytf.count, "word", wt=pd.col("n")), pd.DataFrame)
