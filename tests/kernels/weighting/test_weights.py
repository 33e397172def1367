import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks
from hypothesis import given, settings
from hypothesis import strategies as st

import tidytf

TF = {
    "proportion": lambda n, document_counts: n / sum(document_counts),
    "count": lambda n, document_counts: n,
    "log": lambda n, document_counts: 1 + math.log(n),
    "binary": lambda n, document_counts: 1,
    "augmented": lambda n, document_counts: 0.5 + 0.5 * n / max(document_counts),
}
IDF = {
    "log": lambda total, df: math.log(total / df),
    "smooth": lambda total, df: math.log((1 + total) / (1 + df)) + 1,
    "plus_one": lambda total, df: math.log(total / df) + 1,
    "log10": lambda total, df: math.log10(total / df),
    "ratio": lambda total, df: total / df,
}

tables = st.lists(
    st.tuples(
        st.integers(0, 1),
        st.sampled_from(["A", "B", "C", None]),
        st.sampled_from(["tax", "bus", "rail", None]),
        st.sampled_from([0, 1, 2, 0.5, 7]),
    ),
    min_size=1,
    max_size=20,
)


def make_frame(table):
    return pd.DataFrame(table, columns=["group", "doc", "word", "n"])


def build_corpus(table, group):
    documents = {doc: Counter() for g, doc, _, _ in table if g == group}
    for g, doc, word, n in table:
        if g == group and word is not None:
            documents[doc][word] += n
    return documents


@settings(max_examples=200)
@given(tables, st.sampled_from([*TF]), st.sampled_from([*IDF]), st.sampled_from([None, 1, 2]))
def test_bind_tf_idf_matches_definition(table, tf, idf, power):
    def compute_weight(documents, doc, word):
        n, df = documents[doc][word], sum(counts[word] > 0 for counts in documents.values())
        return TF[tf](n, documents[doc].values()) * IDF[idf](len(documents), df) if n else 0

    def compute_expected(group, doc, word, _):
        documents = build_corpus(table, group)
        all_weights = [compute_weight(documents, doc, other) for other in documents[doc]]
        norm = np.linalg.norm(all_weights or [0], power) if power else 1
        return np.nan if word is None else compute_weight(documents, doc, word) / (norm or 1)

    with use_small_blocks(3):
        result = make_frame(table).tidytf.bind_tf_idf(
            "word", "doc", "n", by="group", tf=tf, idf=idf, norm=power and f"l{power}"
        )
    np.testing.assert_allclose(
        result["tf_idf"], [compute_expected(*row) for row in table], atol=1e-12
    )


@given(tables)
def test_bind_bm25_matches_definition(table):
    def compute_expected(group, doc, word, _):
        documents = build_corpus(table, group)
        n, df = documents[doc][word], sum(counts[word] > 0 for counts in documents.values())
        if word is None or n == 0:
            return np.nan if word is None else 0
        mean = sum(counts.total() for counts in documents.values()) / len(documents)
        idf = math.log(1 + (len(documents) - df + 0.5) / (df + 0.5))
        return idf * n / (n + 1.5 * (1 - 0.6 + 0.6 * documents[doc].total() / mean))

    result = make_frame(table).tidytf.bind_bm25("word", "doc", "n", by="group", k1=1.5, b=0.6)
    np.testing.assert_allclose(result["bm25"], [compute_expected(*row) for row in table])


@pytest.mark.parametrize("uninformative", [False, True])
def test_bind_log_odds_complete_equals_zero_filled_table(uninformative):
    counts = pd.DataFrame({"set": list("AABBC"), "word": list("xyyzx"), "n": [4, 1, 2, 6, 3]})
    zero_filled = (
        counts.set_index(["set", "word"])["n"].unstack(fill_value=0).melt(ignore_index=False)
    )
    options = {"uninformative": uninformative, "unweighted": True}
    expected = zero_filled.tidytf.bind_log_odds("set", "word", "value", **options)
    expected = expected[expected["value"] > 0].sort_values(["set", "word"])
    combined = pd.concat([counts.assign(g=1), counts.assign(g=2, n=9, word=list("pqrst"))])
    result = combined.tidytf.bind_log_odds("set", "word", by="g", complete=True, **options).head(5)
    assert list(result.columns[-2:]) == ["log_odds", "log_odds_weighted"]
    np.testing.assert_allclose(result.iloc[:, -2:], expected.iloc[:, -2:])


