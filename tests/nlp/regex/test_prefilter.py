"""The regex prefilter and the lowercasing fast path do not change results."""

from unittest.mock import patch

import pandas as pd
import pytest
import regex
from helpers import get_rows
from hypothesis import given, settings
from hypothesis import strategies as st

import tidytf
from tidytf._arrow import buffers
from tidytf._nlp.language.normalization import SIMPLE_CASE_LETTERS, Normalizer
from tidytf._nlp.regex.dialect import compile_pattern, should_ignore_case
from tidytf._nlp.regex.match_spans import find_occurrences
from tidytf._nlp.regex.prefilter import build_prefilter

LETTERS = [*"aAsSsfiIk1_ \n\r.'^@=\0ßẞﬁİıΣσςαéÉяK’中😀\u0301\u0338\xa0", "ss"]
ATOMS = r"a s ss f i k ß ς σ é я 中 @ ' . \. \w \W \d \s \S \pL \p{Lu} [a-z] [^A] [^\s.] [\w.] []a]"
ATOMS += r" [[:punct:]] [\w--\d] \n \x20 \u0131 \b \B ^ $ (?=a) (?<!s) \X"
CAPITAL = regex.compile(r"Lu|\^A|(?<!\\)B")
REPEATS = ["", "", "", "+", "*", "?", "{2}", "{1,2}", "+?", "*+", "{,2}", "{01,02}"]


def build_sequence_strategy(parts):
    repeated = st.tuples(parts, st.sampled_from(REPEATS)).map("".join)
    return st.lists(repeated, min_size=1, max_size=3).map("".join)


atoms = st.sampled_from(ATOMS.split())
groups = st.lists(build_sequence_strategy(atoms), min_size=1, max_size=2).map(
    lambda s: f"({'|'.join(s)})"
)
patterns = st.lists(build_sequence_strategy(atoms | atoms | groups), min_size=1, max_size=2).map(
    "|".join
)
texts = st.lists(st.lists(st.sampled_from(LETTERS), max_size=8).map("".join), max_size=12)
normalizer_options = st.sampled_from(
    [{}, {"to_lower": False}, {"strip_accents": True}, {"language": "tr"}]
)


@settings(max_examples=150)
@given(patterns, texts, normalizer_options)
def test_tokenize_matches_equals_finditer_on_full_text(pattern, texts, options):
    fold, compiled = Normalizer(normalize=False, **options).fold_text, compile_pattern(pattern)
    search_options = {**options, "to_lower": False} if CAPITAL.search(pattern) else options
    expected = [
        (row, fold(match[0]))
        for row, text in enumerate(texts)
        for match in compiled.finditer(
            Normalizer(normalize=False, **search_options).fold_text(text)
        )
        if match[0]
    ]
    frame = pd.DataFrame({"row": range(len(texts)), "text": pd.array(texts, "string")})
    actual = tidytf.unnest_tokens(frame, "t", "text", "matches", pattern=pattern, **options)
    assert list(zip(actual["row"], actual["t"], strict=True)) == expected


@settings(max_examples=150)
@given(patterns, texts)
def test_prefilter_has_no_false_negatives_with_ignorecase(pattern, texts):
    compiled = compile_pattern(pattern, regex.IGNORECASE)
    if prefilter := build_prefilter(compiled):
        is_candidate = prefilter.mark_candidates(buffers.from_python(texts))
        assert not any(
            compiled.search(t) for t, k in zip(texts, is_candidate, strict=True) if not k
        )


patterns_with_literal = st.tuples(
    build_sequence_strategy(atoms | groups) | st.just(""),
    st.sampled_from(["@", "e", r"\.", "B", " "]),
    build_sequence_strategy(atoms) | st.just(""),
).map("".join)
texts_with_literals = st.lists(
    st.lists(st.sampled_from([*LETTERS, *"@@eE.bB", "x" * 61]), max_size=8).map("".join), max_size=8
)


@settings(max_examples=200)
@given(patterns_with_literal, texts_with_literals, st.booleans())
def test_find_occurrences_and_tokenize_matches_equal_finditer(pattern, texts, ignore_case):
    compiled = compile_pattern(pattern, regex.IGNORECASE * ignore_case)
    frame = pd.DataFrame({"text": pd.array(texts, "string")})
    actual = find_occurrences(compiled, buffers.from_python(texts))
    tokens = frame.tidytf.unnest_tokens("t", "text", "matches", pattern=pattern)["t"]
    assert list(zip(*actual, strict=True)) == [
        (row, len(text[: match.start()].encode()), len(text[: match.end()].encode()))
        for row, text in enumerate(texts)
        for match in compiled.finditer(text)
    ]
    searched_texts = texts if CAPITAL.search(pattern) else map(str.lower, texts)
    assert tokens.tolist() == [
        m[0].lower() for t in searched_texts for m in compile_pattern(pattern).finditer(t)
    ]


def test_find_occurrences_handles_special_case_folding():
    case_variants = [
        "ß",
        "ẞ",
        "ss",
        "sS",
        "ſs",
        "ﬁ",
        "fi",
        "FI",
        "fı",
        "fİ",
        "i̇",
        "İ",
        "ı",
        "I",
        "k",
        "K",
        "ǰ",
    ]
    texts = [f"{edge}{letters}{edge}" for letters in case_variants for edge in ("", " ", "e", "E,")]
    for pattern in (f"{edge}{letters}{edge}" for letters in case_variants for edge in ("", "e")):
        compiled = compile_pattern(pattern, regex.IGNORECASE)
        actual = find_occurrences(compiled, buffers.from_python(texts)).rows.tolist()
        assert actual == [i for i, t in enumerate(texts) for _ in compiled.finditer(t)], pattern


