"""Document lengths: the argument `length`, and the proof that `total` is one."""

import io

import numpy as np
import pandas as pd
import pytest

import tidytf
from tidytf._verbs._common.lengths import Length, resolve_length
from tidytf._verbs._common.term_counts import collect_length_evidence

COUNTS = pd.DataFrame(
    {
        "party": list("AAAABBBB"),
        "year": [1, 1, 2, 2, 3, 3, 4, 4],
        "word": ["bus", "tax"] * 4,
        "n": [1, 4, 0, 2, 7, 1, 3, 0],
    }
)
SIZES = np.repeat([70, 90, 110, 130], 2)
MATCHES = COUNTS.assign(total=SIZES, rate=COUNTS["n"] / SIZES)
VERBS = {
    "bind_tf_idf": lambda f, **k: tidytf.bind_tf_idf(f, "word", "year", **k)["tf"],
    "bind_bm25": lambda f, **k: tidytf.bind_bm25(f, "word", "year", **k)["bm25"],
    "bind_log_odds": lambda f, **k: tidytf.bind_log_odds(f, "year", "word", **k).iloc[:, -1],
    "keyness": lambda f, **k: tidytf.keyness(f, "word", "party", "year", **k)["rate"],
    "term_trends": lambda f, **k: tidytf.term_trends(f, "word", "year", terms="bus", **k)["rate"],
}


@pytest.fixture(params=VERBS)
def compute_weights(request):
    return lambda frame, **options: VERBS[request.param](frame, **options).tolist()


def test_bind_tf_idf_divides_by_length():
    table = tidytf.bind_tf_idf(COUNTS.assign(size=SIZES), "word", "year", length="size")
    assert table["tf"].tolist() == MATCHES["rate"].tolist()


def test_length_applies_to_uncounted_table(compute_weights):
    counts = COUNTS.assign(size=SIZES).query("n > 0")
    tokens = counts.loc[counts.index.repeat(counts["n"])].drop(columns="n")
    assert set(compute_weights(tokens, length="size")) == set(
        compute_weights(counts, length="size")
    )


def test_proven_total_equals_explicit_length(compute_weights):
    assert (
        compute_weights(MATCHES)
        == compute_weights(COUNTS.assign(size=SIZES), length="size")
        != compute_weights(COUNTS)
    )
    assert compute_weights(MATCHES, length=False) == compute_weights(COUNTS)


def test_total_is_proven_after_csv_filter_or_missing_rate(compute_weights):
    expected = compute_weights(MATCHES)
    assert compute_weights(pd.read_csv(io.StringIO(MATCHES.to_csv(float_format="%g")))) == expected
    assert compute_weights(MATCHES.assign(rate=MATCHES["rate"].where(SIZES > 70))) == expected
    assert compute_weights(filtered := MATCHES.query("n > 0")) == compute_weights(
        filtered, length="total"
    )


@pytest.mark.parametrize(
    "unrelated",
    [
        {"total": 1000, "rate": 4.5},
        {"total": "many", "rate": "high"},
        {"total": np.nan, "rate": 0.1},
        {"total": 2},
    ],
)
def test_unrelated_total_is_ignored(compute_weights, unrelated):
    assert compute_weights(COUNTS.assign(**unrelated)) == compute_weights(COUNTS)


def test_bind_tf_idf_ignores_per_term_total():
    totals = COUNTS.groupby("word")["n"].transform("sum")
    table = COUNTS.drop(columns="party").assign(total=totals, rate=COUNTS["n"] / totals)
    assert tidytf.bind_tf_idf(table, "word", "year")["tf"].tolist()[:2] == [0.2, 0.8]


@pytest.mark.parametrize(
    "rate",
    [MATCHES["rate"].round(3), (MATCHES["rate"] * 1e4).round(1), MATCHES["rate"].clip(upper=0.03)],
)
def test_modified_rate_raises(compute_weights, rate):
    with pytest.raises(ValueError, match="length='total'.*length=False"):
        compute_weights(MATCHES.assign(rate=rate))
    assert compute_weights(MATCHES.assign(rate=rate), length="total") == compute_weights(MATCHES)


def test_bind_tf_idf_warns_about_total_without_rate():
    with pytest.warns(UserWarning, match="sum of the counts is used.*length='total'"):
        tidytf.bind_tf_idf(MATCHES.drop(columns="rate"), "word", "year")


def test_totals_of_subgroups_are_summed_unless_filtered():
    assert tidytf.bind_tf_idf(MATCHES, "word", "party", "n")["tf"][0] == 1 / 160
    with pytest.raises(ValueError, match="unfiltered table"):
        tidytf.bind_tf_idf(MATCHES.query("n > 0"), "word", "party", "n")


def test_term_trends_sums_lengths_per_period():
    trends = tidytf.term_trends(MATCHES.query("n > 0"), "word", "year", terms="bus", freq=10)
    assert trends["total"].tolist() == [400]
    same_year = COUNTS.assign(year=1, size=SIZES)
    trends = tidytf.term_trends(same_year, "word", "year", "n", terms="bus", length="size")
    assert trends["total"].tolist() == [400]
    for table in (same_year.query("n > 0"), same_year.assign(size=100)):
        with pytest.raises(ValueError, match="does not determine"):
            tidytf.term_trends(table, "word", "year", "n", terms="bus", length="size")


@pytest.mark.parametrize(
    ("size", "message"),
    [(np.arange(20, 28), "constant within a document"), (5, "count 7"), (np.nan, "finite")],
)
def test_invalid_length_raises(compute_weights, size, message):
    with pytest.raises(ValueError, match=f"length='size'.*{message}"):
        compute_weights(COUNTS.assign(size=size), length="size")


def test_resolve_length_combines_partitions():
    def resolve_partitions(*partitions):
        return resolve_length(
            collect_length_evidence(partition, "word", "year", None, None)
            for partition in partitions
        )

    assert resolve_partitions(MATCHES[:4], MATCHES[:0], MATCHES[4:]) is Length.PROVEN_TOTAL
    with pytest.raises(ValueError, match="only in some rows"):
        resolve_partitions(MATCHES[:4], MATCHES[4:].assign(rate=4.5))
