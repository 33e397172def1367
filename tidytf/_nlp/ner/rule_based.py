"""Rule-based named-entity recognition from capitalization.

Each word and separator is encoded as a one-byte tag, and `_MENTION` matches the tag sequence.
`token_tags.py` defines the tags. In addition, "H" is a mid-sentence "The", as in The Hague, and ";"
is the period that ends a sentence after an initialism such as AT&T.
"""

import re
from typing import NamedTuple

import numpy as np

from tidytf._arrow import buffers, interning
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import MultiMap, find_row_indices
from tidytf._nlp.language import Normalizer
from tidytf._nlp.ner import token_tags
from tidytf._nlp.ner.capitalization import CaseFeatureExtractor, CaseFeatures
from tidytf._nlp.ner.coreference import Mentions
from tidytf._nlp.ner.word_features import WordFeatures
from tidytf._nlp.segmentation import TokenBlock, locate_tokens, scanner
from tidytf._utils import parallel
from tidytf._utils.typing import Bytes, Ints, Mask, Strings

_WORD = r"(?:[NCBI]|O(?!(?: O)* T)|K(?=(?: [NCO])* B))"
_CONTINUATION = (
    rf"[ .&-]{_WORD}|(?: [pq]){{1,2}}[ -]{_WORD}|(?<=[CK])'{_WORD}|[ .&-]S|-9|(?: c)+ {_WORD}"
)
_FINAL_WORD = r"(?:[ .](?:K(?![ .][NCI])|M(?![ .]9))(?: S)?)?"
_NAME_SEQUENCE = rf"(?:H )?(?:n |M (?=N)|p[ -](?:p )?)?{_WORD}(?:{_CONTINUATION})*+{_FINAL_WORD}"
_TITLES = r"(?:O )*[TK](?:[ .-][TK]| o (?:t )?O| O)*+"
_WITH_AND = r"(?<=t )[CO](?: [CO])? a(?: [NCO]){1,4} B"  # the Food and Drug Administration
_WITH_OF = (  # the Bank of Leeds, but not Ann Roe of Leeds
    rf"(?:(?<=t )(?:{_NAME_SEQUENCE}|K)|(?=H){_NAME_SEQUENCE}|[NCO]|(?:{_WORD} ){{,4}}B)"
    rf"(?:(?: o (?:t )?|(?<=B) f ){_NAME_SEQUENCE})++"
    r"(?:(?<=[CO]) a(?: [COB])++(?! N))?"  # of Health and Human Services
)
_UNTITLED_NAME = rf"{_WITH_AND}|{_WITH_OF}|{_NAME_SEQUENCE}|K(?![ .][A-Z])"
_MENTION = re.compile(
    rf"(?=[A-Znp])(?:({_UNTITLED_NAME})|{_TITLES}(?:[ .]({_NAME_SEQUENCE}|[MK]))?)".encode()
)
_MENTION_SEPARATORS = b" .&'-"  # all that `_MENTION` reads
_PERSON = "^[NIKM][^aofn9BO&]*[NCKM](?: S)?$"
_INITIALISM = r"^(?:\p{Lu}{1,4}&\p{Lu}{1,3}|[B-HJ-Z] & [B-HJ-Z])(?:['’]s)?$"
_MIN_WRAPPED_LINE_LENGTH = 50  # bytes; a shorter line ends in a hard line break


class _TaggedBlock(NamedTuple):
    """A block with its separator tags and the features of its capitalized words."""

    block: TokenBlock
    separator_tags: Bytes
    positions: Ints
    codes: Ints
    rows: Ints
    capitalization: CaseFeatures


def find_names_by_rules(texts: Strings, normalizer: Normalizer) -> Mentions:
    """Return the name mentions in `texts`, using all of the texts as corpus evidence."""
    features = WordFeatures.from_tokens(locate_tokens(texts, normalizer))
    located, analyzer = features.located, CaseFeatureExtractor(features.located)

    def tag_block(block: TokenBlock) -> _TaggedBlock:
        separators = block.get_separators_before(
            np.arange(len(block.codes)), Normalizer(to_lower=False)
        )
        positions = np.flatnonzero(features.has_capital[block.codes])
        capitalization = analyzer.extract_features(block, separators, positions, positions)
        rows = block.first_row + block.get_text_indices(positions)
        separator_tags = _tag_separators(block, features, separators)
        capitalization.may_start_sentence[
            (separator_tags[positions] == ord("~")) & ~capitalization.in_headline
        ] = False
        capitalization.may_start_sentence[separator_tags[positions] == ord(";")] = True
        separator_tags[separator_tags == ord("~")] = ord(" ")
        return _TaggedBlock(
            block, separator_tags, positions, block.codes[positions], rows, capitalization
        )

    tagged_blocks = located.map_blocks(tag_block)
    codes, rows = (
        np.concatenate(item)
        for item in zip(*((item.codes, item.rows) for item in tagged_blocks), strict=True)
    )
    is_name = _classify_capitalized_words(
        CaseFeatures.concatenate([item.capitalization for item in tagged_blocks]),
        codes,
        rows,
        features,
    )
    name_masks = np.split(is_name, np.cumsum([len(item.positions) for item in tagged_blocks])[:-1])
    return Mentions.concatenate(
        parallel.map_blocks(
            lambda i: _extract_mentions(tagged_blocks[i], name_masks[i], features),
            range(len(tagged_blocks)),
        )
    )


