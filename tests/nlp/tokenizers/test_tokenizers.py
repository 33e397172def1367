import pandas as pd
import pytest
import regex
from alphabets import EDGE_CASE_CHARACTERS
from helpers import get_rows, import_or_skip, tokenize_text, tokenize_texts, use_small_blocks
from hypothesis import given, settings
from hypothesis import strategies as st

import tidytf
from tidytf._nlp.tokenizers.registry import TOKENIZERS

OPTIONS = {"matches": {"pattern": r"\w+"}, "ngrams": {"n": 2, "n_min": 1}}


@pytest.mark.parametrize("token", TOKENIZERS)
@settings(max_examples=25)
@given(st.lists(st.none() | st.text(EDGE_CASE_CHARACTERS, max_size=30), max_size=8), st.booleans())
def test_count_tokens_equals_unnest_then_count_for_any_block_size(token, texts, keep_empty):
    if token == "lemmas":
        import_or_skip("simplemma")
    frame = pd.DataFrame({"text": texts, "doc": [i % 3 for i in range(len(texts))]})
    options = {"keep_empty": keep_empty, **OPTIONS.get(token, {})}
    unnested = tidytf.unnest_tokens(frame, "term", "text", token, **options)
    with use_small_blocks(threads=2, batch=40):
        counted = tidytf.count_tokens(frame, "term", "text", token, by="doc", sort=True, **options)
        pd.testing.assert_frame_equal(
            tidytf.unnest_tokens(frame, "term", "text", token, **options), unnested
        )
    pd.testing.assert_frame_equal(counted, unnested.tidytf.count("doc", "term", sort=True))
    assert "" not in unnested["term"].dropna().tolist()


@pytest.mark.parametrize(
    "token", [name for name in TOKENIZERS if hasattr(tidytf, f"unnest_{name}")]
)
def test_unnest_wrapper_equals_unnest_tokens(token):
    frame = pd.DataFrame({"text": ["One two three. Four five!\n\nSix #7"]})
    actual = getattr(frame.tidytf, f"unnest_{token}")("t", "text", to_lower=False)
    assert get_rows(actual) == get_rows(
        frame.tidytf.unnest_tokens("t", "text", token, to_lower=False)
    )


@given(st.lists(st.lists(st.sampled_from(["a", "b", "cc"]), max_size=7), max_size=4), st.data())
def test_tokenize_ngrams_matches_reference_implementation(documents, data):
    n = data.draw(st.integers(1, 5))
    n_min = data.draw(st.integers(1, n))
    expected = [
        [
            "+".join(words[i : i + size])
            for i in range(len(words))
            for size in range(n_min, n + 1)
            if i + size <= len(words)
        ]
        for words in documents
    ]
    texts = [" ".join(document) for document in documents]
    assert tokenize_texts(texts, "ngrams", n=n, n_min=n_min, ngram_delim="+") == expected


def test_unnest_ngrams_returns_expected_austen_bigram_counts():
    bigrams = tidytf.austen_books().tidytf.unnest_ngrams("bigram", "text", n=2)
    filtered = bigrams.tidytf.remove_stopwords("bigram", tidytf.stop_words())
    assert (len(bigrams), len(filtered)) == (662_783, 38_913)


def test_count_tokens_pads_short_ngrams_with_null_columns():
    frame, names = pd.DataFrame({"text": ["a b a b"]}), ["w1", "w2"]
    counted = frame.tidytf.count_tokens(names, "text", "ngrams", n=2, n_min=1)
    assert get_rows(counted) == [("a", "b", 2), ("a", None, 2), ("b", "a", 1), ("b", None, 2)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Sen. Ward and Gov. Hale met on Jan. 5 in St. Paul.", "It rained."],
        ["John F. Kennedy read J.R.R. Tolkien.", "So did I.", "Then I. M. Pei came."],
        ["Fruit, e.g. Apples, is fine.", "(Dr. Roy agreed.)", "'Mr. Lee' did not."],
        ["They live at No. 10 Downing Street.", "She said no.", "Then she left."],
        ["It opens at 3 p.m. Tuesday.", "It shuts at 9 p.m.", "Nobody minds."],
        ["MR. LEE SAID SO.", "He likes the film 'Dr. No'.", "She saw NASA.", "Fine."],
    ],
)
def test_tokenize_sentences_does_not_split_after_abbreviations(sentences):
    assert tokenize_text(" ".join(sentences), "sentences", to_lower=False) == sentences


def test_abbreviations_option_overrides_language_default():
    text = "Ask Mr. Lee. Ask Cllr. Roy."
    assert tokenize_text(text, "sentences", abbreviations=["Cllr"]) == [
        "ask mr.",
        "lee.",
        "ask cllr. roy.",
    ]
    assert len(tokenize_text("Das ist z.B. Hr. Maier. Gut.", "sentences", language="de")) == 2


