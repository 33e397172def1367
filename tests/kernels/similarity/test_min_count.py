"""The option `min_count` of `pairwise_cor` and `pairwise_pmi`."""

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks

import tidytf

VERBS = [
    (tidytf.pairwise_pmi, {}),
    (tidytf.pairwise_cor, {}),
    (tidytf.pairwise_cor, {"value": "value"}),
    (tidytf.pairwise_cor, {"value": "value", "method": "spearman"}),
]


@pytest.mark.parametrize(("verb", "options"), VERBS)
@pytest.mark.parametrize("min_count", [1, 3])
@pytest.mark.parametrize("item_count", [8, 60])
def test_min_count_filters_pairs_before_top_k(verb, options, min_count, item_count):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers([2, item_count, 20], size=(300, 3)), columns=[*"gwd"])
    frame = frame.drop_duplicates().assign(value=lambda f: rng.choice([-1, 1, 2], len(f)))
    frequent = frame.tidytf.pairwise_count("w", "d", by="g", min_value=min_count)
    expected = verb(frame, "w", "d", by="g", **options).tidytf.semi_join(frequent)
    with use_small_blocks(50):
        actual = verb(frame, "w", "d", by="g", min_count=min_count, **options)
        top = verb(frame, "w", "d", by="g", min_count=min_count, top_k=1, **options)
    assert len(actual) == len(frequent) > 0
    pd.testing.assert_frame_equal(actual, expected.reset_index(drop=True))
    best = actual.tidytf.slice_max(actual.columns[-1], by=["g", "item1"], with_ties=False)
    assert sorted(get_rows(top)) == sorted(get_rows(best))


@pytest.mark.parametrize("verb", [tidytf.pairwise_cor, tidytf.pairwise_pmi])
def test_min_count_rejects_fraction(verb):
    with pytest.raises(TypeError, match=r"min_count=0\.5"):
        verb(pd.DataFrame({"w": [1], "d": [1]}), "w", "d", min_count=0.5)