def _classify_capitalized_words(
    capitalization: CaseFeatures, codes: Ints, rows: Ints, features: WordFeatures
) -> Mask:
    """Return whether each capitalized word is part of a name or is a title."""
    capitalization = capitalization._replace(
        is_capitalized=np.ones(len(codes), bool),
        may_start_sentence=capitalization.may_start_sentence | features.is_all_caps[codes],
    )
    is_name = capitalization.classify_names(
        features.term_codes.take(codes), rows, features.lowercase_counts
    )
    name_tags = features.name_tags[codes]
    has_next = buffers.get_byte_lengths(capitalization.next_name) > 0
    is_name |= np.isin(name_tags, list(b"TKIt")) | (name_tags == ord("B")) & (
        has_next | capitalization.in_headline
    )
    # Without corpus evidence, fall back to the English word list.
    is_name |= features.is_likely_name[codes] & ~(
        capitalization.in_headline & features.is_acronym[codes]
    )
    may_start_name = features.may_start_name[codes]
    may_start_name[:-1] |= (
        (name_tags[1:] == ord("B")) & has_next[:-1] & (name_tags[:-1] != ord("c"))
    )
    is_name |= (
        may_start_name & has_next & ~features.is_all_caps[codes] & ~capitalization.in_headline
    )
    is_name[:-1] |= may_start_name[:-1] & has_next[:-1] & is_name[1:]
    is_name[1:] |= may_start_name[1:] & has_next[:-1] & is_name[:-1]
    return is_name


def _is_single_letter(block: TokenBlock, positions: Ints) -> Mask:
    is_single: Mask = block.ends[positions] - block.starts[positions] == 1
    return is_single


def _tag_separators(block: TokenBlock, features: WordFeatures, separators: EncodedStrings) -> Bytes:
    """Return the tag of the separator before each word, plus a final sentinel."""
    tags = np.append(
        token_tags.tag_by_patterns(separators.strings, token_tags.SEPARATOR_PATTERNS)[
            separators.codes
        ],
        np.uint8(0),
    )
    periods = np.flatnonzero(tags == ord("."))
    tags[periods[~features.located.is_abbreviation[block.codes[periods - 1]]]] = ord("!")
    is_after_initialism = (tags[periods - 1] == ord("&")) & _is_single_letter(block, periods - 1)
    tags[periods[is_after_initialism]] = ord(";")
    tags[block.mark_first_words()] = ord("\n")
    wraps, newlines = np.flatnonzero(tags == ord("~")), np.flatnonzero(block.data == ord("\n"))
    ends = block.ends[wraps - 1]
    is_wrapped = ends - newlines[np.searchsorted(newlines, ends) - 1] > _MIN_WRAPPED_LINE_LENGTH
    tags[wraps[~is_wrapped | (tags[wraps + 1] == ord(":"))]] = ord("\n")
    tags[1:][features.is_possessive[block.codes] & (tags[1:] == ord(" "))] = ord("'")
    return tags


def _mark_ampersand_names(tags: Bytes, tagged: _TaggedBlock, features: WordFeatures) -> None:
    """Update `tags` in place for capitalized words that "&" joins, as in AT&T and Marks & Co."""
    block = tagged.block
    right = tagged.positions[tagged.separator_tags[tagged.positions] == ord("&")]
    right = right[features.has_capital[block.codes[right - 1]]]
    left = right - 1
    # A common word at the start of a sentence belongs to the name after the ampersand.
    is_prefix = (features.name_tags[block.codes[left]] == ord("N")) & (tags[right] == ord("N"))
    tags[left[is_prefix & (tags[left] == ord("w"))]] = ord("C")

    pairs = buffers.from_spans(block.data, block.starts[left], block.ends[right])
    is_initialism = buffers.match_regex(pairs, _INITIALISM)
    is_initialism &= (tagged.separator_tags[left] != ord("@")) & (
        tagged.separator_tags[right + 1] != ord("@")
    )
    is_common = buffers.is_in(pairs, buffers.from_python(token_tags.COMMON_INITIALISMS))
    for side in left, right:
        tags[side[is_initialism]] = np.where(is_common[is_initialism], ord("w"), ord("N"))


