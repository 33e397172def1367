"""Invariants of all verbs."""

import datetime
import inspect
import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import get_rows, import_or_skip, tokenize_texts, use_small_blocks

import tidytf
from tidytf._dispatch import Accessor
from tidytf._pandas.construction import STRING_DTYPE
from tidytf._verbs import unnest_wrappers


def make_dictionary_series(values):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values).dictionary_encode()))


def tag_first_letter(text):
    return [(0, 1, "ORG")]


OTHER = pd.DataFrame({"item": ["tax", None]})
UNNEST_WRAPPERS = [name for name in vars(unnest_wrappers) if name.startswith("unnest_")]
CALLS = {
    **{name: (("token", "text"), {}) for name in UNNEST_WRAPPERS},
    "unnest_sections": (("part", "text", "red"), {}),
    "add_count": (("item",), {"name": "rows of it"}),
    "count": (("doc", "item"), {}),
    "count_tokens": (("token", "text"), {"by": "doc"}),
    "slice_max": (("n",), {"by": "doc"}),
    "bind_tf_idf": (("item", "doc", "n"), {}),
    "bind_bm25": (("item", "doc", "n"), {}),
    "bind_log_odds": (("doc", "item", "n"), {}),
    "anti_join": ((OTHER,), {}),
    "semi_join": ((OTHER,), {}),
    "remove_stopwords": (("item",), {}),
    "trim_terms": (("item", "year", "n"), {"by": "doc", "max_terms": 1}),
    "bind_stems": (("item",), {}),
    "count_cooccurrences": (("n", "year"), {"by": "doc"}),
    "pairwise_count": (("item", "year"), {"by": "doc"}),
    "pairwise_cor": (("item", "year"), {"by": "doc"}),
    "pairwise_similarity": (("item", "year", "n"), {"by": "doc"}),
    "pairwise_pmi": (("item", "year"), {"by": "doc"}),
    "pairwise_dist": (("item", "year", "n"), {"by": "doc"}),
    "pairwise_delta": (("item", "year", "n"), {"by": "doc"}),
    "widely_svd": (("doc", "item", "n"), {}),
    "keyness": (("item", "doc", ["year", "text"], "n"), {}),
    "shared_passages": (("text", "year"), {"min_words": 1}),
    "bind_copies": (("text", "year"), {"min_words": 1}),
    "diff_texts": (("text", "n"), {"by": "doc"}),
    "search": (("red bus", "text"), {}),
    "find_collocations": (("phrase", "text"), {"min_count": 1, "by": "doc"}),
    "count_matches": (("topic", "text", ["bus", "red *"]), {"by": "doc"}),
    "unnest_sentiments": (("text", pd.DataFrame({"word": ["late", "red"], "value": [-1, 1]})), {}),
    "estimate_mean": (("n", "year"), {"by": "doc"}),
    "compare_means": (("n", "item", "year"), {"by": "doc"}),
    "bind_matches": (("text", ["bus", "red *"]), {}),
    "bind_sentiment": (("text", pd.DataFrame({"word": ["late", "red"], "value": [-1, 1]})), {}),
    "bind_text_stats": (("text",), {"window": 3}),
    "remove_repeats": (("text",), {}),
    "unnest_names": (("name", "text"), {"model": tag_first_letter}),
    "kwic": (("text", "bus"), {}),
    "term_trends": (("item", "year"), {"terms": ["tax"], "by": "doc"}),
}
INDEX_PRESERVING_VERBS = [
    name for name in CALLS if name.startswith(("add", "bind", "anti", "semi", "remove", "trim"))
]
NON_TABLE_VERBS = {
    "cast_sparse",
    "cast_dtm",
    "cast_tdm",
    "plot_network",
    "plot_top_terms",
    "plot_trends",
    "report",
}

