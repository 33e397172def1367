"""Count column inference in every verb that reads counts."""

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows

import tidytf

COUNTS = pd.DataFrame({"doc": list("aabb"), "word": list("xyyz"), "n": [9, 1, 1, 9]})
READERS = {
    "bind_tf_idf": lambda f, n: f.tidytf.bind_tf_idf("word", "doc", n)["tf"].unique(),
    "bind_bm25": lambda f, n: f.tidytf.bind_bm25("word", "doc", n)["bm25"].unique(),
    "bind_log_odds": lambda f, n: f.tidytf.bind_log_odds("doc", "word", n).iloc[:, -1].unique(),
    "cast_dtm": lambda f, n: f.tidytf.cast_dtm("doc", "word", n).matrix.data,
    "cast_tdm": lambda f, n: f.tidytf.cast_tdm("word", "doc", n).matrix.data,
    "similarity": lambda f, n: f.tidytf.pairwise_similarity("doc", "word", n)["similarity"],
    "term_trends": lambda f, n: tidytf.term_trends(
        f.assign(doc=pd.Categorical(f["doc"], ordered=True)), "word", "doc", n, terms="x"
    )["rate"],
}


@pytest.fixture(params=READERS)
def read_counts(request):
    return lambda frame, n=None: READERS[request.param](frame, n).tolist()


def test_count_inference_uses_column_n_or_count(read_counts):
    expected = read_counts(COUNTS, "n")
    assert read_counts(COUNTS) == read_counts(COUNTS.rename(columns={"n": "count"})) == expected
    assert read_counts(COUNTS.assign(count=1)) == expected
    assert read_counts(COUNTS.loc[COUNTS.index.repeat(COUNTS["n"]), ["doc", "word"]]) == expected


def test_count_argument_false_counts_rows_once(read_counts):
    assert read_counts(COUNTS, False) == read_counts(COUNTS.assign(n=1)) != read_counts(COUNTS)
    assert read_counts(COUNTS.rename(columns={"n": 0}), False) == read_counts(COUNTS.assign(n=1))


@pytest.mark.parametrize("values", [[9, 1, 1, 9], [1, 1, 1, 9], pd.array([9, 1, 1, 9], "UInt8")])
def test_count_inference_raises_for_nonstandard_label(read_counts, values):
    frame = COUNTS.drop(columns="n").assign(freq=values)
    with pytest.raises(ValueError, match="'freq' looks like counts.*=False"):
        read_counts(frame)
    assert read_counts(frame, "freq") == read_counts(COUNTS.assign(n=values))


@pytest.mark.parametrize("values", [[0, 1, 0, 1], [2020, 2020, 1990, 1990], [0.9, 0.1, 0.1, 0.9]])
def test_count_inference_ignores_positions_years_and_scores(read_counts, values):
    assert read_counts(COUNTS.drop(columns="n").assign(other=values)) == read_counts(COUNTS, False)


def test_count_inference_counts_rows_if_pairs_repeat(read_counts):
    words = pd.concat([COUNTS, COUNTS.tail(1)])
    assert read_counts(words.rename(columns={"n": "score"})) == read_counts(words, False)


@pytest.mark.parametrize("name", READERS)
def test_count_inference_raises_for_count_column_with_duplicate_pairs(name):
    with pytest.raises(ValueError, match="unclear whether column 'count'"):
        READERS[name](pd.concat([COUNTS, COUNTS]).rename(columns={"n": "count"}), None)


TOKENS = pd.DataFrame(
    {"doc": list("aaabbccd"), "party": list("AAAAABBB"), "word": list("xyzxwxyx")}
)


@pytest.mark.parametrize("keys", [["word"], ["doc"], ["party"], ["party", "word"], []])
def test_add_count_column_raises_when_no_pair_repeats(read_counts, keys):
    tokens = TOKENS.tidytf.add_count(*keys)
    with pytest.raises(ValueError, match="add_count.*='n'.*=False"):
        read_counts(tokens)
    assert read_counts(tokens, False) == read_counts(TOKENS)


