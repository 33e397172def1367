from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks
from hypothesis import given, settings
from hypothesis import strategies as st

from tidytf._kernels.text_reuse import boilerplate, shingles

TEXTS = st.lists(
    st.tuples(st.integers(0, 3), st.lists(st.sampled_from(["a", "A", "b", "c"]), max_size=9)),
    max_size=7,
)


def iter_reused_shingles(texts, size, include_short_texts):
    """Yield, per text, a dict from each reused shingle's position to its first row."""
    first_rows = {}
    for row, (document, words) in enumerate(texts):
        count = max(len(words) - size + 1, int(include_short_texts and bool(words)))
        sources = {
            i: first_rows.setdefault(" ".join(words[i : i + size]).lower(), row)
            for i in range(count)
        }
        yield {
            position: source for position, source in sources.items() if texts[source][0] != document
        }


def make_document_frame(texts):
    return pd.DataFrame({"doc": [d for d, _ in texts], "text": [", ".join(w) for _, w in texts]})


@settings(max_examples=200)
@given(TEXTS, st.integers(1, 5))
def test_shared_passages_covers_reused_words_exactly_once(texts, size):
    frame = make_document_frame(texts).assign(row=range(len(texts)))
    with use_small_blocks(threads=2):
        result = frame.tidytf.shared_passages("text", "doc", min_words=size)
    for row, sources in enumerate(iter_reused_shingles(texts, size, False)):
        positions = []
        for *_, source, start, count, passage in get_rows(result[result["row"] == row]):
            positions += range(start, start + count)
            assert passage == ", ".join(texts[row][1][start : start + count])
            overlapping = [
                first
                for position, first in sources.items()
                if start - size < position < start + count
            ]
            assert source in [texts[first][0] for first in overlapping]
        assert positions == sorted(
            {position + step for position in sources for step in range(size)}
        )


@settings(max_examples=200)
@given(TEXTS, st.integers(1, 5), st.sampled_from([0, 0.5, 1]))
def test_bind_copies_copied_matches_definition(texts, size, min_share):
    expected, first_rows = [], {}
    for row, positions in enumerate(iter_reused_shingles(texts, size, True)):
        document, words = texts[row][0], tuple(word.lower() for word in texts[row][1])
        covered = {start + step for start in positions for step in range(min(size, len(words)))}
        is_duplicate = words and texts[first_rows.setdefault(words, row)][0] != document
        expected.append(1 if is_duplicate else len(covered) / max(len(words), 1))
    no_boilerplate = partial(boilerplate.compute_boilerplate_support, min_texts=99)
    with (
        use_small_blocks(threads=2),
        patch.object(boilerplate, "compute_boilerplate_support", no_boilerplate),
    ):
        result = make_document_frame(texts).tidytf.bind_copies(
            "text", "doc", min_words=size, min_share=min_share
        )
    assert result["copied"].tolist() == expected


def compute_overlap(left, right, size):
    """Return the smaller of the two texts' proportions of words in common n-grams."""

    def compute_coverage(words, other):
        ngrams = {tuple(other[i : i + size]) for i in range(len(other) - size + 1)}
        starts = [i for i in range(len(words)) if tuple(words[i : i + size]) in ngrams]
        return len({i + step for i in starts for step in range(size)}) / max(len(words), 1)

    return 1 if left == right else min(compute_coverage(left, right), compute_coverage(right, left))


def get_campaigns(frame, **options):
    result = frame.tidytf.bind_copies("text", "id", **options)
    groups = result.groupby("original")["id"].agg(list)
    assert [members[0] for members in groups] == groups.index.tolist()
    return sorted(map(sorted, groups))


PASSAGES = ["a b c d e f g h i", "j k l m n o", "p q r", "s t", "u", "v", "\nw x\n"]


