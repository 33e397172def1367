"""The pattern syntax, in each verb that accepts patterns."""

import re
from itertools import pairwise

import pandas as pd
import pytest
from helpers import get_rows, tokenize_text, tokenize_texts, use_small_blocks
from hypothesis import given, settings
from hypothesis import strategies as st

import tidytf


def create_frame(*texts):
    return pd.DataFrame({"id": range(len(texts)), "text": texts})


def find_keywords(text, pattern, **options):
    return create_frame(text).tidytf.kwic("text", pattern, **options)["keyword"].tolist()


def find_reference_matches(text, parts):
    """Yield match spans with a naive matcher. `parts` alternates separators and words."""
    spans, index = [], 0
    for word in tokenize_text(text, to_lower=False, normalize=False):
        index = text.index(word, index) + len(word)
        spans.append((index - len(word), index))
    bounds = [0, *(bound for span in spans for bound in span), len(text)]
    segments = [text[a:b].lower().replace("’", "'") for a, b in pairwise(bounds)]

    def matches_word(expected, word, index):
        forms = [word, stripped := word.strip("_")]
        if index == 0:
            forms.append(re.sub(r"^(?:[ld]')+(?=[^\W\d_])", "", stripped))
        if index == len(parts) // 2 - 1:
            forms += [re.sub("_*'s$", "", form) for form in forms[1:]]
        expected = expected.replace("*", ".*").replace("?", r"[^\W\d_]")
        return any(re.fullmatch(expected, form) for form in forms)

    def matches_separator(expected, separator, previous_word):
        space = r"(?: +\n?|\n) *"
        if expected not in (" ", "-"):
            return re.fullmatch(re.escape(expected).replace(r"\ ", space), separator)
        is_abbreviation = re.fullmatch(r"mr|[^\W\d_i]|(\w\.)+\w", previous_word) and not re.search(
            r"[\d_]", previous_word
        )
        return re.fullmatch(
            rf"{r'[.]?' if is_abbreviation else ''}(?:{space}|-(?: *\n *)?)", separator
        )

    for first in range(0, len(segments) - len(parts) + 1, 2):
        window = segments[first : first + len(parts)]
        if (
            window[0].endswith(parts[0])
            and window[-1].startswith(parts[-1])
            and all(map(matches_word, parts[1::2], window[1::2], range(3), strict=False))
            and all(
                map(matches_separator, parts[2:-1:2], window[2:-1:2], window[1::2], strict=False)
            )
        ):
            yield bounds[first + 1] - len(parts[0]), bounds[first + len(parts) - 1] + len(parts[-1])


WORDS = st.sampled_from("ab Ab abé b é Mr 10 ab’s l'ab _ab_ d'b's".split())
SEPARATORS = st.sampled_from(
    [" ", " ", " ", "-", "\n", "\n\n", ". ", ", ", " $", "+ ", "&", " - ", "-\n"]
)
TEXT = st.lists(st.tuples(SEPARATORS, WORDS).map("".join), max_size=10).map("".join)


@st.composite
def generate_pattern_parts(draw):
    parts = [draw(st.sampled_from(["", "", "", "$"]))]
    for _ in range(draw(st.integers(1, 3))):
        parts.append(draw(st.sampled_from("ab ab b é mr 10 a* *b *b* a*é a?é * *".split())))
        parts.append(draw(st.sampled_from([" ", " ", "-", "&", ", "])))
    return [*parts[:-1], draw(st.sampled_from(["", "", "", "+"]))]


