import pandas as pd
import pytest
from helpers import tokenize_text, tokenize_texts, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st

import tidytf

URLS = [
    "https://example.org/a1",
    "HTTP://EXAMPLE.ORG/httpd/x?q=1&r=2#top",
    "www.example.org/plan",
    "ftp://example.org",
    "pic.twitter.com/Ab3",
    "bit.ly/x",
    "https://de.wikipedia.org/wiki/Köln_(Stadt)",
    "https://t.…",
    "https…",
]


@pytest.mark.parametrize("url", URLS)
def test_strip_url_removes_entire_url(url):
    assert tokenize_text(f"See {url} now", strip_url=True) == ["see", "now"]


@pytest.mark.parametrize(
    "text", ["Awww. So sweet", "and/or 24/7", "U.S./China", "the http protocol", "example.org said"]
)
def test_strip_url_keeps_text_without_url(text):
    assert tokenize_text(text, strip_url=True) == tokenize_text(text)


def test_strip_url_keeps_chinese_text_after_url():
    assert tokenize_text("https://example.org/a中文", strip_url=True) == ["中文"]


def test_strip_url_default_depends_on_tokenizer():
    text = "Vote today https://example.org/a1 bring friends"
    assert tokenize_text(text, "phrases") == ["vote today", "bring friends"]
    assert "today https" in tokenize_text(text, "phrases", strip_url=False)
    assert "https" in tokenize_text(text)
    assert "https://example.org/a1" in tokenize_text(text, "tweets")


@pytest.mark.parametrize(
    ("token", "options", "expected"),
    [
        ("ngrams", {"n": 2}, ["vote today", "bring friends"]),
        ("words", {"keep": ["today bring"]}, ["vote", "today", "bring", "friends"]),
        ("tweets", {}, ["vote", "today", "bring", "friends"]),
        ("sentences", {}, ["vote today bring friends."]),
        ("regex", {"pattern": ";"}, ["vote today bring friends."]),
        (str.split, {}, ["vote", "today", "bring", "friends."]),
    ],
)
def test_strip_url_applies_to_all_tokenizer_types(token, options, expected):
    text = "Vote today https://example.org/a1 bring friends."
    assert tokenize_text(text, token, strip_url=True, **options) == expected


def test_kwic_quotes_url_without_matching_it():
    frame = pd.DataFrame({"text": ["Fares https://example.org/bus bus stop"]})
    quotes = tidytf.kwic(frame, "text", ["bus", "fares bus"], strip_url=True)
    assert quotes[["before", "keyword"]].to_numpy().tolist() == [
        ["Fares https://example.org/bus", "bus"]
    ]


@given(st.lists(st.lists(st.sampled_from([*URLS, "bus", "é", " ", "\n", "."])).map("".join)))
def test_count_matches_total_equals_token_count_with_strip_url(texts):
    frame = pd.DataFrame({"text": pd.array(texts, "str"), "row": range(len(texts))})
    with use_small_blocks():
        counts = tidytf.count_matches(frame, "label", "text", "bus", by="row", strip_url=True)
        assert counts["total"].tolist() == [*map(len, tokenize_texts(texts, strip_url=True))]