def test_tokenize_sentences_does_not_join_texts_after_abbreviation():
    assert tokenize_texts(["Ask Dr.", "Roy left."], "sentences") == [["ask dr."], ["roy left."]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(see https://x.org/A_(b)).", ["see", "https://x.org/A_(b)"]),
        ("me@example.org #1 C# &#39;", ["me", "example.org", "1", "c"]),
        ("#Été2024!@Bo_1: WWW.X.org/Q", ["#été2024", "@bo_1", "WWW.X.org/Q"]),
        ("go🇺🇸🇫🇷 👩‍👩‍👧 1️⃣ ❤️ ©", ["go", "🇺🇸", "🇫🇷", "👩‍👩‍👧", "1️⃣", "❤️"]),
        ("@ann.bsky.social @bo@mas.to. @cy.Hi", ["@ann.bsky.social", "@bo@mas.to", "@cy", "hi"]),
    ],
)
def test_tokenize_tweets_preserves_links_hashtags_mentions_and_emoji(text, expected):
    assert tokenize_text(text, "tweets") == expected


def test_tokenize_tweets_handles_very_long_mention():
    assert "".join(tokenize_text("@" + "a." * 500_000, "tweets")).count("a") == 500_000


def test_tokenize_ptb_preserves_letter_before_doubled_quotes():
    assert tokenize_text("he said'' ok", "ptb") == ["he", "said", "''", "ok"]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("\ufeffOne\ntwo", {"token": "lines"}, ["one", "two"]),
        ("a\uff11b", {"token": "regex", "pattern": "[[:digit:]]"}, ["a", "b"]),
        ("x: a\r\nb", {"token": "regex", "pattern": ":.*"}, ["x", "\r\nb"]),
        ("a.b^c$d", {"token": "regex", "pattern": r"[.^]|\$"}, ["a", "b", "c", "d"]),
        ("ΟΣ,Α", {"token": "sentences", "strip_punct": True}, ["οσα"]),
    ],
)
def test_tokenizers_match_r_on_edge_cases(text, options, expected):
    assert tokenize_text(text, **options) == expected


@pytest.mark.parametrize(
    ("language", "text", "stems"),
    [
        ("en", "evening even university internal", "evening even universiti internal"),
        ("porter", "evening university organization", "even univers organ"),
        ("nl", "lichamelijk", "lichamelijk"),
        ("dutch_porter", "lichamelijk", "licham"),
    ],
)
def test_tokenize_word_stems_uses_snowball_3_or_legacy_algorithm(language, text, stems):
    assert tokenize_text(text, "word_stems", language=language) == stems.split()


def test_callable_tokenizer_receives_text_and_options():
    def split_text(text, sep):
        return iter(text.split(sep))

    assert tokenize_texts(["A|b||c", None], split_text, sep="|") == [["a", "b", "c"], []]


@pytest.mark.parametrize("result", ["abc", None, [1], [b"a"]])
def test_callable_must_return_strings(result):
    with pytest.raises(TypeError, match=r"'text', row 1: .* list of strings"):
        tokenize_texts(["", "abc"], lambda text: result)


def test_unnest_tokens_sets_null_position_for_empty_text():
    frame = pd.DataFrame({"text": ["a b", ""]})
    result = frame.tidytf.unnest_tokens("word", "text", position="pos", keep_empty=True)
    assert list(result.columns) == ["word", "pos"]
    assert get_rows(result) == [("a", 0), ("b", 1), (None, None)]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"token": "regex", "pattern": "("}, ValueError, r"pattern='\(' is not a valid"),
        ({"token": "matches"}, TypeError, "needs the option pattern"),
        ({"token": "ngrams", "n": 2, "n_min": 3}, ValueError, "n_min=3 is above n=2"),
        ({"token": "ngrams", "n": 2.5}, TypeError, "n=2.5 must be a whole number"),
        ({"token": "skip_ngrams", "k": -1}, ValueError, "k=-1 must be 0 or more"),
        ({"language": "englsh"}, ValueError, "Did you mean 'english'"),
        ({"token": "word_stems", "language": "zh"}, ValueError, "language='zh'.*'en'"),
        ({"stopword": []}, TypeError, "no option 'stopword'.*'strip_punct'"),
        ({"token": "lines", "n": 2}, TypeError, "no option 'n'. It takes none"),
        ({"stopwords": "english"}, TypeError, "must be a list of words"),
        ({"strip_punct": "False"}, TypeError, "must be True or False"),
        ({"format": "man"}, ValueError, "'text', 'html', 'xml'"),
        ({"collapse": True}, TypeError, "must name the columns"),
        ({"position": "token"}, ValueError, "two columns named 'token'"),
    ],
)
def test_invalid_option_error_names_parameter(options, error, message):
    with pytest.raises(error, match=message):
        tokenize_text("a b", **options)


def test_tokenize_regex_splits_on_all_unicode_whitespace():
    spaces = regex.findall(r"\p{White_Space}", "".join(map(chr, range(0x3100))))
    assert len(spaces) == 25
    assert tokenize_texts([f"é{space}…" for space in spaces], "regex") == [["é", "…"]] * 25