@settings(max_examples=300)
@given(
    st.lists(TEXT, max_size=4),
    st.lists(generate_pattern_parts(), min_size=1, max_size=5),
    st.booleans(),
)
def test_matcher_agrees_with_reference_implementation(texts, pattern_parts, use_tiny_blocks):
    parts_by_pattern = {"".join(parts).replace(",", "\\,"): parts for parts in pattern_parts}
    expected, counts = [], []
    for row, text in enumerate(texts):
        spans = sorted(
            (start, index, end, pattern)
            for index, (pattern, parts) in enumerate(parts_by_pattern.items())
            for start, end in find_reference_matches(text, parts)
        )
        expected += [
            (row, text[start:end], pattern.replace("\\", "")) for start, _, end, pattern in spans
        ]
        is_disjoint = [
            all(other[2] <= span[0] for other in spans[:i]) for i, span in enumerate(spans)
        ]
        counts.append((sum(is_disjoint), len(tokenize_text(text))))
    with use_small_blocks(8 if use_tiny_blocks else 10**6, batch=60 if use_tiny_blocks else 10**6):
        concordance = create_frame(*texts).tidytf.kwic("text", list(parts_by_pattern))
        table = create_frame(*texts).tidytf.count_matches(
            "a", "text", {"all": list(parts_by_pattern)}, by="id"
        )
    assert get_rows(concordance[["id", "keyword", "pattern"]]) == expected
    assert get_rows(table[["n", "total"]]) == counts


@pytest.mark.parametrize(
    ("text", "pattern", "expected"),
    [
        ("$100 for 100 cats, not $100,000", "$100", ["$100"]),
        ("One woman, two women, wom4n, womn", "wom?n", ["woman", "women"]),
        ("Why? Why not", "why?", ["Why?"]),
        ("at x.org/watch?v=1", "watch?v=1", ["watch?v=1"]),
        ("He [sic] paid US$", ["[sic]", "US$"], ["[sic]", "US$"]),
        ("what's the fare", "what the", []),
        ("the mayor's plan, the mayor plan's end", "mayor plan", ["mayor plan's"]),
        ("de l'état, l'état de", ["de état", "état de"], ["l'état de"]),
        ("C++ is not C", "c++", ["C++"]),
        ("AT&T’s plan, at t", "at&t", ["AT&T’s"]),
        ("U.S.-led, U.S. led, bus. Led", "* led", ["U.S.-led", "U.S. led"]),
        ("U.S.-led, U.S. led", "U.S. led", ["U.S.-led", "U.S. led"]),
        ("in \u2068New\u2069 \u2068York\u2069", "new york", ["New\u2069 \u2068York\u2069"]),
        ("the dogs\u02bc ＮＨＫ", ["dogs", "nhk"], ["dogs\u02bc", "ＮＨＫ"]),
        ("ΟΔΟΣ οδοσήμανση", "ΟΔΟΣ*", ["ΟΔΟΣ", "οδοσήμανση"]),
        ("我们喜欢北京的春天", ["北京的春天", "喜*"], ["喜欢", "北京的春天"]),
    ],
)
def test_kwic_matches_symbols_wildcards_and_affixes(text, pattern, expected):
    assert find_keywords(text, pattern) == expected


def test_kwic_applies_normalization_options():
    assert find_keywords("État etat", "état", strip_accents=True) == ["État", "etat"]
    assert find_keywords("US us", "US", to_lower=False) == ["US"]
    assert find_keywords("le chef de l’État", "chef de l'état", language="fr") == ["chef de l’État"]


@pytest.mark.parametrize(
    "pattern",
    [
        *r"tax|bus (tax|bus) \bbus bus.* bus.+ [Tt]ax ta[xk] [a-z]+ tax(es)? ^tax tax$".split(),
        *[r"\d{4}", "tax | bus", "\bbus"],
    ],
)
def test_kwic_rejects_regex_syntax_in_pattern(pattern):
    with pytest.raises(ValueError, match="regular expression.*list.*regex=True"):
        find_keywords("tax bus", pattern)


def test_kwic_and_count_matches_agree_on_dictionary():
    topics = {"border": ["immigra*", "border wall", "wall"], "tax": "tax*"}
    frame = create_frame("A border wall for immigrants", "Taxes", None)
    counts = frame.tidytf.count_matches("topic", "text", topics, by="id")
    assert get_rows(counts.loc[:, :"rate"]) == [
        (0, "border", 2, 5, 0.4), (0, "tax", 0, 5, 0), (1, "border", 0, 1, 0), (1, "tax", 1, 1, 1),
        (2, "border", 0, 0, None), (2, "tax", 0, 0, None),
    ]  # fmt: skip
    assert frame.tidytf.kwic("text", topics)["keyword"].tolist() == [
        "border wall",
        "immigrants",
        "Taxes",
    ]


