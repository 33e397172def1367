"""Clusters of near-duplicate texts, independent of the order of the texts.

Two texts are linked if n-grams that both have cover `min_share` of the words of each. A campaign is
a connected component of the links, without the texts that are too far from its representative.
Every tie is broken by the texts' content, so word codes must not depend on the order either.
"""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from tidytf._kernels.grouping import (
    Codes,
    MultiMap,
    Pairs,
    compute_offsets,
    concat_ranges,
    count_pairs,
    count_per_row,
    get_row_indices,
    mark_run_starts,
    select_top_rows,
)
from tidytf._kernels.text_reuse.shingles import mark_covered, pack_rows
from tidytf._utils import parallel
from tidytf._utils.typing import Floats, Ints

_CANDIDATE_COUNT = 2  # per text, from each of the two candidate sources
_MIN_REPRESENTATIVE_OVERLAP = 0.5  # a lower overlap with the representative breaks a chain of links
_BATCH_WORD_COUNT = 2**18


class _NgramIndex(NamedTuple):
    """The repeated n-grams of distinct texts."""

    ngrams: MultiMap
    """For each word of each text, the ID of the repeated n-gram that starts there, or 0."""
    postings: Pairs
    """The distinct (n-gram ID, text) pairs."""
    keys: Ints
    """The same pairs as `text * ngram_count + n-gram ID`, sorted."""
    ngram_count: int
    ngram_size: int

    @classmethod
    def from_ngrams(cls, ngrams: MultiMap, ngram_size: int) -> _NgramIndex:
        ngram_count, text_count = int(ngrams.values.max(initial=0)) + 1, len(ngrams.offsets) - 1
        is_repeated = ngrams.values > 0
        postings, _ = count_pairs(
            Codes(ngrams.values[is_repeated], ngram_count),
            Codes(get_row_indices(ngrams.offsets)[is_repeated], text_count),
        )
        keys = np.sort(postings.second * np.int64(ngram_count) + postings.first)
        return cls(ngrams, postings, keys, ngram_count, ngram_size)

    def compute_overlap(self, left: Ints, right: Ints) -> Floats:
        """Return, for each pair of texts, the smaller proportion of words in common n-grams."""
        texts, other_texts = np.append(left, right), np.append(right, left)
        lengths = np.diff(self.ngrams.offsets)[texts]

        def count_covered_words(batch: Ints) -> Ints:
            pair, ngram = self.ngrams.lookup_values(texts[batch])
            queries = other_texts[batch][pair] * np.int64(self.ngram_count) + ngram
            is_common = self.keys.take(np.searchsorted(self.keys, queries), mode="clip") == queries
            is_covered = mark_covered(np.flatnonzero(is_common), self.ngram_size, len(ngram))
            return count_per_row(is_covered, compute_offsets(lengths[batch]))

        batch_starts = np.flatnonzero(mark_run_starts(np.cumsum(lengths) // _BATCH_WORD_COUNT))
        batches = np.split(np.arange(len(texts)), batch_starts[1:])
        proportions = np.concatenate(parallel.map_blocks(count_covered_words, batches)) / lengths
        overlap: Floats = np.minimum(proportions[: len(left)], proportions[len(left) :])
        return overlap


def find_campaigns(
    words: Ints,
    offsets: Ints,
    repeated: tuple[Ints, Ints],
    duplicate_of: Ints,
    ngram_size: int,
    min_share: float,
) -> Ints:
    """Return the index of the first text of each text's campaign.

    `repeated` is the result of `find_repeated_shingles` for `ngram_size`, and `duplicate_of` has
    the index of the first text that is equal to each text.
    """
    positions, first_positions = repeated
    ngram_ids = np.zeros(len(words), positions.dtype)
    ngram_ids[positions] = ngram_ids[first_positions] = first_positions + 1
    lengths = np.diff(offsets)
    shared = count_per_row(mark_covered(np.flatnonzero(ngram_ids), ngram_size, len(words)), offsets)
    is_linkable = (shared > 0) & (shared / np.maximum(lengths, 1) >= min_share)
    texts = Codes(duplicate_of[is_linkable], len(lengths))
    distinct = texts.list_by_appearance()
    sources = np.flatnonzero(is_linkable)[texts.find_first_rows()[distinct]]

    contents = pack_rows(
        words[concat_ranges(offsets[sources], lengths[sources])], compute_offsets(lengths[sources])
    )
    order = np.lexsort((pc.rank(contents).to_numpy(), lengths[sources]))
    distinct, sources = distinct[order], sources[order]
    ngrams = MultiMap(
        ngram_ids[concat_ranges(offsets[sources], lengths[sources])],
        compute_offsets(lengths[sources]),
    )
    labels = np.arange(len(lengths))
    if len(distinct):
        index = _NgramIndex.from_ngrams(ngrams, ngram_size)
        links = _find_links(index, min_share)
        labels[distinct] = distinct[
            _split_chains(index, links, texts.sum_by_code()[distinct], min_share)
        ]
    campaigns = Codes(labels[duplicate_of], len(lengths))
    return campaigns.find_first_rows()[campaigns.values]


def _find_links(index: _NgramIndex, min_share: float) -> Ints:
    """Return the linked pairs of texts as two rows, with a constant comparison count per text.

    Texts are sorted by length. The candidates of a text are the shortest texts that have its
    n-grams, and then its nearest predecessors that have them, in case the shortest are excerpts.
    """
    text_count, posting_texts = len(index.ngrams.offsets) - 1, index.postings.second
    is_first = mark_run_starts(index.postings.first)
    later = np.flatnonzero(~is_first)
    first = np.maximum.accumulate(np.arange(len(posting_texts)) * is_first)[later]
    links = np.empty((2, 0), np.int64)
    for earlier in first, later - 1:
        pairs, counts = count_pairs(
            Codes(posting_texts[later], text_count), Codes(posting_texts[earlier], text_count)
        )
        top_indices = select_top_rows(Codes(pairs.first, text_count), counts, _CANDIDATE_COUNT)
        candidates = np.array(pairs)[:, top_indices]
        components = _label_components(links, text_count)
        candidates = candidates[:, components[candidates[0]] != components[candidates[1]]]
        links = np.hstack([links, candidates[:, index.compute_overlap(*candidates) >= min_share]])
    return links


def _split_chains(index: _NgramIndex, links: Ints, row_counts: Ints, min_share: float) -> Ints:
    """Return each text's representative: the text of its component linked to the most rows.

    Texts whose overlap with the representative is too low form new components.
    """
    text_count = len(row_counts)
    representatives = np.arange(text_count)
    # Pseudorandom tie-breaking splits a long chain in a logarithmic number of iterations.
    pending = np.random.default_rng(0).permutation(text_count)
    while links.size:
        components = Codes(_label_components(links, text_count)[pending], text_count)
        degrees = Codes(links.ravel(), text_count).sum_by_code(row_counts[links[::-1].ravel()])
        top_indices = select_top_rows(components, (row_counts + degrees)[pending], 1)
        centers = pending[top_indices][
            np.searchsorted(components.values[top_indices], components.values)
        ]
        is_member = pending == centers
        overlap = index.compute_overlap(pending[~is_member], centers[~is_member])
        is_member[~is_member] = overlap >= min(min_share, _MIN_REPRESENTATIVE_OVERLAP)
        representatives[pending[is_member]] = centers[is_member]
        pending = pending[~is_member]
        links = links[:, np.isin(links, pending).all(axis=0)]
    return representatives


def _label_components(links: Ints, text_count: int) -> Ints:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(links.shape[1], bool), tuple(links)), (text_count, text_count))
    labels: Ints = csgraph.connected_components(graph, directed=False)[1]
    return labels
