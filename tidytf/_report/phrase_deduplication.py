"""Clustering the overlapping phrases of one passage, such as a signature, into one bar."""

from typing import NamedTuple

_MIN_OVERLAP = 0.8
_MIN_SHARED_TEXTS, _MAX_TEXT_SHARE = 4, 0.25  # outside these, co-occurrence may be chance


class Phrase(NamedTuple):
    """A phrase, its number of occurrences, and the rows that contain it."""

    term: str
    frequency: int
    rows: frozenset[int]


def group_overlapping_phrases(
    phrases: list[Phrase], text_count: int, max_clusters: int
) -> dict[int, list[str]]:
    """Greedily cluster ranked `phrases` into at most `max_clusters` clusters.

    Return a dict from the index of each cluster's first phrase to its other phrases.
    """
    clusters: dict[int, list[Phrase]] = {}
    for index, phrase in enumerate(phrases):
        cluster = next(
            (
                members
                for members in clusters.values()
                if _is_cluster_member(phrase, members, text_count)
            ),
            None,
        )
        if cluster is not None:
            cluster.append(phrase)
        elif len(clusters) < max_clusters:
            clusters[index] = [phrase]
    return {index: [member.term for member in members[1:]] for index, members in clusters.items()}


def _is_cluster_member(phrase: Phrase, members: list[Phrase], text_count: int) -> bool:
    """Return whether `phrase` occurs in the cluster's rows, and not by chance."""
    representative = members[0]
    if len(phrase.rows & representative.rows) < _MIN_OVERLAP * len(phrase.rows):
        return False
    if (
        max(_MIN_SHARED_TEXTS, len(representative.rows) / 2)
        <= len(phrase.rows)
        <= _MAX_TEXT_SHARE * text_count
    ):
        return True
    return any(_has_word_overlap(phrase, member) for member in members)


def _has_word_overlap(phrase: Phrase, other: Phrase) -> bool:
    """Return whether `phrase` contains `other`, or overlaps it and has a similar frequency."""
    if f" {other.term} " in f" {phrase.term} ":
        return True
    if min(phrase.frequency, other.frequency) < _MIN_OVERLAP * max(
        phrase.frequency, other.frequency
    ):
        return False
    words, other_words = phrase.term.split(" "), other.term.split(" ")
    return f" {phrase.term} " in f" {other.term} " or any(
        words[-size:] == other_words[:size] or other_words[-size:] == words[:size]
        for size in range(1, len(words))
    )