DAYS = pd.to_datetime(["2020-01-02", "2020-01-02", None, "2020-01-01", "2020-01-01"])
DOCS = ["b", "b", None, "a", "a"]
KEYS = {
    "object": pd.Series(DOCS, dtype=object),
    "str": pd.Series(DOCS, dtype=STRING_DTYPE),
    "string": pd.Series(DOCS, dtype="string[python]"),
    "arrow": pd.Series(DOCS, dtype=pd.ArrowDtype(pa.string())),
    "arrow floats": pd.Series(pd.arrays.ArrowExtensionArray(pa.array([0.0, -0.0, None, -1, -1]))),
    "half floats": pd.Series([2.5, 2.5, np.nan, 1, 1], dtype="float16"),
    "dictionary": make_dictionary_series(DOCS),
    "dictionary of numbers": make_dictionary_series([2, 2, None, 1, 1]),
    "categorical": pd.Series(pd.Categorical(DOCS, ["unused", "a", "b"])),
    "dates": pd.Series(DAYS),
    "zoned": pd.Series(DAYS.tz_localize("Europe/Paris")),
    "periods": pd.Series(DAYS.to_period("D")),
    "floats": pd.Series([2.5, 2.5, np.nan, 1, 1]),
    "nullable": pd.Series([2, 2, None, 1, 1], dtype="Int16"),
    "small": pd.Series([126, 126, 127, 125, 125], dtype="int8"),
    "wide": pd.Series([0, 0, 2**63 - 1, -(2**63), -(2**63)]),
    "booleans": pd.Series([True, True, None, False, False], dtype="boolean"),
    "mixed": pd.Series([datetime.date(2020, 1, 1)] * 2 + [None, 1, 1], dtype=object),
}


def make_frame(doc="str"):
    return pd.DataFrame(
        {
            "doc": KEYS[doc],
            "item": pd.Series(["tax", "the", "tax", None, "bus"], dtype=STRING_DTYPE),
            "text": ["The red bus. It left late", None, "bus fares rise", "", "a red tram too"],
            "n": [1, 2, 3, 4, 5],
            "year": [2020, 2020, 2021, 2020, 2020],
        }
    )


def call_verb(name, frame):
    args, options = CALLS[name]
    return getattr(tidytf, name)(frame, *args, **options)


parametrize_verbs = pytest.mark.parametrize("name", CALLS)


def test_calls_cover_all_accessor_methods():
    assert {name for name in vars(Accessor) if name[0] != "_"} == {*CALLS, *NON_TABLE_VERBS}


@parametrize_verbs
def test_accessor_method_equals_function(name):
    args, options = CALLS[name]
    method = getattr(make_frame().tidytf, name)
    pd.testing.assert_frame_equal(method(*args, **options), call_verb(name, make_frame()))
    assert method.__doc__ == getattr(tidytf, name).__doc__
    assert "frame" not in inspect.signature(method).parameters


@parametrize_verbs
def test_mutating_result_leaves_input_unchanged(name):
    frame = make_frame()
    result = call_verb(name, frame)
    for column_index in range(result.shape[1]):
        if result.dtypes.iloc[column_index].kind in "if":
            result.iloc[0, column_index] = 99
    pd.testing.assert_frame_equal(frame, make_frame())


def mutate_buffers(container):
    """Mutate each writable array of a DataFrame or Index in place, bypassing copy-on-write."""
    if isinstance(container, pd.DataFrame):
        arrays = [
            container.iloc[:, column_index].array for column_index in range(container.shape[1])
        ]
        arrays += [container.columns.values, container.index.values]
    else:
        arrays = [container.values]
    for array in arrays:
        with suppress(ValueError, TypeError):  # it is read-only
            array[:] = array[::-1].copy()
            array[0] = array[-1]


def take_snapshot(frame):
    """Return the labels and rows of `frame`, and the result of `count` on each column."""
    hashable = frame.drop(columns="matched", errors="ignore")
    counted = [get_rows(hashable.tidytf.count(name, name="rows")) for name in hashable]
    return list(frame.columns), list(frame.index), get_rows(frame), counted


@parametrize_verbs
@pytest.mark.parametrize("doc", ["str", "object", "categorical", "nullable", "small"])
def test_result_shares_no_memory_with_inputs_or_cache(name, doc):
    def make_inputs():
        extra_arguments = pickle.loads(
            pickle.dumps(CALLS[name][0])
        )  # a deep copy would share the labels
        return make_frame(doc).copy().set_axis([9, 8, 7, 6, 5]), *extra_arguments

    def run_verb(arguments):
        with use_small_blocks(2):
            return getattr(tidytf, name)(*arguments, **CALLS[name][1])

    expected, call_arguments = take_snapshot(run_verb(make_inputs())), make_inputs()
    result = run_verb(call_arguments)
    for argument in call_arguments:
        if isinstance(argument, pd.DataFrame):
            mutate_buffers(argument)
    assert take_snapshot(result) == expected

    call_arguments = make_inputs()
    mutate_buffers(run_verb(call_arguments))
    assert take_snapshot(call_arguments[0]) == take_snapshot(make_inputs()[0])
    assert take_snapshot(run_verb(make_inputs())) == expected