def _match_mentions(tag_sequence: Bytes) -> Ints:
    """Return the title start, name start and name end of each `_MENTION` match, as three rows.

    The pattern never reads past a plain word or an unlisted separator. So it runs, with the GIL,
    only once on each distinct run of the other tags.
    """
    is_readable = tag_sequence != ord("w")
    is_readable[::2] = scanner.is_in_set(tag_sequence[::2], _MENTION_SEPARATORS)
    is_readable[2:-1:2] &= is_readable[1:-2:2] & is_readable[3::2]
    starts, ends = scanner.find_runs(is_readable)
    runs = interning.intern_spans(buffers.pad_with_newlines(tag_sequence)[1:], starts, ends)
    lines, offsets = buffers.to_lines(interning.merge_blocks([runs])[1])
    matches = [
        (m.start(), *m.span(m.lastindex)) for m in _MENTION.finditer(lines.data) if m.lastindex
    ]
    spans = np.array(matches, np.int64).reshape(-1, 3).T
    codes = find_row_indices(offsets, spans[0])
    matches_by_code = MultiMap.from_pairs(codes, np.arange(len(codes)), len(offsets) - 1)
    run_indices, match_indices = matches_by_code.lookup_values(runs.codes)
    return np.asarray((spans - offsets[codes])[:, match_indices] + starts[run_indices])


def _extract_mentions(tagged: _TaggedBlock, is_name: Mask, features: WordFeatures) -> Mentions:
    """Return the mentions in a block. `is_name` has one value per capitalized word."""
    block = tagged.block
    separator_tags = tagged.separator_tags
    positions = tagged.positions[is_name]
    tags, name_tags = features.word_tags[block.codes], features.name_tags[tagged.codes[is_name]]
    is_pronoun = (name_tags == ord("I")) & np.isin(block.data[block.starts[positions]], list(b"IA"))
    is_pronoun &= ~np.isin(separator_tags[positions + 1], list(b".&-"))
    tags[positions] = np.where(
        is_pronoun
        | (separator_tags[positions] == ord("@"))
        | (block.data[block.ends[positions]] == ord("@")),
        ord("w"),
        name_tags,
    )
    tags[
        positions[(name_tags == ord("t")) & ~tagged.capitalization.may_start_sentence[is_name]]
    ] = ord("H")
    _mark_ampersand_names(tags, tagged, features)
    tag_sequence = np.empty(2 * len(tags) + 1, np.uint8)
    tag_sequence[::2], tag_sequence[1::2] = separator_tags, tags
    title_starts, first_words, last_words = _match_mentions(tag_sequence)
    shape_codes, shapes = interning.intern_strings(
        buffers.from_spans(tag_sequence, first_words, last_words)
    )
    title_starts, first_words, last_words = title_starts // 2, first_words // 2, last_words // 2 - 1

    is_label = np.isin(separator_tags[title_starts], list(b"\n-")) & (
        separator_tags[last_words + 1] == ord(":")
    )
    is_selected = ~is_label & buffers.match_regex(shapes, "[NCBOMK]")[shape_codes]
    title_starts = title_starts[is_selected]
    first_words = first_words[is_selected]
    last_words = last_words[is_selected]
    shape_codes = shape_codes[is_selected]
    first_codes, last_codes = block.codes[first_words], block.codes[last_words]
    starts = block.starts[first_words] + features.prefix_lengths[first_codes]
    ends = block.ends[last_words] - features.suffix_lengths[last_codes]
    ends_initialism = (separator_tags[last_words] == ord("&")) & _is_single_letter(
        block, last_words
    )
    ends += features.includes_period[last_codes] & (block.data[ends] == ord(".")) & ~ends_initialism

    is_titled = title_starts < first_words
    previous_tags = np.where(separator_tags[title_starts] == ord(" "), tags[title_starts - 1], 0)
    is_person = buffers.match_regex(shapes, _PERSON)[shape_codes] & ~features.is_acronym[last_codes]
    is_person &= features.may_be_first_name[first_codes] & ~np.isin(previous_tags, list(b"ti"))
    return Mentions(
        block.first_row + block.get_text_indices(first_words),
        buffers.from_spans(
            block.data, np.where(is_titled, block.starts[title_starts], starts), starts
        ),
        buffers.from_spans(block.data, starts, ends),
        is_titled | is_person,
        ~is_titled & (previous_tags == ord("i")),
        ~is_titled & buffers.match_regex(shapes, "^[CBOK]$")[shape_codes],
    )
