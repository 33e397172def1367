"""Alignment of the segments, such as sentences, of two versions of a text.

Segments that occur once in each version are anchors, and equal neighbours extend them (Heckel,
1978). The rest are matched greedily by similarity, from a bounded number of candidates each.
"""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, LCSseq

_MIN_LOCAL_SIMILARITY, _MIN_DISTANT_SIMILARITY = 0.5, 0.65
_MIN_FRAGMENT_SIMILARITY = 0.2  # between one part of a split segment and the whole
_MIN_FRAGMENT_OVERLAP = 0.6  # the share of a further part's words that the whole must contain
# A corrected spelling changes most of the words of a short segment, but few of its characters.
_MIN_CHARACTER_SIMILARITY, _MAX_SHORT_LENGTH = 0.8, 60
_MAX_LOCAL_DISTANCE, _LOCAL_BONUS, _EQUALITY_BONUS = 20, 0.2, 0.05
_FEATURE_COUNT, _SEARCH_RADIUS, _CANDIDATE_COUNT = 8, 2, 5


class Segments(NamedTuple):
    """The segments of one version: `keys` decide equality, and `words` similarity."""

    keys: list[str]
    words: list[list[int]]

    def join_keys(self, indices: range) -> str:
        """Return the keys at `indices` concatenated without spaces."""
        return "".join(self.keys[index] for index in indices).replace(" ", "")

    def join_words(self, indices: range) -> list[int]:
        """Return the concatenated word codes of the segments at `indices`."""
        return [word for index in indices for word in self.words[index]]


class Match(NamedTuple):
    """Corresponding index ranges. One is empty for an added or removed segment."""

    old: range
    new: range


class Change(NamedTuple):
    """One row of a diff."""

    kind: str
    match: Match
    similarity: float


def find_changes(old: Segments, new: Segments) -> list[Change]:
    """Return the changes in the order of `new`, with a removal after its predecessor in `old`."""
    aligner = _Aligner(old, new)
    aligner.match_equal_segments()
    aligner.match_similar_segments()
    matches = aligner.matches
    modified = {match for match in matches if not aligner.is_equal(match)}
    # Of two transposed segments, the modified one counts as moved: it has a row in any case.
    stationary = _find_heaviest_chain(matches, [2 if match in modified else 3 for match in matches])

    changes: list[tuple[float, Change]] = []
    for match in modified:
        changes.append((match.new.start, Change("modified", match, aligner.compare_words(match))))
    for match in set(matches).difference(modified, stationary):
        changes.append((match.new.start, Change("moved", match, 1.0)))
    for index in aligner.unmatched_new:
        changes.append((index, Change("added", Match(range(0), range(index, index + 1)), np.nan)))
    old_starts = [match.old.start for match in stationary]
    for index in sorted(aligner.unmatched_old):
        rank = bisect_left(old_starts, index)
        position = (stationary[rank - 1].new.stop if rank else 0) - 0.5
        changes.append(
            (position, Change("removed", Match(range(index, index + 1), range(0)), np.nan))
        )
    return [change for _, change in sorted(changes, key=lambda item: item[0])]


