"""Migration of the state of a `Vectorizer` that release 1.0.0 pickled."""

import re
from collections.abc import Mapping
from typing import Any

from tidytf._nlp.language import Normalizer, read_word_list

_EXCEPTION = re.compile(r"""-["'“„‘*]*[#@]?[^\W\d_]|-["“„]""")


def migrate_1_0_state(state: dict[str, Any]) -> dict[str, Any]:
    """Return parameters with which a vectorizer fitted by 1.0.0 produces the same tokens.

    That release had no `strip_url`, and kept URLs in phrases. It compared `stopwords` literally, so
    an entry with `*`, or with capitals where the tokens were lowered, matched no word.
    """
    state, token = state | {"strip_url": None}, state["token"]
    if "vocabulary_" not in state or callable(token):
        return state
    if token == "phrases":
        state["strip_url"] = False
    if state.get("keep") is not None:
        state["keep"] = _migrate_1_0_keep(state["keep"])
    if isinstance(state.get("stopwords"), bool | None):
        return state
    entries = read_word_list("stopwords", state["stopwords"])
    # "word_stems" ignores to_lower=False, and "phrases" already lowered the list.
    is_lowered = token != "phrases" and (state["to_lower"] or token == "word_stems")
    unchanged, lowered = (
        Normalizer(to_lower, state["normalize"], state["language"])
        .fold_strings(entries)
        .to_pylist()
        for to_lower in (False, is_lowered)
    )
    effective_entries = [
        entry
        for entry, before, after in zip(entries.to_pylist(), unchanged, lowered, strict=True)
        if before == after and "*" not in entry
    ]
    if len(effective_entries) < len(entries):
        state["stopwords"] = effective_entries
    return state


def _migrate_1_0_keep(keep: Any) -> dict[str, list[str]]:
    """Return `keep` with explicit labels and escaped separators.

    In 1.0.0, a pattern's token was the pattern itself, a comma was literal, and `**` was `*`.
    """

    def read_entries(value: Any) -> list[str]:
        entries: list[str] = read_word_list(
            "keep", [value] if isinstance(value, str) else value
        ).to_pylist()
        return entries

    if not isinstance(keep, Mapping):
        entries = read_entries(keep)
        exceptions = [entry for entry in entries if _EXCEPTION.match(entry)]
        keep = {entry: [entry, *exceptions] for entry in entries if entry not in exceptions}
    return {
        label: [
            re.sub(r"[,;，、]", r"\\\g<0>", re.sub(r"\*+", "*", entry))
            for entry in read_entries(value)
        ]
        for label, value in keep.items()
    }