@settings(max_examples=100, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from(PASSAGES), max_size=5).map(" ".join), max_size=12),
    st.integers(1, 5),
    st.sampled_from([0, 0.5, 0.8, 1]),
    st.data(),
)
def test_bind_copies_campaigns_are_permutation_invariant(texts, size, min_share, data):
    frame, options = make_frame(*texts), {"min_words": size, "min_share": min_share}
    shuffled = frame.iloc[data.draw(st.permutations(range(len(texts))))]
    assert get_campaigns(shuffled, **options) == get_campaigns(frame, **options)


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.text("abc", min_size=1, max_size=9), min_size=2, max_size=2), st.integers(1, 4))
def test_bind_copies_links_two_texts_by_mutual_overlap(texts, size):
    is_linked = compute_overlap(*texts, size) >= 0.8
    assert get_originals(*map(" ".join, texts), min_words=size) == [0, 0 if is_linked else 1]


def make_text(name, count):
    return " ".join(f"{name}{i}" for i in range(count))


def make_frame(*texts):
    return pd.DataFrame({"id": range(len(texts)), "text": texts})


def get_originals(*texts, **options):
    return make_frame(*texts).tidytf.bind_copies("text", "id", **options)["original"].tolist()


def get_passages(*texts):
    return get_rows(make_frame(*texts).tidytf.shared_passages("text", "id").iloc[:, :4])


A, B, FORM = make_text("a", 60), make_text("b", 40), make_text("form", 40)


def test_shared_passages_splits_at_source_change():
    assert get_passages(A, B, f"{A} {B}") == [(2, 0, 0, 60), (2, 1, 60, 40)]
    assert get_passages(f"{A} the", f"the {B}", f"{A} the {B}") == [(2, 0, 0, 61), (2, 1, 61, 40)]


def test_shared_passages_does_not_split_at_common_phrase():
    common_phrase = make_text("s", 10)
    assert get_passages(common_phrase, *[f"{A} {common_phrase} {B}"] * 2) == [
        (1, 0, 60, 10),
        (2, 1, 0, 110),
    ]


def test_bind_copies_treats_quoting_letter_as_original():
    assert get_originals(A, f"{A} {B}", f"{A} {B}", f"{A} {B} Ann Roe") == [0, 1, 1, 1]


def test_bind_copies_does_not_link_text_to_sources_of_common_phrases():
    phrases = [make_text(c, 10) for c in "xyz"]
    sources = [
        f"{make_text(prefix, 30)} {phrase}" for prefix, phrase in zip("abc", phrases, strict=True)
    ]
    assert get_originals(*sources, *[" ".join(phrases)] * 2) == [0, 1, 2, 3, 3]


def test_bind_copies_does_not_merge_campaigns_through_digest():
    letters = [f"{body} Name{i}" for body in (A, B) for i in range(3)]
    assert get_originals(f"{A} {B}", *letters) == [0, 1, 1, 1, 4, 4, 4]


def test_bind_copies_finds_campaign_composed_of_shorter_texts():
    letters = [f"{A} {B} Name{i}" for i in range(4)]
    assert get_originals(A, B, *letters) == [0, 1, 2, 2, 2, 2]


def test_bind_copies_splits_chain_of_gradual_edits():
    words = make_text("w", 400).split()
    texts = [words[start : start + 40] for start in range(0, 360, 4)]
    frame = make_frame(*map(" ".join, texts))
    campaigns = get_campaigns(frame)
    assert campaigns == get_campaigns(frame[::-1])
    assert 5 <= len(campaigns) <= 20
    for members in campaigns:
        assert any(
            all(compute_overlap(texts[center], texts[i], 5) >= 0.5 for i in members)
            for center in members
        )


def test_copy_verbs_ignore_urls_with_strip_url():
    texts = [f"Keep the night bus https://example.org/{path} running" for path in ("a/b", "c/d")]
    assert get_originals(*texts) == [0, 1]
    assert get_originals(*texts, strip_url=True) == [0, 0]
    result = make_frame(*texts).tidytf.shared_passages("text", "id", min_words=5, strip_url=True)
    assert get_rows(result[["words", "passage"]]) == [(5, texts[1])]