class _Aligner:
    """The matches found so far, and the indices of the segments that have none."""

    def __init__(self, old: Segments, new: Segments) -> None:
        self.old, self.new = old, new
        self.matches: list[Match] = []
        self.unmatched_old, self.unmatched_new = (set(range(len(s.keys))) for s in (old, new))

    def is_equal(self, match: Match) -> bool:
        """Return whether the two sides differ at most in their segment boundaries."""
        if len(match.old) == len(match.new) == 1:
            return self.old.keys[match.old.start] == self.new.keys[match.new.start]
        return self.old.join_keys(match.old) == self.new.join_keys(match.new)

    def compare_words(self, match: Match) -> float:
        """Return the share of the words of both sides that are in their longest subsequence."""
        return Indel.normalized_similarity(
            self.old.join_words(match.old), self.new.join_words(match.new)
        )

    def match_equal_segments(self) -> None:
        """Match unique segments, their equal neighbours, and gaps that differ only in breaks."""
        old_keys, new_keys = self.old.keys, self.new.keys
        old_counts, new_counts = Counter(old_keys), Counter(new_keys)
        new_indices = {key: j for j, key in enumerate(new_keys) if new_counts[key] == 1}
        anchors = [
            (i, new_indices[key])
            for i, key in enumerate(old_keys)
            if old_counts[key] == 1 and key in new_indices
        ]
        for i, j in anchors:
            self._add_match(_build_match(i, j))
        for step in (1, -1):
            for old_start, new_start in [(-1, -1), *anchors, (len(old_keys), len(new_keys))]:
                i, j = old_start + step, new_start + step
                while self._is_unmatched(i, j) and old_keys[i] == new_keys[j]:
                    self._add_match(_build_match(i, j))
                    i, j = i + step, j + step
        for gap in self._find_gaps():
            if (
                gap.old
                and self.is_equal(gap)
                and self.unmatched_old.issuperset(gap.old)
                and self.unmatched_new.issuperset(gap.new)
            ):
                self._add_match(gap)

    def match_similar_segments(self) -> None:
        """Match the remaining segments, most similar first, and then split and merged ones."""
        first_match = len(self.matches)
        fragments: list[tuple[float, int, int, float]] = []
        heap: list[tuple[float, float, int, int]] = []

        def push_candidate(i: int, j: int, distance: float) -> None:
            is_local = distance <= _MAX_LOCAL_DISTANCE
            threshold = _MIN_LOCAL_SIMILARITY if is_local else _MIN_DISTANT_SIMILARITY
            if (score := self._score_pair(i, j)) >= threshold:
                heapq.heappush(heap, (-score - _LOCAL_BONUS * is_local, distance, i, j))
            elif score >= _MIN_FRAGMENT_SIMILARITY:
                fragments.append((-score, i, j, threshold))

        def push_neighbors(match: Match) -> None:
            old, new = match
            for i, j in ((old.stop, new.stop), (old.start - 1, new.start - 1)):
                if self._is_unmatched(i, j):
                    push_candidate(i, j, 0)

        for candidate in self._iter_candidates():
            push_candidate(*candidate)
        for match in self.matches:
            push_neighbors(match)
        while heap:
            _, _, i, j = heapq.heappop(heap)
            if self._is_unmatched(i, j):
                self._add_match(_build_match(i, j))
                push_neighbors(self.matches[-1])

        pairs, self.matches = self.matches[first_match:], self.matches[:first_match]
        for match in pairs:
            self._add_match(self._extend_match(match))
        for _, i, j, threshold in sorted(fragments):
            if self._is_unmatched(i, j):
                match = self._extend_match(_build_match(i, j))
                if self.compare_words(match) >= threshold:
                    self._add_match(match)

        # Many copies of one segment share their few candidates, so some can remain.
        copies: defaultdict[str, list[int]] = defaultdict(list)
        for j in sorted(self.unmatched_new, reverse=True):
            copies[self.new.keys[j]].append(j)
        for i in sorted(self.unmatched_old):
            if indices := copies.get(self.old.keys[i]):
                self._add_match(_build_match(i, indices.pop()))

    def _is_unmatched(self, i: int, j: int) -> bool:
        return i in self.unmatched_old and j in self.unmatched_new

    def _add_match(self, match: Match) -> None:
        self.matches.append(match)
        self.unmatched_old.difference_update(match.old)
        self.unmatched_new.difference_update(match.new)

    def _score_pair(self, i: int, j: int) -> float:
        old_key, new_key = self.old.keys[i], self.new.keys[j]
        if old_key == new_key:
            return 1 + _EQUALITY_BONUS
        score = Indel.normalized_similarity(self.old.words[i], self.new.words[j])
        if (
            score < _MIN_DISTANT_SIMILARITY
            and len(old_key) <= _MAX_SHORT_LENGTH
            and Indel.normalized_similarity(old_key, new_key) >= _MIN_CHARACTER_SIMILARITY
        ):
            return _MIN_DISTANT_SIMILARITY
        return score

    def _find_gaps(self) -> list[Match]:
        """Return the ranges between the matches that are in the same order in both versions."""
        bounds = [
            _build_match(-1, -1),
            *_find_heaviest_chain(self.matches, [1] * len(self.matches)),
            _build_match(len(self.old.keys), len(self.new.keys)),
        ]
        return [
            Match(range(left.old.stop, right.old.start), range(left.new.stop, right.new.start))
            for left, right in pairwise(bounds)
        ]

    def _iter_candidates(self) -> Iterator[tuple[int, int, float]]:
        """Yield `(i, j, distance)` for segments that are close, or share rare words or bigrams.

        `distance` is from `j` to the interpolated position of `i`, and infinite in another gap.
        """
        postings: defaultdict[Hashable, list[int]] = defaultdict(list)
        for j in sorted(self.unmatched_new):
            for feature in _extract_features(self.new, j):
                postings[feature].append(j)
        for gap in self._find_gaps():
            for i in filter(self.unmatched_old.__contains__, gap.old):
                position = gap.new.start + (i - gap.old.start) * len(gap.new) // len(gap.old)
                posting_lists = filter(None, map(postings.get, _extract_features(self.old, i)))
                votes = Counter(
                    j
                    for indices in sorted(posting_lists, key=len)[:_FEATURE_COUNT]
                    for j in _select_nearest(indices, position)
                )
                candidates = {j for j, _ in votes.most_common(_CANDIDATE_COUNT)}
                candidates.update(_select_nearest(gap.new, position))
                for j in candidates & self.unmatched_new:
                    yield i, j, abs(j - position) if j in gap.new else np.inf

    def _extend_match(self, match: Match) -> Match:
        """Return `match` with the adjacent unmatched segments that its other side contains."""
        while True:
            old_words, new_words = self.old.join_words(match.old), self.new.join_words(match.new)
            overlap = LCSseq.similarity(old_words, new_words)
            extensions = [
                *(Match(old, match.new) for old in _extend_range(match.old, self.unmatched_old)),
                *(Match(match.old, new) for new in _extend_range(match.new, self.unmatched_new)),
            ]
            for extension in extensions:
                words = self.old.join_words(extension.old), self.new.join_words(extension.new)
                added_count = sum(map(len, words)) - len(old_words) - len(new_words)
                if LCSseq.similarity(*words) - overlap >= _MIN_FRAGMENT_OVERLAP * added_count:
                    match = extension
                    break
            else:
                return match