def test_kwic_window_does_not_count_standalone_tatweel():
    frame = pd.DataFrame({"text": ["a b \u0640 c"]})
    for is_regex in (False, True):
        assert frame.tidytf.kwic("text", "c", window=1, regex=is_regex)["before"][0] == "b \u0640"


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("straße", "STRASSE"),
        ("final", "ﬁnal"),
        ("a{1001}", "a" * 1001),
        ("fuß", "ein FUSS"),
        ("große?", "gross"),
        ("ﬁ", "a fine day"),
        ("fi", "fı"),
    ],
)
def test_kwic_finds_matches_unsupported_by_re2(pattern, text):
    frame = pd.DataFrame({"row": [0, 1], "text": ["no", text]})
    assert frame.tidytf.kwic("text", pattern, regex=True)["row"].tolist() == [1]


def test_build_prefilter_supports_only_common_syntax():
    prefilter = build_prefilter(compile_pattern(r"(?u)\b\w+@[\w.]+"))
    texts = buffers.from_python(["a @ b " * 10, "to я@b.c"])
    assert prefilter.mark_candidates(texts).tolist() == [False, True]
    lines, _ = buffers.to_lines(texts)
    spans = prefilter.choose_pretokenizer(texts)(lines)
    assert buffers.from_spans(lines, *spans).to_pylist() == ["я@b.c"]
    assert {*b" \n,"} <= {*prefilter.separators}
    assert not any(
        build_prefilter(compile_pattern(p)) for p in [r"(a)\1", "(?x)a b", "(?:ab){e<=1}"]
    )


@settings(max_examples=60)
@given(patterns, texts)
def test_kwic_result_is_equal_with_and_without_prefilter(pattern, texts):
    frame = pd.DataFrame({"row": range(len(texts)), "text": pd.array(texts, "string")})
    prefiltered, unfiltered = (
        frame.tidytf.kwic("text", p, regex=True) for p in (pattern, f"(?=){pattern}")
    )
    pd.testing.assert_frame_equal(prefiltered, unfiltered)


@pytest.mark.parametrize("language", ["en", "el", "ru"])
def test_simple_case_fast_path_matches_fold_text(language):
    letters = [c for c in map(chr, range(0x800)) if regex.match(f"[{SIMPLE_CASE_LETTERS}]", c)]
    texts = [f"é{c} {c}é{c}" for c in letters] + ["ΟΔΟΣ Σοφία Α^Σ Σ"]
    actual = pd.DataFrame({"text": texts}).tidytf.unnest_tokens("w", "text", language=language)
    assert actual["w"].tolist() == Normalizer().fold_text(" ".join(texts)).replace("^", " ").split()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"\bgun control\w*", "gun control"),
        (r"colou?r", "colo"),
        (r"a\.b(cdef)?", "a.b"),
        (r"ab(c|d)E-mail", "e-mail"),
        (r"tax|budget", ""),
        (r"na.ve", "na"),
        (r"café", "caf"),
    ],
)
def test_build_prefilter_finds_required_literal(pattern, expected):
    assert build_prefilter(compile_pattern(pattern)).literal == expected


@settings(max_examples=150)
@given(
    build_sequence_strategy(atoms | groups) | st.just(""),
    st.sampled_from(["ssk", "fis", "s s", r"k\.i"]),
    st.sampled_from(REPEATS),
    st.lists(
        st.lists(
            st.sampled_from([*LETTERS, "SSK", "ßk", "ſs\u212a", "ﬁs", "fıs", "S s", "K.İ"])
        ).map("".join),
        max_size=6,
    ),
)
def test_find_occurrences_with_required_literal_equals_finditer(prefix, literal, repeat, texts):
    compiled = compile_pattern(prefix + literal + repeat, regex.IGNORECASE)
    actual = find_occurrences(compiled, buffers.from_python(texts)).rows.tolist()
    assert actual == [i for i, t in enumerate(texts) for _ in compiled.finditer(t)]


@settings(max_examples=200)
@given(patterns, texts)
def test_sparse_and_dense_candidate_spans_give_equal_results(pattern, texts):
    frame = pd.DataFrame({"row": range(len(texts)), "text": pd.array(texts, "string")})
    results = []
    for bytes_per_candidate in 0, 10**9:
        with patch("tidytf._nlp.regex.prefilter._MIN_BYTES_PER_CANDIDATE", bytes_per_candidate):
            tokens = frame.tidytf.unnest_tokens("t", "text", "matches", pattern=pattern)
            results.append(
                (get_rows(tokens), get_rows(frame.tidytf.kwic("text", pattern, regex=True)))
            )
    assert results[0] == results[1]


def test_tokenize_matches_finds_letter_whose_lowercase_is_outside_the_tested_alphabet():
    frame = pd.DataFrame({"text": ["no", "\u023a"]})
    tokens = frame.tidytf.unnest_tokens("t", "text", "matches", pattern="\u2c65")
    assert tokens["t"].tolist() == ["\u2c65"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"\w+@[\w.]+", False),
        (r"[0-9]{3}", False),
        (r"tax\w*", True),
        (r"Tax", False),
        (r"é", True),
        (r"[@-_]", True),
        (r"(\w)\1", True),
    ],
)
def test_should_ignore_case_is_true_only_if_lowercase_letters_may_be_referenced(pattern, expected):
    assert should_ignore_case(pattern) == expected
