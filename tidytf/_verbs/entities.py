"""`unnest_names`."""

from collections.abc import Iterable, Mapping

import pandas as pd

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._nlp.language import Normalizer, read_word_list
from tidytf._nlp.markup import Format
from tidytf._nlp.ner import Model, find_names_by_rules, find_names_with_model
from tidytf._pandas import columns, construction
from tidytf._utils.typing import Label
from tidytf._utils.validation import check_string
from tidytf._verbs._common.text_column import read_stripped_texts


def unnest_names(
    frame: pd.DataFrame,
    output: Label,
    input: Label,
    *,
    model: Model | None = None,
    aliases: Mapping[str, str | Iterable[str]] | None = None,
    format: Format = "text",
    language: str = "en",
    strip_url: bool = True,
) -> pd.DataFrame:
    """Extract named entities (NER): each mention of a person, organization or location.

    Without a model, names are detected by capitalization. A sentence-initial word is classified
    from its occurrences in the entire frame, so pass all texts in one call.

    Parameters
    ----------
    frame : DataFrame
    output : label
        The name of the column of names.
    input : label
        The column of texts.
    model : spaCy pipeline or callable, optional
        A function must take a text and return `(start, end, kind)` triples. German, and scripts
        without capitals, need a model. Entities with a numeric or temporal label are excluded.
    aliases : dict, optional
        From a name to its other spellings, as in {"Ann Roe": ["A. Roe", "Mrs. Roe"]}.
    format : {"text", "html", "xml", "latex"}
        Markup is stripped first.
    language : str
        An ISO 639-1 code, such as "fr", or Snowball's name, such as "french".
    strip_url : bool
        Find no names inside URLs. A model still receives the whole text.

    Returns
    -------
    DataFrame
        The other columns, `output`, `written` and, with a model, `kind`. `output` has no title or
        possessive, and a surname alone becomes the one longer name in its text that ends in it.
        `written` is the raw text of the mention.

    See Also
    --------
    pairwise_count : Counts co-occurrences of names.
    count_matches : Counts names that you already know.

    Examples
    --------
    >>> news = pd.DataFrame({"text": ["Mayor Ann Roe sued the Bank of Leeds. Roe's aide left."]})
    >>> news.tidytf.unnest_names("name", "text")
                name        written
    0        Ann Roe        Ann Roe
    1  Bank of Leeds  Bank of Leeds
    2        Ann Roe            Roe
    """
    normalizer = Normalizer(language=language, strip_url=strip_url)
    canonical_names = _read_aliases(aliases)
    texts = buffers.fill_nulls(
        buffers.combine_chunks(read_stripped_texts(frame, input, format)), ""
    )
    detail_labels = ["written"] if model is None else ["written", "kind"]
    other_columns = columns.get_passthrough(frame, input, [output, *detail_labels])
    mentions, *entity_types = (
        [find_names_by_rules(texts, normalizer)]
        if model is None
        else find_names_with_model(texts, model, strip_url=strip_url)
    )
    details = [mentions.name, *entity_types]
    is_name, names = mentions.resolve_names(canonical_names)
    return construction.build_frame(
        [
            *construction.take_with_memory_check(
                other_columns, mentions.row[is_name], "One row for each name"
            ),
            construction.build_strings(dictionary_encoding.decode(names), output),
            *(
                construction.build_strings(values.filter(is_name), name)
                for values, name in zip(details, detail_labels, strict=True)
            ),
        ]
    )


def _read_aliases(aliases: Mapping[str, str | Iterable[str]] | None) -> dict[str, str]:
    """Validate `aliases`, and return a mapping from each alias to its canonical name."""
    if not isinstance(aliases, Mapping | None):
        raise TypeError("aliases must be a dict, such as {'Ann Roe': ['A. Roe']}.")
    canonical_names: dict[str, str] = {}
    for name, variants in (aliases or {}).items():
        check_string("Each key of aliases", name)
        alias_strings = read_word_list(
            "aliases", [variants] if isinstance(variants, str) else variants
        )
        for alias in [name, *alias_strings.to_pylist()]:
            if canonical_names.setdefault(alias, name) != name:
                raise ValueError(
                    f"aliases gives {alias!r} to {canonical_names[alias]!r} and {name!r}."
                )
    return canonical_names
