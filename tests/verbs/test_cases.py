"""Calls with expected results: from R, and from the rules where tidytf departs from it.

The inputs are model-written. `r_results.jsonl` has the results of tidytext 0.4.3 and widyr 0.1.5.
"""

import builtins
import json
from contextlib import nullcontext

import pandas as pd
import pytest
from helpers import TEST_DIRECTORY, get_rows, use_small_blocks

import tidytf

CASES = [
    json.loads(line)
    for path in sorted((TEST_DIRECTORY / "cases").glob("*.jsonl"))
    for line in path.read_text(encoding="utf-8").split("\n")
    if line
]


@pytest.mark.parametrize("blocks", [nullcontext, use_small_blocks])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['verb']}: {case['name']}")
def test_verb_matches_recorded_result(case, blocks):
    def call_verb():
        with blocks():
            verb = getattr(tidytf, case["verb"])
            return verb(pd.DataFrame(case["frame"]), *case["args"], **case["kwargs"])

    if "raises" in case:
        with pytest.raises(getattr(builtins, case["raises"]), match=case["mentions"]):
            call_verb()
        return
    result = call_verb()
    assert list(result.columns) == list(case["expected"])
    order = sorted if case["verb"].startswith("pairwise") else list
    expected = order(get_rows(pd.DataFrame(case["expected"])))
    assert order(get_rows(result)) == [
        tuple(pytest.approx(v, rel=1e-9, abs=1e-9) if isinstance(v, float) else v for v in row)
        for row in expected
    ]
