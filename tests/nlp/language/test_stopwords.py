"""Wildcards and letter case in a user's stop list."""

import pandas as pd
import pytest
from helpers import tokenize_text

import tidytf


def filter_terms(terms, *args, **options):
    return tidytf.remove_stopwords(pd.DataFrame({"t": terms}), "t", *args, **options).t.tolist()


@pytest.mark.parametrize(
    ("token", "options"),
    [
        ("words", {}),
        ("word_stems", {}),
        ("tweets", {}),
        ("ngrams", {"n": 1}),
        ("skip_ngrams", {"n": 1}),
        ("phrases", {"n_min": 1}),
    ],
)
def test_stopwords_option_lowercases_and_expands_wildcards(token, options):
    assert tokenize_text("Leeds https tram", token, stopwords=["Leeds", "HTTP*"], **options) == [
        "tram"
    ]


def test_stopwords_option_keeps_case_without_to_lower():
    assert tokenize_text("Bill bill", stopwords=["bill"], to_lower=False) == ["Bill"]


def test_remove_stopwords_expands_wildcards():
    terms = ["https", "http", "@ann", "see https", "a http b", "news"]
    assert filter_terms(terms, ["http*", "@*"], keep=["http"]) == ["http", "a http b", "news"]


def test_remove_stopwords_treats_standalone_and_repeated_asterisks_literally():
    assert filter_terms(["*", "f***", "fare"], ["*", "f***"]) == ["fare"]


@pytest.mark.parametrize("other_count", [0, 200])
def test_remove_stopwords_ignores_other_rows(other_count):
    filler_terms = [f"w{index}" for index in range(other_count)]
    terms = ["the times", "the bus", "not good", *filler_terms]
    assert filter_terms(terms) == filler_terms
    assert filter_terms(terms, keep=["The Times", "not *"]) == [
        "the times",
        "not good",
        *filler_terms,
    ]
