import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks
from scipy import stats

from benchmarks import intervals
from tidytf._kernels.inference import comparison


@pytest.fixture(scope="module")
def survey():
    """2,000 clusters of unequal size and weight, from a fixed formula."""
    cluster = np.arange(2000).repeat(np.arange(2000) % 17 + 1)
    row = np.arange(len(cluster))
    score = np.sin(cluster**2.0) + np.sin(row**2.0) ** 3
    columns = {"weight": 1 + cluster % 5 + row % 3, "flag": score > 0.8, "side": cluster % 3 == 0}
    return pd.DataFrame({"cluster": cluster, "score": score, **columns})


def get_standard_errors(result):
    return ((result["upper"] - result["lower"]) / (2 * 1.96)).tolist()


def test_estimate_mean_matches_r_svymean(survey):
    result = survey.tidytf.estimate_mean(["score", "flag"], "cluster", wt="weight")
    assert result["estimate"].tolist() == pytest.approx([0.004375959134, 0.218969571327])
    assert get_standard_errors(result) == pytest.approx([0.019527918, 0.007304975], rel=0.02)


def test_compare_means_matches_r_svyglm(survey):
    result = survey.tidytf.compare_means(["score", "flag"], "side", "cluster", wt="weight").tail(2)
    assert result["difference"].tolist() == pytest.approx([-0.02595503965, -0.01397997104])
    assert get_standard_errors(result) == pytest.approx([0.041036583, 0.014918079], rel=0.03)
    assert result["p"].tolist() == pytest.approx([0.52714, 0.34881], abs=0.025)


@pytest.mark.parametrize("count", [0, 1, 30, 200])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_estimate_mean_of_independent_rows_is_clopper_pearson(count, confidence):
    frame = pd.DataFrame({"flag": np.arange(200) < count})
    (bounds,) = get_rows(
        frame.tidytf.estimate_mean("flag", False, confidence=confidence)[["lower", "upper"]]
    )
    assert bounds == pytest.approx(
        tuple(stats.binomtest(count, 200).proportion_ci(confidence)), rel=0.02
    )


def test_estimate_mean_is_independent_of_row_order_blocks_and_weight_scale(survey):
    options = {"by": "side", "wt": "weight"}
    expected = survey.tidytf.estimate_mean(["score", "flag"], "cluster", **options)
    shuffled = survey.sample(frac=1, random_state=0).assign(weight=lambda f: f["weight"] * 1e200)
    with use_small_blocks(size=1000, threads=2):
        actual = shuffled.tidytf.estimate_mean(["score", "flag"], "cluster", **options)
    pd.testing.assert_frame_equal(actual, expected)


def test_estimate_mean_by_equals_separate_calls_when_documents_span_groups(survey):
    frame = survey.assign(half=survey.index % 2)
    expected = [part.tidytf.estimate_mean("score", "cluster") for _, part in frame.groupby("half")]
    actual = frame.tidytf.estimate_mean("score", "cluster", by="half").drop(columns="half")
    pd.testing.assert_frame_equal(actual, pd.concat(expected, ignore_index=True))


def test_estimate_mean_interval_is_narrow_for_rare_theme_that_all_authors_use():
    author, row = np.divmod(np.arange(1600), 200)
    frame = pd.DataFrame({"author": author, "flag": row <= author % 4})
    assert frame.tidytf.estimate_mean("flag", "author")["upper"][0] < 0.04


def test_estimate_mean_interval_is_wide_with_one_dominant_author():
    frame = pd.DataFrame({"author": [0] * 1000 + [*range(1, 21)], "flag": [True, False] * 510})
    (row,) = frame.tidytf.estimate_mean("flag", "author").itertuples()
    assert row.upper - row.lower > 0.5


@pytest.mark.parametrize(("values", "authors"), [([0.1] * 3, [1, 2, 3]), ([True, False], [1, 1])])
def test_estimate_mean_has_no_bounds_without_evidence_of_variance(values, authors):
    result = pd.DataFrame({"y": values, "author": authors}).tidytf.estimate_mean("y", "author")
    assert result[["estimate", "lower", "upper"]].isna().iloc[0].tolist() == [False, True, True]


def test_estimate_mean_omits_missing_values_and_zero_weights():
    frame = pd.DataFrame(
        {"y": [1, 3, None, 9, 9], "w": [1, 3, 1, 0, None], "year": [1, 1, 3, 3, 3]}
    )
    result = frame.tidytf.estimate_mean("y", False, wt="w", time="year", freq=1)
    assert get_rows(result[["time", "estimate", "n"]]) == [(1, 2.5, 2), (2, None, 0), (3, None, 0)]


@pytest.mark.parametrize("share", [0.01, 0.3])
def test_estimate_mean_covers_clustered_proportion(share):
    rng = np.random.default_rng(0)
    frame = intervals.simulate_authors(rng, 300, 50)
    frame["flag"] = intervals.simulate_flags(rng, frame["author"], share, 0.3)
    result = frame.tidytf.estimate_mean("flag", "author", by="trial", wt="weight")
    assert intervals.compute_coverage(result, share) >= 92


def test_estimate_mean_with_truth_is_unbiased_and_covers():
    table = intervals.score_labeled_samples(100)
    assert table["bias, points"].abs().max() < 1.5
    assert table[["coverage", "coverage in 4 groups"]].min().min() >= 92
    assert table["relative width"]["good, 200 labels, 30% true"] < 0.7