def test_tidy_matrix_copies_matrix_and_labels():
    cast = tidytf.cast_dtm(make_frame(), "doc", "item", "n")
    table = tidytf.tidy_matrix(cast)
    expected = take_snapshot(table)
    cast.matrix.indices[:], cast.matrix.data[:] = 0, 7
    mutate_buffers(cast.rows)
    mutate_buffers(cast.columns)
    assert take_snapshot(table) == expected


@pytest.mark.parametrize("container_type", [pd.Index, pd.Series])
def test_cast_dtm_copies_labels(container_type):
    years = container_type([2020, 2021])
    cast = tidytf.cast_dtm(make_frame(), "year", "item", "n", rows=years)
    assert not np.shares_memory(cast.rows.to_numpy(), years.to_numpy())


def test_search_index_copies_options():
    stopwords = ["the"]
    index = tidytf.SearchIndex(make_frame(), "text", stopwords=stopwords)
    stopwords.append("bus")
    assert len(index.search("bus")) == 2


@parametrize_verbs
def test_verb_deep_copies_attrs(name):
    frame = make_frame()
    frame.attrs["sources"] = ["minutes"]
    result = call_verb(name, frame)
    frame.attrs["sources"].clear()
    assert result.attrs == {"sources": ["minutes"]}


@parametrize_verbs
@pytest.mark.parametrize(
    "index", [[7, 7, 7, 0, 0], list("edcba"), pd.MultiIndex.from_arrays([[1] * 5, [2] * 5])]
)
def test_verb_result_is_independent_of_index(name, index):
    frame, baseline = make_frame().set_axis(index), call_verb(name, make_frame())
    expected = (
        baseline.set_axis(frame.index[baseline.index])
        if name in INDEX_PRESERVING_VERBS
        else baseline
    )
    pd.testing.assert_frame_equal(call_verb(name, frame), expected)
    assert name in INDEX_PRESERVING_VERBS or baseline.index.identical(pd.RangeIndex(len(baseline)))


@parametrize_verbs
def test_verb_accepts_named_index_level_as_column(name):
    result = call_verb(name, make_frame().set_index("doc"))
    assert get_rows(result.reset_index() if name in INDEX_PRESERVING_VERBS else result) == get_rows(
        call_verb(name, make_frame())
    )


@parametrize_verbs
@pytest.mark.parametrize("doc", ["str", "object", "categorical", "dates", "wide"])
def test_verb_preserves_schema_for_empty_input(name, doc):
    result = call_verb(name, make_frame(doc).head(0))
    assert result.empty
    pd.testing.assert_series_equal(result.dtypes, call_verb(name, make_frame(doc)).dtypes)


@parametrize_verbs
@pytest.mark.parametrize("doc", KEYS)
def test_verb_accepts_and_preserves_any_key_dtype(name, doc):
    with use_small_blocks(2):
        result = call_verb(name, make_frame(doc))
    assert result["doc"].dtype == KEYS[doc].dtype
    assert get_rows(result.drop(columns="doc")) == get_rows(
        call_verb(name, make_frame()).drop(columns="doc")
    )


@pytest.mark.parametrize("doc", KEYS)
@pytest.mark.parametrize("document", ["doc", ["doc", "year"]])
def test_cast_dtm_accepts_any_key_dtype(doc, document):
    def cast_to_lists(frame, **labels):
        return frame.tidytf.cast_dtm(document, "item", "n", **labels).matrix.toarray().tolist()

    cast = make_frame(doc).tidytf.cast_dtm(document, "item", "n")
    assert sorted(cast_to_lists(make_frame(doc))) == sorted(cast_to_lists(make_frame()))
    assert cast_to_lists(make_frame(doc), rows=cast.rows) == cast_to_lists(make_frame(doc))
    assert sorted(tidytf.tidy_matrix(cast)["count"]) == [1, 2, 3, 5]


@pytest.mark.parametrize("doc", KEYS)
def test_semi_join_accepts_any_key_dtype(doc):
    assert make_frame(doc).tidytf.semi_join(make_frame(doc).tail(3), "doc")["n"].tolist() == [
        3,
        4,
        5,
    ]


@parametrize_verbs
def test_verb_preserves_columns_when_all_values_are_missing(name):
    result = call_verb(name, make_frame().assign(doc=np.nan, item=np.nan, text=np.nan))
    assert list(result.columns) == list(call_verb(name, make_frame()).columns)


