"""Polars- and Arrow-specific behaviour. The contract tests cover the rules for every verb."""

import datetime
from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from helpers import import_or_skip

import tidytf

pl = import_or_skip("polars")

DAY = datetime.date(2020, 1, 31)
FRAME = pl.DataFrame(
    {
        "text": ["bus", "tram"],
        "id": [2**60 + 1, None],
        "score": [float("nan"), None],
        "size": pl.Series(["small", "large"], dtype=pl.Enum(["small", "unused", "large"])),
        "desk": pl.Series(["z", "a"], dtype=pl.Categorical),
        "day": [DAY, DAY + datetime.timedelta(1)],
        "wait": [datetime.timedelta(1), None],
        "price": pl.Series([Decimal("1.10"), None], dtype=pl.Decimal(9, 2)),
        "tags": [["a"], []],
        "user": [{"name": "a"}, None],
        "raw": [b"\xff", None],
        "nothing": [None, None],
    }
)


def test_passthrough_columns_round_trip_unchanged():
    result = tidytf.unnest_tokens(FRAME, "text", "text")
    assert result.schema == FRAME.schema
    assert result.equals(FRAME)
    table = FRAME.drop("score").to_arrow().append_column("note", pa.array(["a", None]))
    result = tidytf.remove_stopwords(table, "text")
    assert (result.schema.types, result.to_pylist()) == (table.schema.types, table.to_pylist())


def test_count_sorts_keys_in_polars_order():
    for key in ("size", "desk"):
        assert tidytf.count(FRAME, key)[key].to_list() == FRAME[key].sort().to_list()


def test_polars_input_supports_dates_reference_and_cast_dtm():
    trends = tidytf.term_trends(FRAME, "text", "day", terms="bus", freq="M")
    assert trends["n"].to_list() == [1, 0]
    reference = tidytf.bind_tf_idf(FRAME.head(1), "text", "day")
    assert tidytf.bind_tf_idf(FRAME, "text", "day", reference=reference)["idf"].to_list() == [
        0,
        None,
    ]
    assert tidytf.cast_dtm(FRAME, "day", "text").columns.tolist() == ["bus", "tram"]


def test_count_rejects_lazy_frame_and_object_column():
    with pytest.raises(TypeError, match=r"\.collect\(\)"):
        tidytf.count(FRAME.lazy(), "text")
    with pytest.raises(TypeError, match="'thing' holds Python objects"):
        tidytf.count(pl.DataFrame({"thing": pl.Series([object()], dtype=pl.Object)}), "thing")


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: f,
        lambda f: f.head(4),
        lambda f: f.tail(4),
        lambda f: f.reverse(),
        lambda f: f.with_columns(pl.col("word").str.to_uppercase()),
        lambda f: f.with_columns(pl.when(pl.col("word") != "a").then("word")),
        lambda f: f.with_columns(f["word"].scatter(0, "z")),
    ],
)
def test_encoding_cache_is_invalidated_when_column_changes(transform):
    texts = pl.DataFrame({"text": ["a b internationalisation a b a"]})
    words = transform(tidytf.unnest_tokens(texts, "word", "text"))
    assert dict(tidytf.count(words, "word").rows()) == Counter(words["word"])


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["a", None, "a"]).dictionary_encode(null_encoding="encode"),
        pa.DictionaryArray.from_arrays([0, 1, 2], ["a", "b", "a"]),
        pc.run_end_encode(pa.array(["a", "b", "a"])),
        pa.array([b"a", b"b", b"a"], pa.binary_view()),
        pa.ExtensionArray.from_storage(
            pa.uuid(), pa.array([b"a" * 16, b"b" * 16, b"a" * 16], pa.binary(16))
        ),
    ],
    ids=lambda column: str(column.type),
)
def test_uncommon_arrow_types_work_as_passthrough_and_key_columns(column):
    table = pa.table({"k": column, "text": ["a b", "c", "a"]})
    first, second, _ = column.to_pylist()
    words = tidytf.unnest_tokens(table, "word", "text")
    assert words["k"].type == column.type
    assert words["k"].to_pylist() == [first, first, second, first]
    assert tidytf.count(words, "k").to_pydict() == {"k": [first, second], "n": [3, 1]}
    assert tidytf.kwic(table, "text", "c")["k"].to_pylist() == [second]


@pytest.mark.parametrize("values", [[1], [[1]]])
def test_count_rejects_128_bit_integers(values):
    dtype = getattr(pl, "UInt128", pl.Int128)
    ids = pl.Series(values, dtype=dtype if values == [1] else pl.List(dtype))
    with pytest.raises(TypeError, match="'id' holds 128-bit integers"):
        tidytf.count(pl.DataFrame({"id": ids, "k": 1}), "k")
