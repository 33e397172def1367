"""`remove_repeats`."""

import pandas as pd
import pytest
from helpers import get_rows, tokenize_text, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st

import tidytf

FOOTER = "(This message is confidential, and is meant only for the person to whom it was sent.)"


def make_unique_text(prefix, word_count=30):
    return " ".join(f"{prefix}{i}" for i in range(word_count))


def run_remove_repeats(texts, **options):
    frame = pd.DataFrame({"text": pd.Series(texts, dtype=object)})
    return get_rows(frame.tidytf.remove_repeats("text", removed="gone", **options))


def test_remove_repeats_strips_footer_but_keeps_duplicates():
    letters = [f"{make_unique_text(letter)} ! 👍" for letter in [*"abcdef", "z", "z", "z"]]
    result = run_remove_repeats(
        [*(f"{letter}\n\n{FOOTER}\n" for letter in letters), None, " As  typed "]
    )
    assert result == [*((letter, FOOTER) for letter in letters), (None, None), (" As  typed ", "")]


def test_remove_repeats_prevents_phrases_across_removed_span():
    frame = pd.DataFrame(
        {
            "text": [
                f"{make_unique_text(c)} bus{c} {FOOTER} fare{c} {make_unique_text(c)}"
                for c in "abc"
            ]
        }
    )
    result = frame.tidytf.remove_repeats("text")
    assert result["text"][0] == f"{make_unique_text('a')} busa\n\nfarea {make_unique_text('a')}"
    assert result.tidytf.kwic("text", "busa farea").empty


def test_remove_repeats_applies_min_texts_and_min_words():
    texts = [f"{make_unique_text(c)}. {FOOTER}" for c in "ab"] + [
        make_unique_text(c) for c in "cde"
    ]
    assert run_remove_repeats(texts)[0][1] == ""
    assert run_remove_repeats(texts, min_texts=2)[0][1] == FOOTER
    assert run_remove_repeats(texts, min_texts=2, min_words=17)[0][1] == ""
    with pytest.raises(ValueError, match="min_texts=1"):
        run_remove_repeats(texts, min_texts=1)
    with pytest.raises(ValueError, match="'text'"):
        pd.DataFrame({"text": texts}).tidytf.remove_repeats("text", removed="text")


def test_remove_repeats_strips_rare_signature_but_keeps_stock_phrase():
    phrase = "to preserve, protect and defend the Constitution of the land"
    signed = [f"{make_unique_text(c)} {phrase} {make_unique_text(c * 2)}.\n{FOOTER}" for c in "abc"]
    result = run_remove_repeats(signed + [make_unique_text(f"x{i}x") for i in range(40)])
    assert [removed for _, removed in result[:4]] == [FOOTER] * 3 + [""]


def test_remove_repeats_keeps_quoted_replies():
    quoted_text = make_unique_text("q", 10)
    mail = [
        f"{make_unique_text('a')}\n{quoted_text}",
        *(f"> {quoted_text}\n{make_unique_text(c)}" for c in "bcd"),
    ]
    assert [removed for _, removed in run_remove_repeats(mail)] == [""] * 4


def test_remove_repeats_leaves_novel_unchanged():
    books = tidytf.austen_books().query("book == 'Persuasion'")
    parts = books.groupby(books.index // 100)["text"].agg("\n".join)
    assert [text for text, _ in run_remove_repeats(parts.tolist())] == parts.tolist()


@given(st.lists(st.lists(st.sampled_from(["a", "b é", "\n", ". ", " ", "(", "c d e"])), max_size=8))
def test_remove_repeats_partitions_words_into_retained_and_removed(fragment_lists):
    texts = [
        f"{make_unique_text(f'w{i}w', 3 * (i % 3))} {''.join(fragments)}"
        for i, fragments in enumerate(fragment_lists)
    ]
    with use_small_blocks(30):
        result = run_remove_repeats(texts, min_words=2, min_texts=2)
    for text, (retained, removed) in zip(texts, result, strict=True):
        assert sorted(tokenize_text(f"{retained} {removed}")) == sorted(tokenize_text(text))