def _build_match(i: int, j: int) -> Match:
    return Match(range(i, i + 1), range(j, j + 1))


def _extend_range(indices: range, unmatched: set[int]) -> Iterator[range]:
    """Yield `indices` extended at either end by one or two indices that are in `unmatched`."""
    for count in (1, 2):  # two bridge an insertion between the parts of a split segment
        if unmatched.issuperset(range(indices.stop, indices.stop + count)):
            yield range(indices.start, indices.stop + count)
        if unmatched.issuperset(range(indices.start - count, indices.start)):
            yield range(indices.start - count, indices.stop)


def _extract_features(segments: Segments, index: int) -> dict[Hashable, None]:
    """Return the distinct key, bigrams and words of a segment, in a deterministic order."""
    words = segments.words[index]
    return dict.fromkeys(chain([segments.keys[index]], pairwise(words), words))


def _select_nearest(indices: Sequence[int], position: int) -> Sequence[int]:
    """Return a bounded window of the sorted `indices` around `position`."""
    start = min(bisect_left(indices, position), len(indices) - _SEARCH_RADIUS - 1) - _SEARCH_RADIUS
    return indices[max(start, 0) : max(start, 0) + 2 * _SEARCH_RADIUS + 1]


def _find_heaviest_chain(matches: list[Match], weights: list[int]) -> list[Match]:
    """Return the subset of `matches` with maximum weight that is ordered in both versions."""
    # The Pareto front of chains: both the last new index and the total weight increase.
    ends, totals, tails = [-1], [0], [-1]
    predecessors = [-1] * len(matches)
    for index in sorted(range(len(matches)), key=lambda index: matches[index].old.start):
        end = matches[index].new.start
        rank = bisect_left(ends, end)
        total, predecessors[index] = totals[rank - 1] + weights[index], tails[rank - 1]
        dominated = slice(rank, bisect_left(totals, total + 1))
        ends[dominated], totals[dominated], tails[dominated] = [end], [total], [index]
    result, index = [], tails[-1]
    while index >= 0:
        result.append(matches[index])
        index = predecessors[index]
    return result[::-1]
