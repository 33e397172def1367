"""Column expressions, the Polars namespace, and the hints for invalid calls."""

import pickle
import re

import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import tidytf
from tidytf._utils import r_hints

WORDS = pd.DataFrame({"book": [*"aabb"], "word": ["bus", "tax", "bus", "tax"], "n": [1, 2, 4, 3]})
CALLS = {
    "positional": lambda frame, col: tidytf.count_tokens(frame, "token", col("word")),
    "variadic": lambda frame, col: tidytf.count(frame, col("book"), wt=col("n")),
    "list": lambda frame, col: tidytf.slice_max(frame, col("n"), by=[col("book"), "word"]),
    "options": lambda frame, col: tidytf.unnest_ngrams(frame, "x", "word", 2, collapse=col("book")),
    "dict": lambda frame, col: tidytf.semi_join(frame, WORDS[:1], on={"word": col("word")}),
    "grouped": lambda frame, col: tidytf.count(frame.groupby("book"), col("word")),
}


@pytest.fixture
def pl():
    return pytest.importorskip("polars")


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_verb_accepts_column_expression(call, library):
    assert_frame_equal(call(WORDS, pytest.importorskip(library).col), call(WORDS, str))


@pytest.mark.parametrize("form", ["positional", "variadic", "dict", "grouped"])
def test_dask_verb_accepts_column_expression(form):
    frame = pytest.importorskip("dask.dataframe").from_pandas(WORDS, npartitions=2)
    actual, expected = (CALLS[form](frame, col).compute(scheduler="sync") for col in (pd.col, str))
    assert_frame_equal(actual, expected)


@pytest.mark.parametrize("label", [0, "it's", "col('a')"])
def test_count_preserves_expression_label(label):
    assert tidytf.count(pd.DataFrame({label: [1]}), pd.col(label)).columns.tolist() == [label, "n"]


def test_computed_pandas_expression_error_shows_assign():
    expected = ".assign(new_column=pd.col('word').str.upper())"
    with pytest.raises(TypeError, match=re.escape(expected)):
        tidytf.count(WORDS, pd.col("word").str.upper())


def test_computed_polars_expression_error_shows_with_columns(pl):
    for expression in (pl.col("n") + 1, pl.col("n").alias("m"), pl.col("n", "book"), pl.all()):
        with pytest.raises(TypeError, match="with_columns"):
            tidytf.count(WORDS, expression)


def test_text_parameter_rejects_column_expression():
    with pytest.raises(TypeError, match="query takes literal text"):
        tidytf.search(WORDS, pd.col("book"), "word")
    with pytest.raises(TypeError, match="patterns takes literal text"):
        tidytf.count_matches(WORDS, "label", "word", [pd.col("book")])


@pytest.mark.parametrize("within", [pd.col("book"), [pd.col("book")]], ids=["column", "list"])
def test_reorder_within_evaluates_expressions_in_assign(within):
    frame = WORDS.set_axis([7, 7, 3, 1])
    ordered = frame.assign(word=tidytf.reorder_within(pd.col("word"), -pd.col("n"), within))["word"]
    assert ordered.tolist() == ["bus___a", "tax___a", "bus___b", "tax___b"]
    assert ordered.cat.categories.tolist() == ["bus___b", "tax___b", "tax___a", "bus___a"]


def test_reorder_within_rejects_polars_expression(pl):
    with pytest.raises(TypeError, match="to_pandas"):
        tidytf.reorder_within(pl.col("word"), pl.col("n"), pl.col("book"))


def test_polars_namespace_returns_polars(pl):
    import tidytf.polars  # noqa: F401

    assert pl.from_pandas(WORDS).tidytf.count("word", wt="n").rows() == [("bus", 5), ("tax", 5)]


@pytest.mark.parametrize("query", ["bus", "zebra", ["bus", "tax"]])
@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_search_index_returns_input_type_after_pickling(library, query):
    table = pa.table(WORDS.to_dict("list"))
    if library == "polars":
        table = pytest.importorskip("polars").from_arrow(table)
    index = pickle.loads(pickle.dumps(tidytf.SearchIndex(table, pd.col("word"))))
    assert index.search(query).equals(tidytf.search(table, query, "word"))


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        (lambda verbs: verbs.count("word", by="book"), "count('book', 'word')"),
        (lambda verbs: verbs.add_count("word", by=["book", "n"]), "add_count('book', 'n', 'word')"),
        (lambda verbs: verbs.count(pd.col("word"), by=pd.col("book")), "count('book', 'word')"),
        (lambda verbs: verbs.count(decade=pd.col("n") // 10), ".assign(decade=...)"),
        (lambda verbs: verbs.cast_dtm("book", "word", min_documents=2), "trim_terms("),
        (lambda verbs: verbs.bind_tf_idf("word", "book", max_df=0.5), "max_share="),
        (lambda verbs: verbs.fit_topics, "tidytf.fit_topics(frame.tidytf.cast_dtm("),
        (lambda verbs: verbs.stop_words, "Call tidytf.stop_words("),
        (lambda verbs: verbs.dfm_trim, "trim_terms("),
        (lambda verbs: tidytf.fcm, "count_cooccurrences("),
    ],
)
def test_invalid_call_error_shows_valid_call(call, hint):
    with pytest.raises((AttributeError, TypeError), match=re.escape(hint)):
        call(WORDS.tidytf)


def test_function_hints_shadow_no_public_name():
    assert set(" ".join(r_hints._FUNCTION_HINTS).split()).isdisjoint(tidytf.__all__)
