from helpers import use_small_blocks
from hypothesis import given
from hypothesis import strategies as st

from tidytf._arrow import buffers, sorting

strings = st.lists(st.sampled_from(["a", "b", "\0", "\n", "é", "😀", "aaaaaaa"]), max_size=4)


@given(st.lists(st.none() | strings.map("".join), max_size=40), st.sampled_from([1, 16]))
def test_to_vocabulary_equals_sorted_set(values, threads):
    with use_small_blocks(threads=threads):
        ranks, vocabulary = sorting.to_vocabulary(buffers.from_python(["sliced off", *values])[1:])
    expected = sorted(set(values) - {None}) + [None] * (None in values)
    assert vocabulary.to_pylist() == expected
    assert [expected[rank] for rank in ranks] == values
