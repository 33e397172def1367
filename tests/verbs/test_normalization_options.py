"""All verbs that match words in texts apply the same normalization options."""

import pandas as pd
import pytest

import tidytf

# Each function returns the number of matches of the first text's word in the second text.
MATCH_COUNTERS = {
    "kwic": lambda frame, word, **options: len(tidytf.kwic(frame.tail(1), "text", word, **options)),
    "count_matches": lambda frame, word, **options: tidytf.count_matches(
        frame.tail(1), "w", "text", word, **options
    )["n"][0],
    "search": lambda frame, word, **options: len(
        tidytf.search(frame.tail(1), word, "text", token="words", **options)
    ),
    "shared_passages": lambda frame, _, **options: len(
        tidytf.shared_passages(frame, "text", "id", min_words=1, **options)
    ),
    "bind_copies": lambda frame, _, **options: tidytf.bind_copies(frame, "text", "id", **options)[
        "copied"
    ][1],
    "unnest_sentiments": lambda frame, word, **options: len(
        tidytf.unnest_sentiments(
            frame.tail(1),
            "text",
            pd.DataFrame({"word": [word], "value": 1}),
            negation=0,
            names=True,
            **options,
        )
    ),
}


@pytest.mark.parametrize("verb", MATCH_COUNTERS)
@pytest.mark.parametrize(
    ("word", "text", "option", "default_count"),
    [
        ("café", "caf&eacute;", {"format": "html"}, 0),
        ("bus", "Bus", {"to_lower": False}, 1),
        ("fine", "ﬁne", {"normalize": False}, 1),
        ("état", "etat", {"strip_accents": True}, 0),
        ("ılık", "ILIK", {"language": "tr"}, 0),
    ],
)
def test_verb_applies_normalization_option(verb, word, text, option, default_count):
    frame = pd.DataFrame({"id": [0, 1], "text": [word, text]})
    assert MATCH_COUNTERS[verb](frame, word) == default_count
    assert MATCH_COUNTERS[verb](frame, word, **option) == 1 - default_count


def test_unnest_sentiments_requires_custom_lexicon_for_non_english():
    with pytest.raises(ValueError, match="English.*negation=0"):
        pd.DataFrame({"text": ["pas bon"]}).tidytf.unnest_sentiments("text", language="fr")


def test_unnest_sentiments_detects_negators_without_normalization():
    posts = pd.DataFrame({"text": ["Not good", "isn’t good"]})
    scored = posts.tidytf.unnest_sentiments("text", to_lower=False, normalize=False)
    assert scored["value"].tolist() == [-1, -1]