@pytest.mark.parametrize("key", ["word", "doc", ["party", "word"]])
def test_add_count_column_raises_after_row_filter(read_counts, key):
    with pytest.raises(ValueError, match="add_count"):
        read_counts(TOKENS.tidytf.add_count(key).iloc[1:])


@pytest.mark.parametrize("keys", [["word"], ["id"], ["id", "word"], ["year", "word"]])
@pytest.mark.parametrize("options", [{}, {"position": "at"}])
def test_term_trends_rejects_add_count_column(keys, options):
    posts = pd.DataFrame({"id": [1, 2], "year": 2020, "text": ["bus late bus", "bus full"]})
    words = posts.tidytf.unnest_tokens("word", "text", **options).tidytf.add_count(*keys)
    with pytest.raises(ValueError, match="n='n'.*n=False"):
        words.tidytf.term_trends("word", "year", terms="bus")


def test_term_trends_does_not_depend_on_column_order():
    counts = pd.DataFrame({"n": [3, 1, 2, 5], "id": [1, 1, 2, 2], "year": 1, "word": list("xyxy")})
    for table in (counts, counts.iloc[:, ::-1]):
        assert table.tidytf.term_trends("word", "year", terms="x")["n"].tolist() == [5]


def test_term_trends_detects_duplicate_pair_in_last_row():
    ids = np.append(np.arange(30_000) // 2, 0)
    table = pd.DataFrame({"id": ids, "year": 1, "word": np.resize(["x", "y"], len(ids))})
    with pytest.raises(ValueError, match="repeats"):
        table.assign(n=np.resize([1, 2], len(ids))).tidytf.term_trends("word", "year", terms="x")


def test_bind_tf_idf_accepts_constant_counts_from_count_matches():
    posts = pd.DataFrame({"id": [1, 2], "text": ["bus bus late now", "bus bus"]})
    matches = posts.tidytf.count_matches("word", "text", "bus", by="id")
    assert matches.tidytf.bind_tf_idf("word", "id")["tf"].tolist() == [0.5, 1]


def test_tf_and_cosine_use_inferred_counts():
    table = tidytf.tidy_matrix(COUNTS.tidytf.cast_dtm("doc", "word"))
    assert table.tidytf.bind_tf_idf("term", "document")["tf"].tolist() == [0.9, 0.1, 0.1, 0.9]
    cosine = COUNTS.tidytf.pairwise_similarity("doc", "word")["similarity"][0]
    assert cosine == pytest.approx(1 / 82)


def test_cast_sparse_and_pairwise_cor_default_to_binary_values_as_in_r():
    duplicated = pd.concat([COUNTS, COUNTS.head(1)])
    assert duplicated.tidytf.cast_sparse("doc", "word").matrix.data.tolist() == [1] * 4
    assert duplicated.tidytf.pairwise_cor("doc", "word")["correlation"].tolist() == [-0.5] * 2


def test_tidy_matrix_preserves_cast_tdm_orientation():
    cast = COUNTS.tidytf.cast_tdm("word", "doc")
    table = tidytf.tidy_matrix(cast)
    assert isinstance(cast, tidytf.Cast)
    assert (len(cast), list(table.columns)) == (3, ["term", "document", "count"])
    assert get_rows(table)[0] == ("x", "a", 9)


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", object])
def test_count_preserves_integer_weight_precision(dtype):
    frame = pd.DataFrame({"k": 1, "v": pd.Series([2**53 + 1, None], dtype=dtype)})
    assert frame.tidytf.count("k", wt="v")["n"].tolist() == [2**53 + 1]


def test_count_and_bind_tf_idf_avoid_int64_overflow():
    frame = pd.DataFrame({"doc": 1, "word": ["a", "b"], "n": np.int64(2**62)})
    assert frame.tidytf.count("doc", wt="n")["n"].tolist() == [2.0**63]
    assert frame.tidytf.bind_tf_idf("word", "doc")["tf"].tolist() == [0.5, 0.5]
