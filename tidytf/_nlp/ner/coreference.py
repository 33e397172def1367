"""Name mentions, and their resolution to canonical names."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import Codes, count_pairs, factorize_pairs, select_top_rows
from tidytf._nlp.language import PARTICLES, Normalizer
from tidytf._utils.typing import Ints, Mask, Strings

_SURNAME = rf"(?i)^(?:(?:{'|'.join(word for word in PARTICLES if word != 'al')}) )*\S+$"
_LOCATION_PREFIX = (
    r"^(?:(?:North|South|East|West)(?:ern)?|Central|New|Latin|Great|United|Upper|Lower"
    r"|San|Santa|Saint|St\.?|Los|Las|Mount|Fort|Port|Cape|Lake) "
)
_MAX_DOCUMENT_FREQUENCY_RATIO = 10  # of a surname to the full name that it resolves to
_HONORIFIC_CLASSES = r"(?i)\b(?:mr|sir|lord)\W*$", r"(?i)\b(?:mrs|ms|lady)\W*$", r"(?i)\bmiss\W*$"


class Mentions(NamedTuple):
    """The name mentions of a corpus, in text order."""

    row: Ints
    titles: Strings
    """The titles that precede the name, which are not part of it."""
    name: Strings
    is_likely_person: Mask
    is_likely_non_person: Mask
    """Whether this mention is a location or organization, even if it is a surname elsewhere."""
    is_ambiguous: Mask
    """Whether it is a common word, which is a name only if it resolves as a surname."""

    @classmethod
    def concatenate(cls, parts: list[Mentions]) -> Mentions:
        """Return the concatenation of `parts`."""
        return cls._make(
            np.concatenate(arrays)
            if isinstance(arrays[0], np.ndarray)
            else pa.concat_arrays(arrays)
            for arrays in zip(*parts, strict=True)
        )

    def resolve_names(self, aliases: dict[str, str]) -> tuple[Mask, EncodedStrings]:
        """Return whether each mention is a name, and the canonical name of those that are.

        `aliases` maps variants to canonical names, and takes precedence over surname resolution.
        """
        alias_keys, alias_targets = map(buffers.from_python, (aliases, aliases.values()))
        raw_codes, raw_names = interning.intern_strings(self.name)
        normalized_codes, names = interning.intern_strings(
            pa.concat_arrays([_normalize_names(raw_names), alias_targets])
        )
        alias_keys, alias_targets = _normalize_names(alias_keys), normalized_codes[len(raw_names) :]
        codes = _restore_case(Codes(normalized_codes[raw_codes], len(names)), names)

        def lookup_aliases(strings: Strings) -> Ints:
            indices: Ints = pc.index_in(strings, alias_keys).fill_null(-1).to_numpy()
            return np.asarray(np.append(alias_targets, [-1])[indices])

        name_targets = lookup_aliases(names)
        targets = np.where(
            name_targets[normalized_codes[raw_codes]] >= 0,
            name_targets[normalized_codes[raw_codes]],
            name_targets[codes],
        )
        if aliases:
            titled_targets = lookup_aliases(
                _normalize_names(
                    pc.binary_join_element_wise(self.titles, self.name, buffers.to_scalar(""))
                )
            )
            targets = np.where(titled_targets >= 0, titled_targets, targets)
        codes = np.where(targets >= 0, targets, codes)
        resolved_codes = np.where(targets >= 0, targets, self._resolve_surnames(codes, names))
        is_name = ~self.is_ambiguous | (resolved_codes != codes) | (targets >= 0)
        return is_name, EncodedStrings(resolved_codes[is_name], names)

    def _resolve_surnames(self, codes: Ints, names: Strings) -> Ints:
        """Return `codes` with each surname replaced by the code of its full name.

        A surname is resolved only if exactly one name in its text ends in it, and is a person's.
        """
        name_codes = Codes(codes, len(names))
        is_surname = buffers.match_regex(names, _SURNAME)
        is_person = 2 * name_codes.sum_by_code(self.is_likely_person * 1) > name_codes.sum_by_code()
        is_person &= ~buffers.match_regex(names, _LOCATION_PREFIX)
        surname_codes, surnames = interning.intern_strings(
            pc.utf8_lower(buffers.replace_regex(names, r"^.* (\S+) [JS]r\.?$|^.* ", r"\1"))
        )
        rows = Codes(self.row, int(self.row.max(initial=0)) + 1)
        surname_groups, _ = factorize_pairs(rows, Codes(surname_codes[codes], len(surnames)))
        members, _ = count_pairs(
            surname_groups.take(~is_surname[codes]), name_codes.take(~is_surname[codes])
        )
        full_name_codes = np.zeros(surname_groups.size, codes.dtype)
        full_name_codes[members.first] = members.second
        is_unambiguous = (Codes(members.first, surname_groups.size).sum_by_code() == 1) & is_person[
            full_name_codes
        ]
        # Mr. Roe and Mrs. Roe are two people, and neither is Ann Roe if the texts have Miss Ann.
        title_codes, titles = interning.intern_strings(self.titles)
        first_name_codes, _ = interning.intern_strings(buffers.replace_regex(names, " .*", ""))
        honorific_counts = np.zeros(surname_groups.size, np.int8)
        for pattern in _HONORIFIC_CLASSES:
            has_honorific = buffers.match_regex(titles, pattern)[title_codes]
            first_name_has_honorific = Codes(
                first_name_codes[codes[has_honorific]], len(names)
            ).mark_used()
            honorific_counts += (
                surname_groups.take(has_honorific).mark_used()
                | first_name_has_honorific[first_name_codes[full_name_codes]]
            )
        is_resolved = (
            is_surname[codes]
            & (is_unambiguous & (honorific_counts <= 1))[surname_groups.values]
            & ~self.is_likely_non_person
        )
        # "America" occurs in far more texts than "Fortress America", so it is a separate name.
        resolved_codes = full_name_codes[surname_groups.values]
        document_counts = Codes(
            count_pairs(rows, name_codes)[0].second, name_codes.size
        ).sum_by_code()
        is_resolved &= (
            document_counts[codes] < _MAX_DOCUMENT_FREQUENCY_RATIO * document_counts[resolved_codes]
        ) | (buffers.get_byte_lengths(self.titles) > 0)
        return np.where(is_resolved, resolved_codes, codes)


def _normalize_names(names: Strings) -> Strings:
    """Collapse whitespace, strip a leading "The", and normalize without lowercasing."""
    spaced = buffers.replace_regex(names, r"[\s\p{Zs}_]+", " ")
    return Normalizer(to_lower=False).fold_strings(buffers.replace_regex(spaced, "^The ", ""))


def _restore_case(name_codes: Codes, names: Strings) -> Ints:
    """Return `name_codes` with each all-caps name replaced by its most frequent case variant."""
    lowercase_codes, lowercase_names = interning.intern_strings(pc.utf8_lower(names))
    preferred_codes = np.zeros(len(lowercase_names), name_codes.values.dtype)
    most_frequent = select_top_rows(
        Codes(lowercase_codes, len(lowercase_names)), name_codes.sum_by_code(), 1
    )
    preferred_codes[lowercase_codes[most_frequent]] = most_frequent
    is_all_caps = buffers.match_regex(names, r"^\P{Ll}+$")
    return np.where(
        is_all_caps[name_codes.values],
        preferred_codes[lowercase_codes[name_codes.values]],
        name_codes.values,
    )