CALLS_BY_ARGUMENT = {
    "pattern": lambda p: find_keywords("a", p),
    "patterns": lambda p: create_frame("a").tidytf.count_matches("b", "text", p),
    "keep": lambda p: tokenize_text("a", keep=p),
    "terms": lambda p: create_frame("a").tidytf.term_trends("text", "id", terms=p),
}


@pytest.mark.parametrize("argument", CALLS_BY_ARGUMENT)
@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "is empty"),
        ({}, "empty dict"),
        ("", "empty pattern"),
        ({"tax": []}, r"\['tax'\] is empty"),
        ({"tax": {"a": "b"}}, r"\['tax'\] must be a pattern"),
        ({1: "a"}, "label 1"),
        (["a", 1], "contains 1"),
        (["a", "?"], r"'\?'"),
        ('"health care"', "needs no quotes"),
        ("tax OR taxes", "in a list"),
        ("US", "also count the word 'us'.*to_lower=False"),
        ("tax.*", r"'tax\.\*'"),
    ],
)
def test_invalid_pattern_error_names_argument(argument, value, message):
    with pytest.raises((ValueError, TypeError), match=f"^{argument}.*{message}"):
        CALLS_BY_ARGUMENT[argument](value)


def test_unnest_tokens_keep_preserves_phrases():
    keep = ["new york", "york city", "city hall", "covid-19", "c++"]
    texts = ["New York City Hall had COVID-19", None, "in C++, New York's", "c++"]
    with use_small_blocks():
        assert tokenize_texts(texts, keep=keep, stopwords=["in"]) == [
            ["new york", "city hall", "had", "covid-19"], [], ["c++", "new york"], ["c++"],
        ]  # fmt: skip
    pairs = create_frame("in New York now").tidytf.unnest_ngrams(
        ["a", "b"], "text", n=2, keep={"N Y": keep}
    )
    assert get_rows(pairs) == [(0, "in", "N Y"), (0, "N Y", "now")]


POSTS = create_frame(
    "change the climate, change", "climate change costs", "Climate-change pays", "climates"
)


@pytest.mark.parametrize("token", ["words", "word_stems"])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"climate change."', {1, 2}),
        ("“climate change” -pays", {1}),
        ('change -"climate change"', {0}),
        ("clim* -change", {3}),
        ('"clim* change" "costs"', {1}),
        ("co?ts", {1}),
        ('"cl?mate change" -costs', {2}),
        ('costs - 5" -2', {1}),
    ],
)
def test_search_applies_phrase_wildcard_and_exclusion_operators(token, query, expected):
    assert set(POSTS.tidytf.search(query, "text", token=token)["id"]) == expected


def test_search_operators_apply_before_top_k_and_can_be_disabled():
    index = tidytf.SearchIndex(POSTS, "text")
    assert index.search(["change", "change -the", "cost*"], k=1)["id"].tolist() == [0, 1, 1]
    assert index.search("cost*")["matched"].tolist() == [["costs"]]
    assert index.search('"change climate"', operators=False).equals(index.search("change climate"))
    with pytest.raises(ValueError, match="only says what to leave out"):
        index.search("-pays")


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ('Who pays the "transit tax"?', 'no row has the phrase "transit tax"'),
        ("pays -change", "also meets -change"),
    ],
)
def test_search_warns_when_operator_excludes_all_rows(query, reason):
    with pytest.warns(UserWarning, match=f"{reason}.*operators=False") as caught:
        assert POSTS.tidytf.search(query, "text").empty
    assert caught[0].filename == __file__
    assert POSTS.tidytf.search('"unknown words"', "text").empty  # and no warning


def test_count_matches_counts_adjacent_matches_separately():
    counts = create_frame("$5$6").tidytf.count_matches("what", "text", {"sum": ["$5", "$6"]})
    assert counts["n"].tolist() == [2]
