import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks

import tidytf


def score_texts(texts, *args, **options):
    frame = pd.DataFrame({"text": [texts] if isinstance(texts, str) else texts})
    with use_small_blocks(batch=40):
        return get_rows(frame.tidytf.unnest_sentiments("text", *args, **options))


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("It isn’t good", True),
        ("never all that good", True),
        ("not by any means good", False),
        ("No, good", False),
        ("not-for-sale good", False),
        ("not only good", False),
        ("1) Good", False),
        ("without good", True),
        ("not\ngood", True),
        ("not\nGood", False),
        ("no less good", False),
        ("I could not be more good", False),
        ("not that but good", False),
        ("not\n\ngood", False),
        (["it is not", "good"], False),
    ],
)
def test_unnest_sentiments_negates_within_clause_and_window(text, negated):
    assert score_texts(text) == [("good", -1 if negated else 1, negated)]
    assert score_texts(text, negation=0) == [("good", 1, False)]


def test_unnest_sentiments_skips_names_by_default():
    texts = ["Vice President Trump is GREAT.", "Trump met Mr. Trump. Good, he said: “Fair.”"]
    assert [word for word, *_ in score_texts(texts, ignore=["Vice"])] == ["great", "good", "fair"]
    assert len(score_texts(texts, names=True)) == 7


def test_unnest_sentiments_accepts_builtin_and_custom_lexicons():
    assert score_texts("no fun, no luck", "afinn") == [("no fun", -3, False), ("luck", -3, True)]
    assert score_texts("a shirt for 86 (8 days), not great", "vader") == [("great", -3.1, True)]
    assert score_texts("shirt fork good", tidytf.get_sentiments("bing")) == [("good", 1, False)]
    custom_lexicon = pd.DataFrame({"word": ["Delay*", "on time"], "value": [-0.5, 2]})
    assert score_texts("delays, not on time", custom_lexicon) == [
        ("delay*", -0.5, False),
        ("on time", -2, True),
    ]
    with pytest.raises(ValueError, match="'fear', which has no sign"):
        score_texts("a", pd.DataFrame({"word": ["a"], "sentiment": ["fear"]}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I couldn't be happier", [("happier", 1, False)]),
        ("It couldn’t have been worse", [("worse", -1, False)]),
        ("I can't praise it enough", [("praise", 1, False)]),
        ("We cannot recommend this place highly enough", [("recommend", 1, False)]),
        ("We cannot recommend this place", [("recommend", -1, True)]),
        ("No doubt a good one", [("good", 1, False)]),
        ("without a doubt good", [("good", 1, False)]),
        ("It can't be good enough", [("good", -1, True)]),
        ("It has never been stronger", [("stronger", 1, False)]),
        ("Nothing is more important", [("important", 1, False)]),
        ("I can't stop smiling", [("smiling", 1, False)]),
        ("Oh no so sad", [("sad", -1, False)]),
        ("It is no better", [("better", -1, True)]),
        ("It will never be better", [("better", -1, True)]),
    ],
)
def test_unnest_sentiments_ignores_negators_in_idioms(text, expected):
    assert score_texts(text, ignore=["enough"]) == expected


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["@council Terrible service"], ["terrible"]),
        (["Bus 9 - Terrible", "the bus—Terrible", "the bus 😡 Terrible"], ["terrible"] * 3),
        (["New Bus Is a Terrible Idea"], ["terrible"]),
        (["Great service.", "We toured Great Britain."], ["great"]),
        (["Great Britain voted.", "We toured Great Britain."], []),
        (["Hope springs", "I met Bob Hope"], ["hope"]),
        (["I met Donald Trump. Trump spoke."], []),
        (["@ann Trump spoke", "I met President Trump"], []),
    ],
)
def test_unnest_sentiments_detects_names_by_capitalization(texts, expected):
    lexicon = pd.DataFrame({"word": ["terrible", "great", "hope", "trump"], "value": 1})
    assert [word for word, *_ in score_texts(texts, lexicon)] == expected


def test_unnest_sentiments_scores_custom_emoji_and_emoticons():
    words = ["late", "😡", "❤\ufe0f", "👍", ":)", ":/", "):", ":D", ":*"]
    lexicon = pd.DataFrame({"word": words, "value": range(len(words))})
    texts = ["😡😡 not late ❤ 👍🏽", None, "é:) http://a (b): c :D", ":* ): ❤\ufe0f"]
    assert [value for _, value, _ in score_texts(texts, lexicon)] == [1, 1, 0, 2, 3, 4, 7, 8, 6, 2]
    assert score_texts("a 😡", lexicon.iloc[[1]]) == [("😡", 1, False)]


def test_unnest_sentiments_averages_duplicate_lexicon_entries():
    lexicon = pd.DataFrame({"word": ["late", "Late", "odd", "odd"], "value": [-1, -3, 1, -1]})
    assert score_texts("late and odd", lexicon) == [("late", -2, False)]


@pytest.mark.parametrize("lexicon", ["bing", "afinn", "vader"])
@pytest.mark.parametrize(
    "text",
    [
        "Well, it looks like rain right now.",
        "Well I went as well, and may well go again",
        "We would like to ask people like you",
        "All right. OK, they have the right to vote, right?",
        "It is pretty much that kind of day",
        "Good evening. Please make sure, as a matter of fact",
        "It took a great deal of time, well over a year",
    ],
)
def test_unnest_sentiments_skips_function_words(text, lexicon):
    assert score_texts(text, lexicon) == []


def test_unnest_sentiments_skips_function_words_without_lowercasing():
    assert score_texts("It LOOKS like rain. WE like it", to_lower=False) == [("like", 1, False)]


@pytest.mark.parametrize(
    ("text", "word", "value"),
    [
        ("I like it", "like", 1.5),
        ("We don’t really like it", "like", -1.5),
        ("It runs well", "well", 1.1),
        ("Well done", "well", 1.1),
        ("It is very pretty", "pretty", 2.2),
        ("That was kind of you", "kind", 2.4),
        ("What a great deal", "great", 3.1),
    ],
)
def test_unnest_sentiments_scores_content_words(text, word, value):
    assert score_texts(["as", text, "over"], "vader") == [(word, value, value < 0)]


def test_unnest_sentiments_scores_right_as_adjective():
    assert score_texts(["You're right.", "the right thing"]) == [("right", 1, False)] * 2


def test_unnest_sentiments_scores_function_words_with_custom_lexicon():
    lexicon = pd.DataFrame({"word": ["well"], "value": [1]})
    assert score_texts("Well, yes", lexicon) == [("well", 1, False)]


def test_unnest_sentiments_skips_urls():
    text = "not https://example.org/bad good www.example.org/a Terrible"
    assert score_texts(text) == [("good", 1, False), ("terrible", -1, False)]
    assert ("bad", -1, False) in score_texts(text, strip_url=False)
    lexicon = pd.DataFrame({"word": [":*", ":)"], "value": [1, 2]})
    texts = ["é :)", "https://example.org/?q=:*&a=1 :) https://example.org/a:)"]
    assert score_texts(texts, lexicon) == [(":)", 2, False)] * 3
    assert len(score_texts(texts, lexicon, strip_url=False)) == 4
