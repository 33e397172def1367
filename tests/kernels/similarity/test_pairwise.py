import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import rankdata

import tidytf
from tidytf._kernels.similarity.pair_selection import Selection
from tidytf._kernels.similarity.prefix_filter import CosinePruner
from tidytf._kernels.similarity.sparse_matmul import Scores


def make_random_matrix(seed, signed):
    """Return an item matrix with common and rare features, near-duplicates and unsorted rows."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 45), rng.integers(2, 60)
    present = rng.random(shape) < rng.choice([0.3, 1.5]) / np.arange(1, shape[1] + 1) ** 0.7
    matrix = present * rng.integers(-3 if signed else 1, 6, shape)
    matrix[-1] = matrix[0] + (rng.random(shape[1]) < 0.05)
    matrix = matrix[matrix.any(axis=1)]
    return matrix[:, matrix.any(axis=0)].astype(float)


def compute_dense_scores(verb, matrix):
    if verb == "pairwise_count":
        return (matrix != 0).astype(float) @ (matrix != 0).T
    if verb == "pairwise_cor":
        matrix = matrix - matrix.mean(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return (unit @ unit.T).round(12)


@pytest.mark.parametrize("verb", ["pairwise_count", "pairwise_similarity", "pairwise_cor"])
@settings(max_examples=120)
@given(
    st.integers(0, 10**6),
    st.tuples(st.booleans(), st.booleans(), st.booleans()),
    st.sampled_from([None, 1, 3]),
    st.sampled_from([None, -0.21, 0.11, 0.51, 0.81, 1]),
    st.sampled_from([30, 10**6]),
)
def test_pairwise_verbs_match_dense_reference(verb, seed, flags, top_k, min_value, block_size):
    signed, upper, diag = flags
    matrix = make_random_matrix(seed, signed)
    if matrix.size == 0:
        return
    expected = []
    for i, scores in enumerate(compute_dense_scores(verb, matrix)):
        selected = [
            (i, j, value)
            for j, value in enumerate(scores)
            if (diag or i != j) and (upper or i <= j) and (value != 0 or verb == "pairwise_cor")
            if min_value is None or value >= min_value
        ]
        if top_k:
            selected = sorted((p for p in selected if not np.isnan(p[2])), key=lambda p: -p[2])[
                :top_k
            ]
        expected += selected
    value = [] if verb == "pairwise_count" else ["count"]
    with use_small_blocks(block_size, threads=2):
        result = getattr(tidytf, verb)(
            tidytf.tidy_matrix(matrix), "document", "term", *value,
            upper=upper, diag=diag, top_k=top_k, min_value=min_value,
        )  # fmt: skip
    np.testing.assert_allclose(result.to_numpy(float), np.reshape(expected, (-1, 3)), atol=1e-11)


@pytest.mark.parametrize("verb", [name for name in tidytf.__all__ if name.startswith("pairwise")])
def test_pairwise_by_equals_per_group_calls(verb):
    parts = {seed: tidytf.tidy_matrix(make_random_matrix(seed, False)) for seed in (1, 2)}
    frame = pd.concat(part.assign(g=seed) for seed, part in parts.items())
    expected = [
        (seed, *row)
        for seed, part in parts.items()
        for row in get_rows(getattr(part.tidytf, verb)("document", "term"))
    ]
    result = getattr(frame.tidytf, verb)("document", "term", by="g")
    assert get_rows(result) == [pytest.approx(row) for row in expected]


def test_pairwise_similarity_pruning_retains_all_near_duplicates():
    lines = tidytf.austen_books().head(6000).assign(doc=lambda f: f.index // 12)
    copies = lines.head(1200).assign(doc=lambda f: f["doc"] + 1000).iloc[lambda f: f.index % 7 > 0]
    counts = pd.concat([lines, copies]).tidytf.count_tokens("word", "text", by="doc")
    scored = counts.tidytf.bind_tf_idf("word", "doc")
    all_pairs = scored.tidytf.pairwise_similarity("doc", "word", "tf_idf", sort=True)
    similar_pairs = scored.tidytf.pairwise_similarity(
        "doc", "word", "tf_idf", min_value=0.8, sort=True
    )
    assert len(similar_pairs) > 150
    pd.testing.assert_frame_equal(similar_pairs, all_pairs[all_pairs["similarity"] >= 0.8])


@pytest.mark.parametrize("verb", ["pairwise_similarity", "pairwise_count"])
@pytest.mark.parametrize("options", [{}, {"diag": True}, {"min_value": 0.1}])
def test_pairwise_top_k_with_recursive_split_equals_unsplit(verb, options):
    lines = tidytf.austen_books().head(1500).assign(doc=lambda f: f.index // 5)
    duplicates = pd.DataFrame({"doc": np.arange(0.5, 300, 3), "text": "of the family"})
    counts = pd.concat([lines, duplicates]).tidytf.count_tokens("word", "text", by="doc")
    expected = getattr(counts.tidytf, verb)("doc", "word", top_k=3, **options)
    with use_small_blocks(3000, threads=2):
        result = getattr(counts.tidytf, verb)("doc", "word", top_k=3, **options)
    pd.testing.assert_frame_equal(result, expected, check_exact=True)


def test_pairwise_cor_is_accurate_for_large_mean_and_small_variance():
    frame = tidytf.tidy_matrix(1e9 + np.array([[1, 2, 3], [1, 3, 2]]))
    assert frame.tidytf.pairwise_cor("document", "term", "count")["correlation"].tolist() == [
        0.5,
        0.5,
    ]


@pytest.mark.parametrize("weight", [5e-324, 1e-170, 1e160, 1e308])
@pytest.mark.parametrize("verb", ["pairwise_similarity", "pairwise_cor"])
def test_pairwise_scores_are_scale_invariant(verb, weight):
    def compute_pairs(scale):
        frame = pd.DataFrame({"doc": list("XXAABB"), "w": list("pqpqpq"), "v": [1, 1, 1, 2, 1, 2]})
        frame = pd.concat([frame.assign(v=frame["v"] * [scale, scale, 1, 1, 1, 1]), other])
        return get_rows(getattr(frame.tidytf, verb)("doc", "w", "v", min_value=0.5))

    other = pd.DataFrame({"doc": ["C"], "w": ["z"], "v": [1.0]})
    assert compute_pairs(weight) == compute_pairs(1.0)
    assert len(compute_pairs(1.0)) == 6


def test_filter_pairs_preserves_large_counts():
    shared = 36_893_489.0
    scores = Scores(np.array([0]), np.array([1]), np.array([shared]))
    selection = Selection(True, False, None, shared, decimals=0)
    assert selection.filter_pairs(np.arange(2), scores).values.astype(int).tolist() == [shared]


@pytest.mark.parametrize("method", ["euclidean", "manhattan", "maximum"])
@settings(max_examples=20)
@given(st.integers(0, 10**6), st.booleans())
def test_pairwise_dist_top_k_matches_dense_reference(method, seed, signed):
    if (matrix := make_random_matrix(seed, signed)).size == 0:
        return
    order = {"euclidean": 2, "manhattan": 1, "maximum": np.inf}[method]
    table = np.linalg.norm(matrix[:, None] - matrix, order, axis=2)
    expected = [
        (i, j, distances[j])
        for i, distances in enumerate(table)
        for j in [j for j in np.argsort(distances, kind="stable") if j != i and distances[j] <= 9][
            :2
        ]
    ]
    with use_small_blocks(3000, threads=2):
        result = tidytf.tidy_matrix(matrix).tidytf.pairwise_dist(
            "document", "term", "count", method, top_k=2, max_value=9
        )
    np.testing.assert_allclose(result.to_numpy(float), np.reshape(expected, (-1, 3)))


@pytest.mark.parametrize("seed", range(5))
def test_pairwise_cor_spearman_equals_pearson_of_ranks(seed):
    matrix = make_random_matrix(seed, signed=True)
    result = tidytf.tidy_matrix(matrix).tidytf.pairwise_cor(
        "document", "term", "count", "spearman", diag=True
    )
    np.testing.assert_allclose(
        result["correlation"],
        compute_dense_scores("pairwise_cor", rankdata(matrix, axis=1)).ravel(),
        atol=1e-11,
    )


def test_pairwise_dist_rejects_min_value():
    with pytest.raises(TypeError, match="no option 'min_value'.*'max_value'"):
        tidytf.tidy_matrix(np.eye(2)).tidytf.pairwise_dist("document", "term", min_value=1)


@pytest.mark.parametrize("nv", [None, 2])
def test_widely_svd_returns_weighted_left_singular_vectors(nv):
    matrix = np.random.default_rng(0).integers(1, 9, (12, 30))
    vectors, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    result = tidytf.tidy_matrix(matrix).tidytf.widely_svd("document", "term", "count", nv, True)
    table = result.pivot(index="document", columns="dimension", values="value")
    assert list(table) == list(range(1, (nv or 12) + 1))
    np.testing.assert_allclose(table.abs(), np.abs(vectors * sizes)[:, :nv], atol=1e-9)


def test_cosine_pruner_retains_pair_with_common_feature_in_one_prefix():
    matrix = np.zeros((500, 501))
    matrix[:2, :2] = [[0.6, 0.8], [0.8, 0.6]]
    matrix[2:, 0], matrix[2:, 3:] = 0.6, 0.8 * np.eye(498)
    result = CosinePruner(csr_array(matrix), 0.9).score_items(np.array([0]))
    assert dict(zip(result.right, result.values, strict=True)) == pytest.approx({0: 1, 1: 0.96})
