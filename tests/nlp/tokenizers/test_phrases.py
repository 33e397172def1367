import pytest
from helpers import import_or_skip, tokenize_text, tokenize_texts, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st


@given(
    st.lists(
        st.lists(st.lists(st.sampled_from(["a", "of", "b-c"]), max_size=6), max_size=3), max_size=3
    )
)
def test_tokenize_phrases_matches_reference_implementation(texts):
    expected = [
        [
            " ".join(run[i : i + size])
            for run in runs
            for i in range(len(run))
            for size in (1, 2, 3)
            if i + size <= len(run) and "of" not in (run[i], run[i + size - 1])
        ]
        for runs in texts
    ]
    raw_texts = [", ".join(" \n".join(run).title() for run in runs) for runs in texts]
    with use_small_blocks():
        assert tokenize_texts(raw_texts, "phrases", n=3, n_min=1, stopwords=["OF"]) == expected


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("The cost of living\n\nrose. Law and order", "en", ["cost of living", "law and order"]),
        ("long\u2011term plans - maybe", "en", ["long-term plans"]),
        ("L’impôt d’habitation d'un", "fr", ["impôt d'habitation"]),
        ("los Estados Unidos", "es", ["estados unidos"]),
    ],
)
def test_tokenize_phrases_returns_only_contiguous_words(text, language, expected):
    assert tokenize_text(text, "phrases", language=language) == expected


def test_tokenize_chunks_preserves_raw_text():
    raw_texts = [" “One, two.” “Three\nfour,five!", "?", None, "Six"]
    assert tokenize_texts(raw_texts, "chunks", size=2) == [
        ["“One, two.”", "“Three\nfour,", "five!"],
        [],
        [],
        ["Six"],
    ]


def test_tokenize_lemmas_returns_lemmas_for_supported_languages():
    import_or_skip("simplemma")
    assert tokenize_text("The Mice were running", "lemmas", stopwords=["the"]) == [
        "mouse",
        "be",
        "run",
    ]
    assert tokenize_text("won't children's it's", "lemmas") == ["won't", "child's", "it's"]
    assert tokenize_text("US 1990s", "lemmas") == ["us", "1990s"]
    assert tokenize_text("Arbeit KRIEG", "lemmas", language="de") == ["arbeit", "krieg"]
    assert tokenize_text("Only Mice", "lemmas", stopwords=True) == ["mouse"]
    assert tokenize_text("Häuser", "lemmas", language="de") == ["haus"]
    with pytest.raises(ValueError, match="no lemmas for language='zh'"):
        tokenize_text("a", "lemmas", language="zh")
