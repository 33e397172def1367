"""Syllable counts from the dictionary and from spelling."""

import pyarrow as pa

from tidytf._nlp.language import count_syllables
from tidytf._nlp.language.syllables import estimate_syllables
from tidytf._utils.resources import read_bundled_table


def count_word_syllables(text):
    counts, is_known = count_syllables(pa.array(text.split(), pa.large_string()))
    return counts.tolist(), is_known.tolist()


def test_count_syllables_ignores_case_accents_and_apostrophe_form():
    assert count_word_syllables("Colonel café isn’t U.S.A queue") == ([2, 2, 2, 3, 1], [True] * 5)


def test_count_syllables_estimates_unknown_words():
    assert count_word_syllables("blorped snorgle frobnicates 1984") == ([1, 2, 3, 1], [False] * 4)


def test_estimate_syllables_agrees_with_most_of_dictionary():
    dictionary = read_bundled_table("syllables")
    errors = estimate_syllables(dictionary["word"]) - dictionary["syllables"].to_numpy()
    assert (errors == 0).mean() > 0.9
    assert abs(errors.mean()) < 0.05
