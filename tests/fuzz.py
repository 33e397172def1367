"""Fuzz the tokenizers.  Usage: python tests/fuzz.py TARGET SECONDS [SEED]

The targets `words` and `sentences` are compared with ICU on each complete text; `tweets` must
return substrings of it, in order.
"""

import random
import sys
import time

import regex
from alphabets import ASCII, EDGE_CASE_CHARACTERS
from helpers import tokenize_texts, use_small_blocks
from icu4py.breakers import WordBreaker
from oracles import split_icu_sentences, split_icu_words

from tidytf._nlp.language.normalization import Normalizer

FRAGMENTS = ["Mr. ", "U.S. ", "No. ", "I. ", "p.m. ", "? ", "https://", "www.", "#", "@", "(", ")"]


def generate_text(rng):
    # A small alphabet makes each pair of characters adjacent far more often.
    alphabet = rng.sample(
        [*EDGE_CASE_CHARACTERS, *FRAGMENTS], rng.choice([3, 6, 12, 100])
    ) + rng.sample(ASCII, 2)
    code_points = (
        rng.randrange(rng.choice([0x600, 0x3400, 0xD800])) for _ in range(rng.randrange(3))
    )
    alphabet += filter(is_supported_by_icu, map(chr, code_points))
    return "".join(rng.choices(alphabet, k=rng.randrange(40)))


def is_supported_by_icu(character):
    """Return whether ICU supports `character`: the oracle's `regex` may have a newer Unicode."""
    is_word_character = regex.match(r"[\p{WB=Extend}\p{WB=ALetter}\p{WB=Numeric}]", character)
    return not is_word_character or len(list(WordBreaker(f"a{character}", "en_US"))) == 1


def fuzz_words(texts, rng):
    to_lower, normalize, punct, numeric = (rng.random() < 0.5 for _ in range(4))
    options = {"strip_punct": punct, "strip_numeric": numeric}
    actual = tokenize_texts(texts, to_lower=to_lower, normalize=normalize, **options)
    fold = Normalizer(to_lower, normalize).fold_text
    expected = [split_icu_words(fold(text), **options) for text in texts]
    # Ignore a documented difference: the number of spaces that a stray joiner attaches to a word.
    return (
        [[word.lstrip() for word in text_tokens] for text_tokens in side]
        for side in (actual, expected)
    )


def fuzz_sentences(texts, rng):
    merged = tokenize_texts(
        texts, "sentences", to_lower=False, language=rng.choice(["en", "de", "ru"])
    )
    unmerged = tokenize_texts(texts, "sentences", to_lower=False, abbreviations=())
    actual = [
        (text_tokens, extract_letters(merged_tokens))
        for text_tokens, merged_tokens in zip(unmerged, merged, strict=True)
    ]
    return actual, [(split_icu_sentences(text), extract_letters([text])) for text in texts]


def fuzz_tweets(texts, rng):
    tokenize_texts(texts, "tweets", language=rng.choice(["en", "tr", "fr"]))
    actual = tokenize_texts(texts, "tweets", to_lower=False, normalize=False)
    return actual, [
        [*iter_ordered_matches(text_tokens, text)]
        for text_tokens, text in zip(actual, texts, strict=True)
    ]


def iter_ordered_matches(tokens, text):
    for token in tokens:
        _, match, text = text.partition(token)
        yield match


def extract_letters(tokens):
    return [c for token in tokens for c in token if c.isascii() and c.isalpha()]


def main(target, seconds, seed="0"):
    rng = random.Random(seed)
    deadline = time.monotonic() + float(seconds)
    text_count = 0
    failure_count = 0
    while time.monotonic() < deadline and failure_count < 20:
        texts = [generate_text(rng) for _ in range(300)]
        with use_small_blocks(rng.choice([64, 2000, 1 << 20]), batch=10**6):
            actual, expected = globals()[f"fuzz_{target}"](texts, rng)
        for text, actual_tokens, expected_tokens in zip(texts, actual, expected, strict=True):
            if actual_tokens != expected_tokens:
                print(f"{text!a}\n  actual   {actual_tokens!a}\n  expected {expected_tokens!a}")
                failure_count += 1
        text_count += len(texts)
    print(f"{target}: {text_count:,} texts, {failure_count} failures")
    return bool(failure_count)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
