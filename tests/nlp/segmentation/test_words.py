import pandas as pd
import pyarrow as pa
import pytest
from alphabets import ASCII, EDGE_CASE_CHARACTERS
from helpers import tokenize_text, tokenize_texts, use_small_blocks
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import split_icu_characters, split_icu_sentences, split_icu_words

import tidytf
from tidytf._nlp.language.normalization import Normalizer

texts = st.lists(
    st.text(EDGE_CASE_CHARACTERS, max_size=30) | st.text(ASCII) | st.text(), max_size=8
)
flags = st.booleans()


@settings(max_examples=300)
@given(texts, flags, flags, flags, flags, st.sampled_from([4, 16, 1 << 19]))
def test_tokenize_words_matches_icu_on_unsplit_text(
    texts, to_lower, normalize, strip_punct, strip_numeric, block_bytes
):
    fold = Normalizer(to_lower, normalize).fold_text
    options = {"strip_punct": strip_punct, "strip_numeric": strip_numeric}
    with use_small_blocks(block_bytes):
        actual = tokenize_texts(texts, to_lower=to_lower, normalize=normalize, **options)
    assert actual == [split_icu_words(fold(text), **options) for text in texts]


@settings(max_examples=200)
@given(texts, flags, st.sampled_from([4, 1 << 19]))
def test_tokenize_characters_matches_icu(texts, strip, block_bytes):
    with use_small_blocks(block_bytes):
        actual = tokenize_texts(texts, "characters", strip_non_alphanum=strip)
    assert actual == [split_icu_characters(Normalizer().fold_text(text), strip) for text in texts]


@settings(max_examples=200)
@given(texts | st.lists(st.text('aB1 ..!?,")\u3002\u0301é\u0416', max_size=30), max_size=4))
def test_tokenize_sentences_without_abbreviations_matches_icu(texts):
    actual = tokenize_texts(texts, "sentences", to_lower=False, abbreviations=())
    assert actual == [split_icu_sentences(text) for text in texts]


@given(texts, texts, st.integers(0, 3))
def test_tokenize_words_accepts_sliced_and_chunked_arrays(first, second, skipped):
    chunks = pa.chunked_array([pa.array(part, pa.string())[skipped:] for part in (first, second)])
    expected = [split_icu_words(Normalizer().fold_text(text)) for text in chunks.to_pylist()]
    assert tokenize_texts(pd.Series(pd.arrays.ArrowExtensionArray(chunks))) == expected


def test_tokenize_words_ignores_bytes_of_null_entries():
    _, offsets, data = pa.array(["red", "hidden", "bus"]).buffers()
    masked = pa.Array.from_buffers(pa.string(), 3, [pa.py_buffer(b"\x05"), offsets, data])
    assert tokenize_texts(pd.Series(pd.arrays.ArrowExtensionArray(masked))) == [
        ["red"],
        [],
        ["bus"],
    ]


def test_ascii_substitution_matches_icu_for_all_substituted_characters():
    contexts = "a{0}a 1{0}1 {0}{0} {0}.{0} {0},{0} {0}:{0} _{0} {0}_"
    texts = [contexts.format(chr(point)) for point in range(0x2C00)]
    actual = tokenize_texts(texts, to_lower=False, normalize=False)
    assert actual == [split_icu_words(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ΟΔΟΣ ΟΔΟΣ..Α", ["οδος", "οδοσ", "α"]),
        ("İzmir", ["i\u0307zmir"]),
        ("Σ İ\u0338 J\u030c \u01f0", ["σ", "i\u0338\u0307", "\u01f0", "\u01f0"]),
        ("a_\u0301 b", ["b"]),  # as in R
        ("a  \u200d\u2139", ["a", " \u200d\u2139"]),  # R's word has both spaces
        ("re:post 10:30", ["re:post", "10", "30"]),
        ("_ __ a_", ["__", "a_"]),
        ("exactly8 exactly89 a\x00b", ["exactly8", "exactly89", "a", "b"]),
    ],
)
def test_tokenize_words_handles_edge_cases(text, expected):
    assert tokenize_text(text) == expected


def test_language_accepts_codes_and_names():
    assert tokenize_text("Dell'arte un'ora po'", language="italian") == ["arte", "ora", "po"]
    assert tokenize_text("qu'il l'a", language="FR") == ["il", "a"]
    assert tokenize_text("l'a", language="zh") == ["l'a"]


def test_stopwords_option_is_normalized_like_tokens():
    assert tokenize_text("Don't go", stopwords=["don\u2019t"]) == ["go"]
    assert tokenize_text("the bus", stopwords=tidytf.stop_words()) == ["bus"]


def test_austen_word_counts_and_tf_idf_match_r():
    words = tidytf.austen_books().tidytf.unnest_tokens("word", "text")
    scored = words.tidytf.count("book", "word").tidytf.bind_tf_idf("word", "book", "n")
    top = scored.tidytf.slice_max("tf_idf").iloc[0]
    assert (len(words), len(scored), top["word"], top["n"]) == (725_055, 40_379, "elinor", 623)