@pytest.mark.parametrize(("complete", "expected"), [(False, 44.8), (True, 16.8)])
def test_bind_log_odds_matches_expected_value_on_austen(complete, expected):
    counts = tidytf.austen_books().tidytf.count_tokens("word", "text", by="book")
    odds = counts.tidytf.bind_log_odds("book", "word", complete=complete)
    assert odds.loc[odds["word"] == "elinor", "log_odds_weighted"].round(1).tolist() == [expected]


@pytest.mark.parametrize("is_counted", [False, True])
def test_bind_tf_idf_accepts_tokens_and_counts(is_counted):
    texts = ["This is the first document", "This document is the second document"]
    words = pd.DataFrame({"doc": [1, 2], "text": texts}).tidytf.unnest_tokens("word", "text")
    table = words.tidytf.count("doc", "word") if is_counted else words
    scored = table.tidytf.bind_tf_idf("word", "doc").query("tf_idf != 0").round(7)
    assert get_rows(scored[["word", "tf_idf"]]) == [("first", 0.1386294), ("second", 0.1155245)]


def test_bind_tf_idf_matches_textbook_values():
    table = pd.DataFrame(
        [(doc, "filler", 1) for doc in range(1000)]
        + [(doc, "common", 3) for doc in range(200)]
        + [(doc, "rare", 2) for doc in range(5)],
        columns=["doc", "word", "n"],
    )
    scores = table.tidytf.bind_tf_idf("word", "doc", tf="count").groupby("word")["tf_idf"].first()
    assert (round(scores["common"], 2), round(scores["rare"], 1)) == (4.83, 10.6)


def test_bind_tf_idf_uses_reference_idf_and_excludes_unseen_terms_from_norm():
    reference = pd.DataFrame({"doc": [1, 2], "word": ["tax", "bus"]}).tidytf.bind_tf_idf(
        "word", "doc"
    )
    new = pd.DataFrame({"doc": [3, 3], "word": pd.Categorical(["new", "tax"])})
    scored = new.tidytf.bind_tf_idf("word", "doc", reference=reference, norm="l2")
    assert get_rows(scored[["tf", "idf", "tf_idf"]]) == [(0.5, None, None), (0.5, math.log(2), 1)]
    with pytest.raises(ValueError, match="several idf values"):
        new.tidytf.bind_tf_idf(
            "word", "doc", reference=pd.concat([reference, reference.assign(idf=3)])
        )
    with pytest.raises(KeyError, match="no column 'idf'"):
        new.tidytf.bind_tf_idf("word", "doc", reference=new)


def test_bind_tf_idf_is_idempotent():
    result = make_frame([(0, "A", "tax", 2), (0, "B", "bus", 1)]).tidytf.bind_tf_idf("word", "doc")
    pd.testing.assert_frame_equal(result.tidytf.bind_tf_idf("word", "doc"), result)


@pytest.mark.parametrize(
    ("n", "options", "error", "message"),
    [
        (np.inf, {}, ValueError, "n='n', row 0: the value is inf"),
        ("3", {}, TypeError, "must hold numbers"),
        (1, {"tf": "logs"}, ValueError, "Did you mean 'log'"),
        (1, {"norm": "l3"}, ValueError, "'l1', 'l2'"),
        (1, {"by": "word"}, ValueError, "also in document or by"),
    ],
)
def test_bind_tf_idf_rejects_invalid_arguments(n, options, error, message):
    with pytest.raises(error, match=message):
        make_frame([(0, "A", "tax", n)]).tidytf.bind_tf_idf("word", "doc", **options)