def test_bind_copies_default_threshold_is_80_percent():
    assert get_originals(B, f"{B} {make_text('c', 10)}", f"{B} {make_text('d', 11)}") == [0, 0, 2]


def test_bind_copies_normalizes_words_by_language():
    assert get_originals("l'école ferme", "école ferme", language="fr") == [0, 0]
    assert get_originals("l'école ferme", "école ferme") == [0, 1]


@pytest.mark.parametrize(
    "footer", [make_text("foot", 25), make_text("foot", 90), "Sent by way of the portal"]
)
@pytest.mark.parametrize("campaign", [0, 3, 200])
def test_bind_copies_does_not_link_texts_by_footer(footer, campaign):
    bodies = [make_text(c, 60) for c in "abcdefgh"] + ["Close it.", "Keep!", "No."]
    letters = [f"{FORM}\nName{i}" for i in range(campaign)]
    result = get_originals(*(f"{text}\n{footer}" for text in bodies + letters))
    assert result == [*range(11), *[11] * campaign]


def test_bind_copies_excludes_common_closing_words_from_footer():
    bodies = [f"{make_text(c, 30)} {'thank you' * (c < 'd')}" for c in "abcdefgh"]
    letters = make_frame(*(f"{text}\n{B}" for text in [*bodies, "a0 a1 a2 a3 a4 a5 thank you"]))
    assert letters.tidytf.bind_copies("text", "id")["copied"].tolist() == [0] * 8 + [6 / 8]


@pytest.mark.parametrize("layout", ["{form} {addition}", "{addition} {form}"])
def test_bind_copies_lower_min_share_links_extended_letters(layout):
    letters = [layout.format(form=FORM, addition=make_text(c, 15)) for c in "abcde"]
    assert get_originals(*letters, min_share=0.7) == [0] * 5


def test_bind_copies_counts_letter_with_long_signature_as_copied():
    letters = make_frame(*(f"{FORM} {make_text(c, 20)}" for c in "abcde"))
    assert letters.tidytf.bind_copies("text", "id")["copied"].tolist() == [0] + [40 / 60] * 4


def test_bind_copies_does_not_treat_extended_form_letter_as_footer():
    extended_letters = [f"{FORM} {make_text(c, 30)}" for c in "abcd"]
    assert get_originals(*[f"{FORM} Name{i}" for i in range(9)], *extended_letters) == [0] * 9 + [
        9,
        10,
        11,
        12,
    ]


@pytest.mark.parametrize("mask", [0b11, 0xFF_FFFF], ids=["all bits", "high bits"])
def test_find_repeated_shingles_recovers_from_hash_collisions(monkeypatch, mask):
    words, offsets = np.random.default_rng(0).integers(0, 3, 200), np.array([0, 90, 200])
    expected = shingles.find_repeated_shingles(words, offsets, 4)
    hash_shingles = shingles._hash_shingles
    monkeypatch.setattr(
        shingles,
        "_hash_shingles",
        lambda w, n, seed: hash_shingles(w, n, seed) & np.uint64(2**64 - 1 if seed else mask),
    )
    np.testing.assert_array_equal(shingles.find_repeated_shingles(words, offsets, 4), expected)


def test_bind_copies_accepts_multiple_key_columns():
    frame = pd.DataFrame({"year": [1, 2], "bill": "a", "text": "the same"})
    assert (
        get_rows(
            frame.tidytf.bind_copies("text", ["year", "bill"])[["original_year", "original_bill"]]
        )
        == [(1, "a")] * 2
    )


def test_bind_copies_treats_short_line_in_three_texts_as_footer():
    bodies = [" ".join(f"w{text}x{i}" for i in range(5)) for text in range(3)]
    posts = pd.DataFrame({"id": range(3), "text": [f"{o}\nSent from the portal" for o in bodies]})
    assert posts.tidytf.bind_copies("text", "id", min_words=4)["copied"].tolist() == [0, 0, 0]
