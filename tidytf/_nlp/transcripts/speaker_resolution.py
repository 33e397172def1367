"""Resolution of a speaker's label variants to one canonical name."""

from collections import Counter, defaultdict
from typing import NamedTuple

from tidytf._nlp.language import PARTICLES, TITLES
from tidytf._nlp.transcripts.labels import Label

_ROLES = TITLES | {"the", "member", "reporter", "male", "female", "man", "woman", "juror", "host"}
_SUFFIXES = frozenset(["jr", "sr", "ii", "iii", "iv"])
_MAX_FULL_NAME_REPEATS = 3  # occurrences after the short name is first used
_MAX_CANDIDATES = 50


class _NameVariant(NamedTuple):
    """One variant of a speaker's name."""

    name: str
    notes: tuple[str, ...]

    @classmethod
    def from_label(cls, label: Label) -> _NameVariant:
        """Build the variant of `label`, treating a role after a lone surname as the first name."""
        words = [word for word in label.name.split() if word.lower() not in PARTICLES]
        is_inverted = label.role and len(words) == 1
        return cls(f"{label.name}, {label.role}" if is_inverted else label.name, label.notes)

    def __str__(self) -> str:
        return " ".join([self.name, *(f"({note})" for note in self.notes)])

    @property
    def words(self) -> list[str]:
        """The lowercase words, with the first name first also for `Roe, Ann`."""
        before, _, after = self.name.lower().replace(".", " ").partition(",")
        is_inverted = after.strip() not in _SUFFIXES
        return (
            (f"{after} {before}" if is_inverted else f"{before} {after}").replace(",", " ").split()
        )

    def is_short_for(self, full: _NameVariant) -> bool:
        """Return whether this variant abbreviates `full`.

        `ROE` and `A. ROE` abbreviate `ANN ROE (Lab)`, but `CHAIR` does not abbreviate `VICE CHAIR`.
        """
        if self.notes and self.notes != full.notes[: len(self.notes)]:
            return False
        if self.words == full.words:
            return True
        if all(word in _ROLES for word in self.words) or full.name[-1].isdigit():
            return False
        if len(self.words) > 1 and self.words == full.words[:-1] and full.words[-1] in _SUFFIXES:
            return False
        remaining_words = iter(full.words)
        return len(self.name) > 1 and all(
            any(word in (full_word, full_word[0]) for full_word in remaining_words)
            for word in self.words
        )


def resolve_speakers(labels: list[Label]) -> list[str | None]:
    """Return the canonical speaker name of each label, or None for an unnamed label.

    A label resolves to an earlier, longer variant if exactly one matches, and otherwise to itself.
    The names in an export identify accounts, so they are never merged.
    """
    variants = [_NameVariant.from_label(label) for label in labels if not label.format.is_export]
    remaining_counts, canonical = Counter(variants), dict[_NameVariant, _NameVariant]()
    variants_by_word = defaultdict[str, list[_NameVariant]](list)
    for variant in variants:
        if variant not in canonical and variant.words:
            max_repeats = max(_MAX_FULL_NAME_REPEATS, remaining_counts[variant] / 4)
            candidates = [
                full
                for full in variants_by_word[variant.words[-1]][:_MAX_CANDIDATES]
                if variant.is_short_for(full)
                and (variant.words == full.words or remaining_counts[full] < max_repeats)
            ]
            canonical[variant] = candidates[0] if len(candidates) == 1 else variant
            for word in set(variant.words) if canonical[variant] == variant else ():
                variants_by_word[word].append(variant)
        remaining_counts[variant] -= 1
    names = (str(canonical.get(variant, variant)) for variant in variants)
    return [(label.name if label.format.is_export else next(names)) or None for label in labels]
