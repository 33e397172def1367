import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betainc
from scipy.stats import binomtest, false_discovery_control

import tidytf


def compute_reference_keyness(table):
    lengths = table.groupby(["g", "d"])["n"].sum()
    statistics, p_values = {}, {}
    for (word, word_rows), group in product(table.groupby("w"), table["g"].unique()):
        counts = word_rows.groupby(["g", "d"])["n"].sum().reindex(lengths.index, fill_value=0)
        a, total, tokens = counts[group].sum(), counts.sum(), lengths[group].sum()
        if not (total and tokens):
            continue
        f, proportion, z, p = a / total, tokens / lengths.sum(), 0, 1.0
        squares = (counts - total / lengths.sum() * lengths) ** 2
        m = total**2 / squares.sum() if squares.sum() > 1e-12 else math.inf
        if a and not math.isclose(f, proportion):
            complement_term = (1 - f) * math.log((1 - f) / (1 - proportion)) if f < 1 else 0
            z = math.copysign(
                math.sqrt(2 * m * (f * math.log(f / proportion) + complement_term)), f - proportion
            )
            k, probability = (f * m, proportion) if f > proportion else (m - f * m, 1 - proportion)
            s = min(proportion, 1 - proportion)
            side = squares[group] if proportion <= 0.5 else squares.drop(group)
            j = (a - proportion * total) ** 2 / ((1 - s) ** 2 * side.sum())
            p = max(min(1, 2 * betainc(k, m - k + 1, probability)), s**j)
        if 2 * min(proportion, 1 - proportion) ** m < 0.001:
            p_values[group, word] = p
        if a:
            other_tokens = lengths.sum() - tokens
            ratio = math.log2(a / tokens / ((total - a or 0.5) / other_tokens))
            documents = (counts[group] > 0).sum()
            statistics[group, word] = [
                a,
                documents,
                a / tokens,
                (total - a) / other_tokens,
                ratio,
                z,
                p,
            ]
    q = dict(zip(p_values, false_discovery_control([*map(float, p_values.values())]), strict=True))
    return {pair: [*row, q.get(pair, 1)] for pair, row in statistics.items()}


def assert_matches_reference(table):
    with use_small_blocks(4):
        result = table.tidytf.keyness("w", "g", "d", "n")
    assert result.groupby("g")["z"].is_monotonic_decreasing.all()
    assert {row[:2]: list(row[2:]) for row in get_rows(result)} == {
        pair: pytest.approx(row, abs=1e-7) for pair, row in compute_reference_keyness(table).items()
    }
    tokens = table.loc[table.index.repeat(table["n"])].drop(columns="n")
    pd.testing.assert_frame_equal(tokens.tidytf.keyness("w", "g", "d"), result)
    return result


@given(
    st.lists(
        st.tuples(
            st.sampled_from("ABC"), st.integers(0, 2), st.sampled_from("wxyz"), st.integers(0, 9)
        ),
        max_size=30,
    )
)
def test_keyness_matches_reference(generated_rows):
    base_rows = [("A", 0, "x", 1), ("A", 1, "x", 1), ("B", 0, "y", 2)]
    assert_matches_reference(pd.DataFrame(base_rows + generated_rows, columns=[*"gdwn"]))


def test_keyness_q_counts_terms_absent_from_group():
    rng = np.random.default_rng(0)
    words = pd.DataFrame({"d": np.arange(60).repeat(20), "w": rng.zipf(1.5, 1200) % 40})
    words["g"] = np.digitize(words["d"], [2, 20])
    words.loc[(words["g"] == 1) & (words.index % 10 == 0), "w"] = 99
    result = assert_matches_reference(words.tidytf.count("g", "d", "w"))
    assert get_rows(result.query("q < 0.05")[["g", "w"]]) == [(1, 99)]


def test_keyness_p_is_binomial_tail_for_single_token_documents():
    words = pd.DataFrame({"d": range(100_000), "w": "other", "g": np.arange(100_000) % 10 == 0})
    words.loc[[0, 10, 20, 30, 1, 2], "w"] = "rare"
    p = words.tidytf.keyness("w", "g", "d").query("g & w == 'rare'")["p"].item()
    assert p == pytest.approx(2 * binomtest(4, 6, 0.1, "greater").pvalue, rel=1e-3)


@pytest.fixture(scope="module")
def bursty_counts():
    """Return counts for texts of very unequal length, a few with a burst of one word."""
    lines, rng = tidytf.austen_books().head(8000), np.random.default_rng(0)
    lines["doc"] = np.sort(rng.choice(600, 8000, p=(w := rng.lognormal(0, 1, 600)) / w.sum()))
    counts = lines.tidytf.count_tokens("word", "text", by="doc")
    return counts.assign(n=counts["n"] * np.where(rng.random(len(counts)) < 0.002, 30, 1))


