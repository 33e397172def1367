"""MATTR and MTLD against their definitions."""

from statistics import fmean
from unittest.mock import patch

import numpy as np
import pytest
from helpers import use_small_blocks

from tidytf._kernels.weighting import compute_lexical_diversity, lexical_diversity


def compute_mattr(tokens, window):
    starts = range(len(tokens) - window + 1)
    return fmean(len(set(tokens[start : start + window])) / window for start in starts)


def compute_directed_mtld(tokens):
    factor_count, types, length = 0, set(), 0
    for token in tokens:
        types.add(token)
        length += 1
        if len(types) / length <= 0.72:
            factor_count, types, length = factor_count + 1, set(), 0
    if length:
        factor_count += (1 - len(types) / length) / (1 - 0.72)
    return len(tokens) / factor_count if factor_count else np.nan


def assert_matches_definitions(texts, window):
    expected = [
        (compute_mattr(text, window), fmean(map(compute_directed_mtld, (text, text[::-1]))))
        if len(text) >= window
        else (np.nan, np.nan)
        for text in texts
    ]
    codes = np.array([code for text in texts for code in text], np.int32)
    actual = compute_lexical_diversity(codes, np.cumsum([0, *map(len, texts)]), window)
    np.testing.assert_allclose(actual.T, expected)


@pytest.mark.parametrize("seed", range(30))
def test_compute_lexical_diversity_matches_definitions_on_random_texts(seed):
    rng = np.random.default_rng(seed)
    texts = [
        rng.integers(rng.choice([1, 3, 30, 300, 5000]), size=rng.integers(max_length)).tolist()
        for max_length in rng.choice([1, 10, 100, 1000], 8)
    ]
    with (
        use_small_blocks(int(rng.choice([8, 10_000]))),
        patch.object(lexical_diversity, "_MIN_CURSOR_SPACING", int(rng.choice([1, 7, 100, 1000]))),
    ):
        assert_matches_definitions(texts, int(rng.choice([2, 5, 50])))


@pytest.mark.parametrize("period", [1, 2, 18, 6000, 20_000])
def test_compute_lexical_diversity_matches_definitions_on_periodic_text(period):
    assert_matches_definitions([[index % period for index in range(20_000)]], 10)
