import pytest

from tidytf._report.phrase_deduplication import Phrase, group_overlapping_phrases


@pytest.mark.parametrize(("shared_rows", "cluster_count"), [(80, 1), (79, 2)])
def test_phrases_merge_from_four_fifths_of_rows(shared_rows, cluster_count):
    first = Phrase("kind regards", 100, frozenset(range(100)))
    second = Phrase("press office", 100, frozenset(range(100 - shared_rows, 200 - shared_rows)))
    assert len(group_overlapping_phrases([first, second], 1000, 10)) == cluster_count


@pytest.mark.parametrize(("frequency", "cluster_count"), [(80, 1), (79, 2)])
def test_overlapping_phrases_merge_from_four_fifths_of_frequency(frequency, cluster_count):
    rows = frozenset(range(2))
    phrases = [Phrase("bus fares", 100, rows), Phrase("fares rise", frequency, rows)]
    assert len(group_overlapping_phrases(phrases, 2, 10)) == cluster_count