@pytest.mark.parametrize(
    "sizes", [[1, 599], [3, 597], [10, 590], [30, 570], [300, 300], [30] * 20, [3] * 200]
)
def test_keyness_controls_false_positives_on_random_labels(bursty_counts, sizes):
    rng, false_positives = np.random.default_rng(0), 0
    for _ in range(20):
        labels = rng.permutation(np.arange(len(sizes)).repeat(sizes))[bursty_counts["doc"]]
        if labels.min() < labels.max():
            false_positives += (
                bursty_counts.assign(g=labels).tidytf.keyness("word", "g", "doc")["q"].min() < 0.05
            )
    assert false_positives <= 1


def test_keyness_burst_in_one_document_is_not_significant():
    table = pd.DataFrame({"d": np.arange(2000).repeat(2), "w": ["attack", "other"] * 2000})
    table = table.assign(g=table["d"] // 10, n=[40, 60] + [1, 99, 0, 100] * 999 + [0, 100])
    row = table.tidytf.keyness("w", "g", "d").query("g == 0 & w == 'attack'").iloc[0]
    assert row["z"] > 7
    assert row["q"] > 0.05
    assert row["p"] == pytest.approx(10 / 2000, rel=0.5)  # P(this text is in this group)


def test_keyness_detects_real_differences_but_not_single_occurrences():
    speeches = tidytf.inaugural_addresses().assign(modern=lambda f: f["year"] >= 1933)
    counts = speeches.tidytf.count_tokens("word", "text", by=["modern", "president", "year"])
    significant = counts.tidytf.keyness("word", "modern", "year").query("q < 0.05")
    assert significant["word"].nunique() >= 150
    assert {"america", "today", "which"} <= set(significant["word"])
    assert counts.tidytf.keyness("word", "president", "year").query("q < 0.05 & n == 1").empty


def test_keyness_rejects_single_document_groups():
    counts = tidytf.austen_books().tidytf.count_tokens("word", "text", by="book")
    with pytest.raises(ValueError, match="single document.*bind_log_odds"):
        counts.tidytf.keyness("word", "book", "book")


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        ("bind_tf_idf", ("w", "d")),
        ("bind_bm25", ("w", "d")),
        ("bind_log_odds", ("d", "w")),
        ("keyness", ("w", "d", "g")),
        ("keyness", ("w", "g", "d")),
    ],
)
def test_weighting_verbs_reject_compared_column_in_by(verb, arguments):
    table = pd.DataFrame({"c": 0, "g": list("AABB"), "d": [0, 1, 2, 3], "w": list("xyxz")})
    with pytest.raises(ValueError, match="='d' is also in by"):
        getattr(tidytf, verb)(table, *arguments, by=["c", "d"])


def test_keyness_discounts_counts_concentrated_in_one_document():
    table = pd.DataFrame({"doc": np.repeat(range(20), 3), "w": ["steady", "burst", "other"] * 20})
    table = table.assign(n=[1, 0, 99] * 20, side=np.where(table["doc"] < 10, "A", "B"))
    table.loc[(table["side"] == "A") & (table["w"] == "steady"), "n"] = 6
    table.loc[1, "n"] = 50
    z = table.tidytf.keyness("w", "side", "doc").query("side == 'A'").set_index("w")["z"]
    assert (z["steady"], z["burst"]) == pytest.approx((4.6911, 1.1967), abs=1e-3)


def test_keyness_by_compares_per_corpus_and_requires_two_groups():
    table = pd.DataFrame(
        {"c": [1] * 4 + [2] * 3, "g": list("AABBABB"), "w": list("xyyyxxz"), "d": range(7)}
    )
    expected = [
        (c, *row)
        for c, part in table.groupby("c")
        for row in get_rows(part.tidytf.keyness("w", "g", "d"))
    ]
    assert get_rows(table.tidytf.keyness("w", "g", "d", by="c")) == expected
    with pytest.raises(ValueError, match="two or more groups.* where c=2"):
        table.head(5).tidytf.keyness("w", "g", "d", by="c")
    with pytest.raises(ValueError, match="single document where c=2"):
        table.head(6).tidytf.keyness("w", "g", "d", by="c")


def test_keyness_tests_preselected_term_with_low_document_frequency():
    texts = ["raise the wage"] * 8 + ["cut the tax"] * 32
    speeches = pd.DataFrame({"party": [*"A" * 20, *"B" * 20], "id": range(40), "text": texts})
    themes = speeches.tidytf.count_matches("theme", "text", "wage", by=["party", "id"])
    (row,) = themes.tidytf.keyness("theme", "party", "id").itertuples()
    assert row.p < row.q == pytest.approx(2 * row.p)  # the other party is the second test
    assert row.q < 0.05