def test_estimate_mean_with_numeric_truth_covers_on_any_prediction_scale():
    rng = np.random.default_rng(0)
    trial, row = np.divmod(np.arange(300_000), 1000)
    truth = rng.exponential(size=len(row))
    prediction = 50 - 10 * (truth + rng.normal(0, 0.4, len(row)))
    frame = pd.DataFrame({"trial": trial, "f": prediction, "y": np.where(row < 50, truth, np.nan)})
    result = frame.tidytf.estimate_mean("f", False, by="trial", truth="y")
    alone = frame.tidytf.estimate_mean("y", False, by="trial")
    assert intervals.compute_coverage(result, 1) >= 92
    assert np.mean(get_standard_errors(result)) < 0.7 * np.mean(get_standard_errors(alone))


def test_estimate_mean_with_all_rows_labeled_equals_mean_of_truth(survey):
    actual = survey.tidytf.estimate_mean("side", "cluster", wt="weight", truth="flag")
    expected = survey.tidytf.estimate_mean("flag", "cluster", wt="weight")
    assert actual["estimate"][0] == pytest.approx(expected["estimate"][0])
    assert get_standard_errors(actual) == pytest.approx(get_standard_errors(expected), rel=0.02)


def test_estimate_mean_parses_spreadsheet_labels_and_skips_unlabeled_group():
    labels = ["yes", " No", "1", "TRUE", "0.0", "", None, False, None, " "]
    frame = pd.DataFrame({"g": [0] * 8 + [1] * 2, "flag": True, "label": labels})
    result = frame.tidytf.estimate_mean("flag", False, by="g", truth="label")
    assert get_rows(result[["estimate", "labelled", "precision"]].round(9)) == [
        (0.5, 6, 0.5),
        (None, 0, None),
    ]


@pytest.mark.parametrize(
    ("options", "error_type", "message"),
    [
        ({"value": "text"}, TypeError, "value='text' must be numeric.*'maybe'"),
        ({"value": "infinite"}, ValueError, "row 1: the value is inf"),
        ({"wt": "negative"}, ValueError, "wt='negative', row 0"),
        ({"truth": "blank"}, ValueError, "truth='blank' has no label"),
        ({"truth": "text"}, ValueError, "'maybe'.*map"),
        ({"truth": ["flag", "flag"]}, ValueError, "one truth column for each"),
        ({"confidence": 95}, ValueError, "between 0 and 1"),
        ({"document": None}, TypeError, "document=False"),
    ],
)
def test_estimate_mean_rejects_invalid_arguments(options, error_type, message):
    columns = {"text": "maybe", "negative": -1, "blank": None, "infinite": [0, np.inf]}
    frame = pd.DataFrame({"flag": [True, False], **columns})
    with pytest.raises(error_type, match=message):
        frame.tidytf.estimate_mean(**{"value": "flag", "document": False} | options)


def test_compare_means_finds_rare_theme_that_one_side_never_uses():
    author, row = np.divmod(np.arange(12_000), 300)
    frame = pd.DataFrame({"author": author, "side": author % 2})
    frame["flag"] = (frame["side"] == 1) & (row < 3 + author % 7)
    assert (frame.tidytf.compare_means("flag", "side", "author")["q"] < 0.001).all()


def test_compare_means_ignores_habit_of_one_author():
    author = np.arange(10).repeat(100)
    frame = pd.DataFrame({"author": author, "side": author % 2, "flag": author == 0})
    assert (frame.tidytf.compare_means("flag", "side", "author")["p"] > 0.2).all()


def test_compare_means_uses_pairing_of_documents():
    rng = np.random.default_rng(0)
    author, is_after = np.divmod(np.arange(200), 2)
    score = rng.normal(size=100)[author] + 0.2 * is_after + rng.normal(0, 0.1, 200)
    frame = pd.DataFrame({"author": author, "is_after": is_after, "score": score})
    assert frame.tidytf.compare_means("score", "is_after", "author")["p"][0] < 0.001
    assert frame.tidytf.compare_means("score", "is_after", False)["p"][0] > 0.05


def test_compare_means_q_is_benjamini_hochberg_and_agrees_with_interval(survey):
    frame = survey.assign(team=survey["cluster"] % 50, score=survey["score"] + survey["side"])
    frame = frame.assign(score=frame["score"] + (frame["team"] < 5))
    result = frame.tidytf.compare_means(["score", "flag"], "team", "cluster")
    assert result["q"].tolist() == pytest.approx(stats.false_discovery_control(result["p"]))
    assert (result["p"] < 0.05).equals((result["lower"] > 0) | (result["upper"] < 0))


def test_compare_means_approximation_for_small_groups_is_close(survey, monkeypatch):
    frame = survey.assign(team=survey["cluster"] % 50)
    actual = frame.tidytf.compare_means("score", "team", "cluster")
    monkeypatch.setattr(comparison, "_MAX_EXACT_GROUPS", 50)
    expected = frame.tidytf.compare_means("score", "team", "cluster")
    pd.testing.assert_frame_equal(actual, expected, atol=0.005)


def test_compare_means_has_no_test_for_single_document():
    frame = pd.DataFrame({"side": [*"ABBCC"], "y": [9, 1, 2, 3, 4]})
    assert frame.tidytf.compare_means("y", "side", False)["q"].isna().tolist() == [
        True,
        False,
        False,
    ]
