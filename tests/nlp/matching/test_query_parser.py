"""Boolean operators and accents in search queries."""

import pickle
from itertools import product

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tidytf

TEXTS = ["The bus fares rose.", "The tram fares fell.", "The bus was late.", "Trams are clean."]
WORDS = ["bus", "tram", "fare", "park"]
SUBSETS = [dict(zip(WORDS, flags, strict=True)) for flags in product([False, True], repeat=4)]


def create_index(texts, **options):
    return tidytf.SearchIndex(pd.DataFrame({"text": texts}).reset_index(), "text", **options)


def search_rows(index, query):
    return sorted(index.search(query, k=100)["index"])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("fares NOT bus", [1]),
        ("fares AND NOT bus", [1]),
        ("fare AND tram", [1]),
        ("clean late NOT tram", [2]),
        ('clean late -"tram"', [2, 3]),
        ("+bus fares", [0, 2]),
        ('"tram fares" OR "was late"', [1, 2]),
        ('("tram fares" OR "was late") bus', [1, 2]),
        ("(tram OR late) NOT bus", [1, 3]),
        ("clean OR bus AND late", [2, 3]),
        ("the clean OR (bus AND late)", [2, 3]),
        ("rose OR fell NOT bus", [1]),
        ("fares -(rose late)", [1]),
        ("+(ros* clean) -fell", [0, 3]),
        ("fares (NOT bus)", [1]),
        ("fares not bus", [0, 1, 2]),
        ("1) What was late (and why? :( OR", [2]),
        ("AND late () NOT", [2]),
    ],
)
def test_search_applies_boolean_operators(query, expected):
    assert search_rows(create_index(TEXTS), query) == expected


EXPRESSIONS = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.builds(
        "({} {} {})".format, inner, st.sampled_from(["AND", "OR", "AND NOT"]), inner
    ),
    max_leaves=6,
)


@pytest.mark.filterwarnings("ignore:.*finds nothing")
@settings(max_examples=50)
@given(EXPRESSIONS)
def test_search_agrees_with_python_booleans(query):
    index = create_index([" ".join(filter(subset.get, WORDS)) for subset in SUBSETS])
    expected = [row for row, subset in enumerate(SUBSETS) if eval(query.lower(), {}, subset)]
    assert search_rows(index, query) == expected


def test_search_rejects_deep_nesting():
    with pytest.raises(ValueError, match="more than 32 levels"):
        create_index(TEXTS).search("(" * 5000 + "bus AND late" + ")" * 5000)


@pytest.mark.parametrize("options", [{}, {"token": "words"}, {"method": "cosine"}])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Nunez", [0, 1]),
        ("Núñez", [0]),
        ("resume", [0]),
        ('"jose nunez"', [0]),
        ("nun*", [0, 1]),
        ("nunez NOT jose", [1]),
    ],
)
def test_search_matches_accented_forms(options, query, expected):
    index = create_index(["José Núñez sent a résumé.", "Ann Nunez", "Nothing"], **options)
    assert search_rows(index, query) == expected


def test_search_keeps_stems_with_strip_url():
    index = create_index(["Fares rose", "See https://example.org/fare"], strip_url=True)
    assert search_rows(index, "fare") == [0]


def test_search_index_pickles_after_searching():
    index = create_index([*TEXTS, "A café"], stopwords=iter(["rose"]))
    queries = ['"bus fares"', "cafe", "rose"]
    expected = index.search(queries)
    assert expected["index"].tolist() == [0, 4]
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(index)).search(queries), expected)
