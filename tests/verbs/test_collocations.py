import math
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, import_or_skip, tokenize_text, use_small_blocks

import tidytf


def find_in_texts(texts, **options):
    frame = pd.DataFrame({"text": pd.Series(texts, dtype="str")})
    return tidytf.find_collocations(frame, "phrase", "text", **{"min_count": 1} | options)


@pytest.mark.parametrize(
    ("n", "expected"),
    [  # printed in the reference page of textstat_collocations, with quanteda 4.0.1
        (
            2,
            [
                ("have been", 5, 5.704259, 7.354588),
                ("has been", 3, 5.565217, 6.409333),
                ("of the", 24, 1.673501, 6.382475),
            ],
        ),
        (3, [("of which the", 2, 6.125965, 2.831752), ("in which i", 3, 2.168929, 1.174192)]),
    ],
)
def test_find_collocations_equals_quanteda(n, expected):
    texts = tidytf.inaugural_addresses()["text"].head(2)
    result = find_in_texts(texts, n=n, min_count=2, stopwords=False)
    assert get_rows(result.head(len(expected)).round(6)) == expected


@pytest.mark.parametrize("n", [2, 3, 4, 5])
def test_find_collocations_equals_direct_tabulation_in_each_group(n):
    words = np.random.default_rng(n).choice(["bus", "tax", "car"], (12, 15)).tolist()
    frame = pd.DataFrame({"group": [2, 1] * 6, "text": map(" ".join, words)})
    with use_small_blocks(64):
        result = tidytf.find_collocations(frame, "phrase", "text", n=n, min_count=2, by="group")
    assert result["group"].unique().tolist() == [2, 1]
    for group, scores in result.groupby("group"):
        ngrams = [row[i : i + n] for row in words[group % 2 :: 2] for i in range(16 - n)]
        counts = Counter(map(" ".join, ngrams))
        assert scores.set_index("phrase")["n"].to_dict() == {
            phrase: count for phrase, count in counts.items() if count >= 2
        }
        assert scores["z"].is_monotonic_decreasing
        for row in scores.itertuples():
            table = Counter(map(tuple, np.array(ngrams) == row.phrase.split()))
            cells = {key: table[key] + 0.5 for key in product([False, True], repeat=n)}
            log_odds = sum((-1) ** (n - sum(key)) * math.log(cells[key]) for key in cells)
            z = log_odds / math.sqrt(sum(1 / cell for cell in cells.values()))
            assert (row.log_odds, row.z) == pytest.approx((log_odds, z), abs=1e-9)


@pytest.mark.parametrize(
    "texts",
    [
        [],
        [None, ""],
        ["red", "bus"],
        ["red, bus"],
        ["red\n\nbus"],
        ["red https://example.com/a bus"],
        ["red 1;2"],
        ["of the"],
    ],
)
def test_find_collocations_returns_empty_table_without_eligible_ngram(texts):
    result = find_in_texts(texts)
    assert result.empty
    assert result.dtypes.equals(find_in_texts(["red bus"]).dtypes)


def test_find_collocations_stopwords_filter_edges_without_changing_scores():
    texts = ["The cost of living is high", "Cost of living rose"]
    filtered = find_in_texts(texts, n=3, to_lower=False, stopwords=["the", "of", "is"])
    assert set(filtered["phrase"]) == {"cost of living", "Cost of living", "living is high"}
    unfiltered = find_in_texts(texts, n=3, to_lower=False, stopwords=False)
    assert set(get_rows(filtered)) < set(get_rows(unfiltered))


def test_find_collocations_applies_spelling_options():
    texts = ["<p>L’Union <b>européenne</b></p>", "union europeenne"]
    result = find_in_texts(texts, format="html", language="fr", strip_accents=True)
    assert get_rows(result[["phrase", "n"]]) == [("union europeenne", 2)]


@pytest.mark.parametrize("phrase", ["long-term care", "100,000 people", "mayor's office"])
def test_find_collocations_column_is_accepted_by_keep(phrase):
    assert tokenize_text(phrase, keep=find_in_texts([phrase])["phrase"]) == [phrase]


def test_find_collocations_rejects_invalid_n():
    with pytest.raises(ValueError, match="n.*2"):
        find_in_texts(["red bus"], n=1)
    with pytest.raises(tidytf.TooLargeError, match="n=40"):
        find_in_texts(["bus " * 50], n=40)
    assert find_in_texts(["red bus"], n=10**12).empty


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Not good, not\n bad, not-bad", {"keep": "not *"}, ["not good", "not bad", "not bad"]),
        ("not good", {"keep": {"negated": "not *"}}, ["negated"]),
        ("Not Good", {"keep": "not *", "to_lower": False}, ["Not Good"]),
        ("women in new-york", {"keep": ["wom?n", "New York"]}, ["women", "in", "New York"]),
        ("COVID-19 costs $5", {"keep": ["covid-*", "$*"]}, ["covid-19", "costs", "$5"]),
        ("f**k", {"keep": "F**K"}, ["F**K"]),
        ("l’état civil", {"keep": "état *", "language": "fr"}, ["état civil"]),
        ("good", {"keep": "not *"}, ["good"]),
    ],
)
def test_keep_emits_matched_words_for_unlabeled_wildcard(text, options, expected):
    assert tokenize_text(text, **options) == expected


def test_report_quotes_terms_from_keep_wildcard():
    import_or_skip("jinja2")
    frame = pd.DataFrame({"group": ["a", "b"], "text": ["Café is NOT-good", "Café is NOT\nbad"]})
    page = tidytf.report(frame, "text", "group", keep=["not *"])
    assert "<mark>NOT-good</mark>" in page.html
    assert "<mark>NOT bad</mark>" in page.html
