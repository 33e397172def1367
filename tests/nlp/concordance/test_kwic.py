import pandas as pd
import pytest
from helpers import get_rows, tokenize_text, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st


def run_kwic(texts, pattern, **options):
    return get_rows(pd.DataFrame({"text": texts}).tidytf.kwic("text", pattern, **options))


def test_kwic_matches_normalized_text_and_returns_raw_text():
    text = "“Oh, DON\u2019T cafe\u0301s close,” he said. Don't cafés?"
    assert run_kwic([text], "don't cafés", window=2) == [
        ("“Oh,", "DON\u2019T cafe\u0301s", "close,” he"),
        ("he said.", "Don't cafés", "?"),
    ]


def test_kwic_phrase_and_window_do_not_cross_texts():
    assert run_kwic(["a red", "bus b", None, "red bus"], "red bus") == [("", "red bus", "")]


def test_kwic_matches_at_word_boundaries_with_options():
    assert run_kwic(["syntax taxes Tax tax"], "Tax", window=0, to_lower=False) == [("", "Tax", "")]
    assert run_kwic(["à l'école\u202f!"], "école", language="fr") == [("à", "l'école", "!")]
    assert run_kwic(["我们喜欢北京的春天"], "北京", window=1) == [("喜欢", "北京", "的")]


def test_kwic_expands_regex_match_to_word_boundaries():
    result = run_kwic(["é Voters vote for $5 now"], r"vot|\$\d", regex=True, window=1)
    assert result == [("é", "Voters", "vote"), ("Voters", "vote", "for"), ("for", "$5", "now")]


def test_kwic_rejects_pattern_without_words():
    with pytest.raises(ValueError, match="regex=True"):
        run_kwic(["a ?"], "?")


@given(st.lists(st.text("aAé .,\n'", max_size=30), min_size=1, max_size=5), st.integers(1, 3))
def test_kwic_returns_one_row_per_match_with_context(texts, window):
    expected = [
        (words[max(i - window, 0) : i], words[i + 1 : i + 1 + window])
        for words in map(tokenize_text, texts)
        for i, word in enumerate(words)
        if word == "a"
    ]
    with use_small_blocks():
        result = run_kwic(texts, "a", window=window)
    assert [
        (tokenize_text(before), tokenize_text(after)) for before, _, after in result
    ] == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"HR \d+|\$\d+M", ["HR 12", "$5M"]),
        (r"\b[A-Z]{2,}\b", ["HR"]),
        (r"\b\p{Lu}{2}", ["HR"]),
        (r"[[:upper:]]{2}", ["HR"]),
        (r"\bhr\W", ["HR ", "hr "]),
        (r"(?P<Bill>hr)\b|\x41\N{DIGIT ONE}|\pZ{9}", ["HR", "hr"]),
        (r"[A-Za-z]r\b(?<!er)", ["HR", "hr"]),
        (r"(?i)HR", ["HR", "hr"]),
        (r"\d{02}", ["12"]),
    ],
)
def test_regex_with_uppercase_letter_is_case_sensitive(pattern, expected):
    text = "See HR 12 and $5M per hr now"
    assert tokenize_text(text, "matches", pattern=pattern) == [match.lower() for match in expected]
    assert [k for _, k, _ in run_kwic([text], pattern, regex=True)] == [e.strip() for e in expected]


def test_kwic_returns_both_matches_starting_in_same_word():
    assert [k for _, k, _ in run_kwic(["abc d"], "a|b|c d", regex=True)] == ["abc", "abc d"]
