"""Selection of the speaker labels among the candidates, by the statistics of their text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from tidytf._nlp.language import PARTICLES, TITLES
from tidytf._nlp.transcripts.label_formats import AFTER_SENTENCE, LABEL_FORMATS, Evidence
from tidytf._nlp.transcripts.labels import Label, LabelMatcher
from tidytf._nlp.transcripts.non_speech import compile_regex

_FIELD_NAMES = frozenset(
    """abstract action address again agenda also and appearances attendees author background but
    caption cc chapter conclusion contact correction date description distribution duration
    e-mail edit email example except fact fax fifth figure file finally first fourth from here
    hint however important item keywords last lines link listen location look nb next no note
    notes now number one organization p.s. page part participants phone point present problem ps
    quote re reason received remember result second section see sent so source sources step
    subject summary table tags tel third three time tip title to today topic total transcript
    two update url warning well yes""".split()
)
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b")
_MIN_NAMED_FRACTION = 0.1  # of a chat's labels; the others are system messages
_PERIOD_LABEL_WEIGHT = 5  # relative to colon labels, which are more frequent outside transcripts
_MAX_MEAN_TURN_LENGTH = 3000  # in characters; applies if no label recurs
_MAX_CONNECTOR_LENGTH = 4  # in letters, as for "of" and "with" in a role


def find_speaker_labels(text: str) -> list[Label]:
    """Return the speaker labels of `text`, in order and without overlaps."""
    matcher = LabelMatcher(text)
    for format in (format for format in LABEL_FORMATS if format.is_export):
        labels = _select_by_syntax(matcher.find_labels(format), [], text)
        if _has_recurring_speaker(labels):
            preamble = text[: labels[0].start]
            if not _has_recurring_speaker(_select_labels(LabelMatcher(preamble), preamble)):
                return labels
    return _select_labels(matcher, text)


def _select_labels(matcher: LabelMatcher, text: str) -> list[Label]:
    """Return the labels of all formats for which `text` has the required evidence."""
    accepted: list[Label] = []
    for evidence, select in _SELECTORS.items():
        formats = _FORMATS_BY_EVIDENCE[evidence]
        candidates = (label for format in formats for label in matcher.find_labels(format))
        accepted = select(candidates, accepted, text)
    labels: list[Label] = []
    for label in sorted(accepted, key=lambda label: label.start):  # stable: the first accepted wins
        if not labels or label.start >= labels[-1].end:
            labels.append(label)
    return labels


def _select_by_name(matches: Iterable[Label], accepted: list[Label], text: str) -> list[Label]:
    """Exclude form fields, salutations and prose."""
    candidates = [*filter(_is_plausible_label, matches)]
    labels = [label for label in candidates if label.is_marked or not _is_field_name(label.name)]
    name_counts = Counter(label.name for label in labels)
    uppercase_count = sum(_is_uppercase_name(label.name) for label in labels)
    fields = {label.name for label in candidates} - name_counts.keys()
    is_form = len(fields) > max(len(_select_recurring_labels(labels)) + uppercase_count, 1)
    is_prose = len(text) > _MAX_MEAN_TURN_LENGTH * len(labels) and not _select_recurring_labels(
        labels
    )
    get_text_words = cache(lambda: set(re.findall(r"[^\W\d]+", text)))

    def is_speaker(label: Label) -> bool:
        words = label.name.lower().replace(".", "").split()
        if label.is_marked or _is_uppercase_name(label.name):
            return True
        if words[0] in TITLES or label.name[-1].isdigit():
            return not is_form
        if name_counts[label.name] > 1:
            return True
        is_salutation = len(labels) == 1 and text[label.end : label.end + 1] in "\r\n"
        if is_form or is_salutation or is_prose or 2 * uppercase_count > len(labels):
            return False
        if not compile_regex(AFTER_SENTENCE).match(text, label.start):
            return False
        return not get_text_words().issuperset(words)  # "Key Points:" or "Remember:"

    return [*accepted, *filter(is_speaker, labels)]


def _select_by_title(matches: Iterable[Label], accepted: list[Label], text: str) -> list[Label]:
    candidates = [*matches]
    name_counts = Counter(label.name for label in candidates)
    recurring = [name for name in name_counts if name_counts[name] > 2]

    def is_speaker(name: str) -> bool:
        if len(name) == 1:
            return name_counts["Q"] > 1
        return bool(re.search(r"[A-Z]{2}", name)) or (
            len(recurring) > 1 and (name in recurring or not name.startswith("The "))
        )

    labels = [label for label in candidates if is_speaker(label.name)]
    qa_labels = [label for label in labels if len(label.name) == 1]
    # Parliamentary records quote letters and bills, whose headings end in a colon.
    weight = _PERIOD_LABEL_WEIGHT * (len(labels) - len(qa_labels))
    return labels if weight > len(_select_recurring_labels(accepted)) else accepted + qa_labels


def _select_by_syntax(matches: Iterable[Label], accepted: list[Label], text: str) -> list[Label]:
    labels = [*matches]
    named_count = sum(bool(label.name) and not _LOG_LEVEL.search(label.name) for label in labels)
    return accepted + labels if named_count >= _MIN_NAMED_FRACTION * len(labels) else accepted


def _select_in_captions(matches: Iterable[Label], accepted: list[Label], text: str) -> list[Label]:
    return [*accepted, *matches] if any(label.is_marked for label in accepted) else accepted


def _select_introduced(matches: Iterable[Label], accepted: list[Label], text: str) -> list[Label]:
    names = {
        name
        for label in accepted
        if label.format.evidence is Evidence.NAME and _is_uppercase_name(label.name)
        for name in (label.name, label.name.rpartition(" ")[2])
    }
    return accepted + [
        label
        for label in (matches if names else ())
        if label.name in names or (" " in label.name and label.role.isupper())
    ]


def _select_by_majority(matches: Iterable[Label], accepted: list[Label], text: str) -> list[Label]:
    labels = [
        label
        for label in matches
        if not (_is_field_name(label.name) or _LOG_LEVEL.match(label.name))
    ]
    is_dialogue = len({label.name for label in labels}) > 1 and (
        2 * len(_select_recurring_labels(labels)) > len(re.findall(r"\S.*", text))
    )
    return accepted + labels if is_dialogue else accepted


_FORMATS_BY_EVIDENCE = {
    evidence: [format for format in LABEL_FORMATS if format.evidence is evidence]
    for evidence in Evidence
}
_SELECTORS: dict[Evidence, Callable[[Iterable[Label], list[Label], str], list[Label]]] = {
    Evidence.NAME: _select_by_name,
    Evidence.TITLE: _select_by_title,
    Evidence.SYNTAX: _select_by_syntax,
    Evidence.CAPTIONS: _select_in_captions,
    Evidence.INTRODUCTION: _select_introduced,
    Evidence.MAJORITY: _select_by_majority,
}
"""Applied in order. Each maps the candidates and the labels accepted so far to the new labels."""


def _has_recurring_speaker(labels: list[Label]) -> bool:
    names = [label.name for label in labels if label.name]
    return len(set(names)) < len(names)


def _is_plausible_label(label: Label) -> bool:
    """Return False for prose such as "Well, here is the thing:" and "3 Things:"."""
    if _LOG_LEVEL.fullmatch(label.name):
        return False
    if _is_uppercase_name(label.name) and (" " in label.name or not label.role):
        return True
    lowercase_words = [word for word in label.role.split() if word[0].islower()]
    is_prose = any(
        len(word) > _MAX_CONNECTOR_LENGTH or label.role.endswith(word) for word in lowercase_words
    )
    return not (is_prose or label.is_numbered)


def _is_uppercase_name(name: str) -> bool:
    """Return whether `name` is uppercase, allowing for "McCAIN" and "DE la ROSA"."""
    words = [word for word in name.split() if word not in PARTICLES]
    return name[:1].isupper() and all(word[-2:] == word[-2:].upper() for word in words)


def _is_field_name(name: str) -> bool:
    first_word, *remaining_words = name.lower().split() or [""]
    return first_word in ("by", "dear") or (
        first_word in _FIELD_NAMES and all(map(str.isdigit, remaining_words))
    )


def _select_recurring_labels(labels: list[Label]) -> list[Label]:
    name_counts = Counter(label.name for label in labels)
    return [label for label in labels if name_counts[label.name] > 1]
