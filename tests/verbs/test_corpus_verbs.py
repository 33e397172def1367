"""`trim_terms`, `bind_stems` and `count_cooccurrences`. The values from R are quanteda 4.4's."""

import math
from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks

import tidytf
from tidytf._utils import memory

TEXTS = [
    "it is a truth universally acknowledged that a single man in possession of a good fortune "
    "must be in want of a wife",
    "a man of fortune is a good man",
    "a wife of a man",
    "the truth",
]


def make_words(*texts):
    return pd.DataFrame({"doc": range(len(texts)), "text": texts}).tidytf.unnest_tokens(
        "word", "text"
    )


def list_kept_terms(frame, *arguments, **bounds):
    return sorted({*frame.tidytf.trim_terms("word", "doc", *arguments, **bounds)["word"]})


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ({"min_count": 3}, "a man of"),
        ({"min_documents": 3}, "a man of"),
        ({"min_count": 2, "max_share": 0.5}, "fortune good in is truth wife"),
    ],
)
def test_trim_terms_matches_quanteda(bounds, expected):
    words = make_words(*TEXTS)
    for frame in words, words.tidytf.count("doc", "word"):
        pd.testing.assert_frame_equal(
            frame.tidytf.trim_terms("word", "doc", **bounds),
            frame[frame["word"].isin(expected.split())],
        )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("is_categorical", [False, True])
def test_trim_terms_breaks_ties_by_term_in_any_row_order(seed, is_categorical):
    words = make_words("z z d c", "b a").sample(frac=1, random_state=seed)
    if is_categorical:
        words["word"] = pd.Categorical(words["word"], ["0", *words["word"].unique()])
    assert list_kept_terms(words, max_terms=3, min_count=0, min_documents=0) == ["a", "b", "z"]


def test_trim_terms_applies_max_terms_last_and_per_group():
    words = make_words("the the a", "the b b", "the the c c", "the d").eval("half = doc // 2")
    assert list_kept_terms(words, max_terms=1, max_share=0.5, by="half") == ["b", "c"]


def test_trim_terms_ignores_zero_counts_and_drops_missing_terms():
    counts = pd.DataFrame(
        {"doc": [1, 1, 2, 2, 3], "word": ["a", "b", "a", "b", None], "n": [2, 0, 0, 0, 9]}
    )
    assert counts.tidytf.trim_terms("word", "doc", "n", max_share=1 / 3).index.tolist() == [0, 2]
    assert list_kept_terms(counts, "n", min_documents=2) == []
    assert list_kept_terms(counts, "n", min_count=0, min_documents=0) == ["a", "b"]


def test_trim_terms_keeps_share_equal_to_max_share():
    assert list_kept_terms(make_words(*["a"] * 29, *["b"] * 71), max_share=0.29) == ["a"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("min_count", -1), ("min_documents", 0.5), ("max_share", 50), ("max_terms", 0)],
)
def test_trim_terms_rejects_invalid_bound(name, value):
    with pytest.raises((TypeError, ValueError), match=f"{name}={value}"):
        list_kept_terms(make_words("a"), **{name: value})


def list_stems(terms, **options):
    return [
        stem for _, stem in get_rows(tidytf.bind_stems(pd.DataFrame({"t": terms}), "t", **options))
    ]


def test_bind_stems_matches_quanteda():
    words = ["acknowledged", "possession", "policies", "nation's", "1990s", "c++"]
    assert " ".join(list_stems(words)) == "acknowledg possess polici nation 1990s c++"
    assert list_stems(["continuellement", "élections"], language="fr") == ["continuel", "élect"]


def test_bind_stems_uses_current_snowball_rules():
    """R's SnowballC has older rules, which give "univers" for both words."""
    assert list_stems(["universally", "universe"]) == ["universal", "univers"]


def test_bind_stems_stems_each_word_in_lowercase_and_keeps_identifiers():
    expected = {
        "POLICIES": "polici",
        "Nation\u2019s": "nation",
        "Voting-Rights  acts": "vote-right  act",
        "voting\u00a0rights": "vote\u00a0right",
        "thanks @James": "thank @james",
        "#elections": "#elections",
        "https://example.org/voting-rights": "https://example.org/voting-rights",
        "-": "-",
        "": "",
        None: None,
    }
    assert list_stems([*expected]) == [*expected.values()]