@parametrize_verbs
def test_verb_rejects_unsupported_frame_type_with_remedy(name):
    with pytest.raises(TypeError, match="the frame itself"):
        call_verb(name, make_frame().groupby("doc")["text"])
    with pytest.raises(TypeError, match="to_pandas"):
        call_verb(name, pa.record_batch({"text": ["a"]}))


@parametrize_verbs
@pytest.mark.parametrize("doc", ["str", "categorical"])
def test_grouped_frame_equals_explicit_grouping_argument(name, doc):
    frame = make_frame(doc).assign(desk=KEYS[doc][0] if name == "keyness" else KEYS[doc])
    verb = getattr(tidytf, name)
    (args, options) = CALLS[name]
    options = {key: value for key, value in options.items() if key != "by"}
    if name in ("count", "add_count"):
        expected = verb(frame, "desk", *args, **options)
    elif "\nby : " in inspect.getdoc(verb):
        expected = verb(frame, *args, by="desk", **options)
    else:
        expected = verb(
            frame, *args, **options, **{"collapse": "desk"} if name in UNNEST_WRAPPERS else {}
        )
    groups = frame.groupby("desk", observed=True)
    pd.testing.assert_frame_equal(getattr(groups.tidytf, name)(*args, **options), expected)
    pd.testing.assert_frame_equal(groups.pipe(verb, *args, **options), expected)


def to_polars(frame):
    return import_or_skip("polars").from_arrow(to_arrow(frame))


def to_arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def get_column_type(column):
    return column.type if isinstance(column, pa.ChunkedArray) else column.dtype


def get_arrow_rows(frame):
    table = frame if isinstance(frame, pa.Table) else frame.to_arrow()
    return [tuple(row.values()) for row in table.to_pylist()]


@parametrize_verbs
@pytest.mark.parametrize("convert", [to_polars, to_arrow])
@pytest.mark.parametrize("doc", ["str", "categorical", "zoned", "nullable", "floats", "booleans"])
@pytest.mark.parametrize("size", [0, 5])
def test_verb_preserves_polars_and_arrow_types(name, convert, doc, size):
    frame, (args, options) = make_frame(doc).head(size), CALLS[name]
    args = [convert(arg) if isinstance(arg, pd.DataFrame) else arg for arg in args]
    result = getattr(tidytf, name)(convert(frame), *args, **options)
    expected = call_verb(name, frame)
    assert type(result) is type(convert(frame))
    assert get_column_type(result["doc"]) == get_column_type(convert(frame)["doc"])
    assert get_arrow_rows(result) == get_rows(expected)


@pytest.mark.parametrize("name", sorted(set(CALLS) - {"anti_join", "semi_join"}))
def test_unknown_column_error_suggests_closest_name(name):
    with pytest.raises(KeyError, match=r"Did you mean '(Item|Text|N|Doc)'"):
        call_verb(name, make_frame().rename(columns=str.title))


@pytest.mark.parametrize(
    "dtype",
    [
        object,
        "string",
        "category",
        STRING_DTYPE,
        *map(pd.ArrowDtype, [pa.string(), pa.large_string()]),
    ],
)
def test_unnest_tokens_accepts_any_text_dtype(dtype):
    texts = pd.Series(["Red bus", None, "é"], dtype=dtype)
    assert tokenize_texts(texts) == [["red", "bus"], [], ["é"]]
    assert tidytf.unnest_tokens(texts.to_frame("t"), "w", "t")["w"].dtype == STRING_DTYPE


@pytest.mark.parametrize(
    "array",
    [pa.array(["a b", None], pa.string_view()), pa.array(["a b", None]).dictionary_encode()],
)
def test_verbs_accept_string_view_and_dictionary_arrays(array):
    assert tokenize_texts(pd.Series(pd.arrays.ArrowExtensionArray(array))) == [["a", "b"], []]
    frame = pd.DataFrame({"item": pd.arrays.ArrowExtensionArray(array)})
    assert frame.tidytf.count("item")["n"].tolist() == [1, 1]
    assert frame.tidytf.remove_stopwords("item").index.tolist() == [1]


def test_verbs_handle_duplicate_and_non_string_labels():
    frame = pd.DataFrame([[1, 2, "a b"]], columns=["x", "x", 0])
    assert get_rows(frame.tidytf.unnest_tokens(1, 0)) == [(1, 2, "a"), (1, 2, "b")]
    with pytest.raises(ValueError, match="names 2 columns"):
        frame.tidytf.count("x")