def test_bind_stems_equals_word_stems_tokenizer():
    speeches = tidytf.inaugural_addresses().tail(3)
    words = speeches.tidytf.unnest_tokens("word", "text", to_lower=False)
    stems = words.tidytf.bind_stems("word")
    expected = speeches.tidytf.unnest_tokens("stem", "text", "word_stems")
    assert get_rows(stems.tidytf.count("stem")) == get_rows(expected.tidytf.count("stem"))


def test_bind_stems_rejects_language_without_stemmer():
    with pytest.raises(ValueError, match="language='ja'"):
        list_stems(["a"], language="ja")


@pytest.mark.parametrize(
    ("window", "expected"),
    [(1, [68, 56, 2, 3, 1]), (3, [180, 130, 4, 6, 2]), (10**30, [562, 308, 10, 12, 2])],
)
def test_count_cooccurrences_matches_quanteda(window, expected):
    pairs = make_words(*TEXTS).tidytf.count_cooccurrences("word", "doc", window=window)
    n = pairs.set_index(["item1", "item2"])["n"]
    assert [n.sum(), len(n), n["a", "man"], n["of", "a"], n["good", "fortune"]] == expected


@pytest.mark.parametrize("seed", range(4))
def test_count_cooccurrences_matches_loop_on_interleaved_documents(seed):
    rng, window = np.random.default_rng(seed), seed + 1
    frame = pd.DataFrame(
        {
            "group": rng.integers(2, size=150),
            "doc": rng.integers(4, size=150),
            "word": rng.choice([*"abcdefg", None], 150),
        }
    )
    counts, margins, totals = Counter(), Counter(), Counter()
    for (group, _), words in frame.groupby(["group", "doc"])["word"]:
        for (i, first), (j, second) in permutations(enumerate(words), 2):
            if abs(i - j) <= window and first != second and pd.notna([first, second]).all():
                counts[group, first, second] += 1
                margins[group, first] += 1
                totals[group] += 1
    with use_small_blocks(threads=2):
        pairs = frame.tidytf.count_cooccurrences("word", "doc", window=window, by="group")
    assert get_rows(pairs.drop(columns="pmi")) == sorted((*key, n) for key, n in counts.items())
    assert pairs["pmi"].tolist() == pytest.approx(
        [
            math.log(n * totals[group] / (margins[group, first] * margins[group, second]))
            for (group, first, second), n in sorted(counts.items())
        ]
    )


@pytest.mark.parametrize(
    ("keys", "name"), [(["doc"], "n"), (["doc"], "frequency"), (["book", "doc"], "n")]
)
def test_count_cooccurrences_rejects_counted_table(keys, name):
    counts = make_words(*TEXTS).assign(book=1).tidytf.count(*keys, "word", name=name)
    with pytest.raises(ValueError, match=f"{name!r} looks like counts"):
        counts.tidytf.count_cooccurrences("word", keys[0])


def test_count_cooccurrences_accepts_result_of_add_count():
    words = make_words(*TEXTS)
    pd.testing.assert_frame_equal(
        words.tidytf.add_count("word").tidytf.count_cooccurrences("word", "doc"),
        words.tidytf.count_cooccurrences("word", "doc"),
    )


def test_count_cooccurrences_returns_no_rows_without_different_neighbors():
    assert make_words("a a a", "b").tidytf.count_cooccurrences("word", "doc").empty


@pytest.mark.parametrize(("window", "unit"), [(10**9, "tokens"), (200, "terms")])
def test_count_cooccurrences_raises_too_large_error(window, unit, monkeypatch):
    monkeypatch.setattr(memory, "get_max_result_bytes", lambda: 10**8)
    words = pd.DataFrame({"doc": 1, "word": range(20_000)})
    with pytest.raises(tidytf.TooLargeError, match=f"pairs of {unit}.*window"):
        words.tidytf.count_cooccurrences("word", "doc", window=window)
