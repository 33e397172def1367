"""`unnest_names`. The expected values are the natural reading of each example."""

import pandas as pd
import pytest
from helpers import get_rows, import_or_skip, use_small_blocks
from hypothesis import given
from hypothesis import strategies as st


def run_unnest_names(*texts, **options):
    frame = pd.DataFrame({"id": range(len(texts)), "text": pd.Series(texts, dtype=object)})
    return frame.tidytf.unnest_names("name", "text", **options)


def extract_names(*texts, **options):
    return "; ".join(run_unnest_names(*texts, **options)["name"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yesterday Mayor Ann Roe met the Bank of Leeds on Monday.", "Ann Roe; Bank of Leeds"),
        ("We asked Ann Roe of Leeds.", "Ann Roe; Leeds"),
        ("Mark Roe spoke. Visit Leeds. Dear Ann, I'm off.", "Mark Roe; Leeds; Ann"),
        ("It was U.S. Secretary of State Jo Kerr.", "U.S.; Jo Kerr"),
        ("He met Foreign Minister Li and Gen. Cole.", "Li; Cole"),
        (
            "She left General Motors for the Justice Department.",
            "General Motors; Justice Department",
        ),
        ("We read Stephen King. They like King.", "Stephen King; Stephen King"),
        ("So said the Food and Drug Administration.", "Food and Drug Administration"),
        ("It hit the United States and Canada.", "United States; Canada"),
        ("We saw George W. Bush and Ann Roe Jr. there.", "George W. Bush; Ann Roe Jr."),
        ("It is Theresa May's turn in May, on May 5.", "Theresa May"),
        ("A London-based firm sold Coca-Cola to Roe & Co.", "London; Coca-Cola; Roe & Co."),
        ("It is Britain's Tony Blair, at _Mansfield_.", "Britain; Tony Blair; Mansfield"),
        ("We saw Vincent van Gogh. We liked Van Gogh.", "Vincent van Gogh; Vincent van Gogh"),
        ("Tell us what the US and the FBI did. It is NOT fair, and not new.", "US; FBI"),
        ("We love Leeds.\nLEEDS WINS THE CUP AGAIN", "Leeds; Leeds"),
        ("Subject: fares\nANN ROE: write to Bo@Leeds.org or @Cy, said Di.", "Di"),
        (f"{'word ' * 12}Ann\nRoe\nFares", "Ann Roe"),
        ("She wrote for The Guardian. The bus was late.", "Guardian"),
        ("The buses are late. Fix them. Crime is bad. I think so. Thanks!", ""),
        ("Council Votes To Raise Bus Fares", ""),
        ("", ""),
    ],
)
def test_unnest_names_detects_names_by_capitalization(text, expected):
    assert extract_names(text) == expected


def test_unnest_names_classifies_sentence_initial_word_from_corpus():
    assert extract_names("Reading won.") == ""
    assert extract_names("Reading won.", "We went to Reading.") == "Reading; Reading"
    assert extract_names("Reading won.", "We went to Reading.", "I like reading.") == "Reading"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We met Ann Roe. Roe's plan failed.", "Ann Roe"),
        ("We met Ann Roe and Bo Roe. We liked Roe.", "Roe"),
        ("We met Ann Roe, then Mr. Roe and Mrs. Roe.", "Roe"),
        ("We met Miss Ann, who is Ann Roe, and Mr. Roe.", "Roe"),
        ("We left New York for York.", "York"),
        ("We left the Bank of Leeds for Leeds.", "Leeds"),
        ("We met George Washington in Washington.", "Washington"),
        ("It helps African Americans, and all Americans.", "Americans"),
    ],
)
def test_unnest_names_resolves_only_unambiguous_surnames(text, expected):
    assert run_unnest_names(text)["name"].iloc[-1] == expected


def test_unnest_names_does_not_resolve_across_texts_or_frequent_names():
    assert extract_names("We met Ann Roe.", "We met Roe.") == "Ann Roe; Roe"
    assert (
        run_unnest_names(*["We love Kenya."] * 10, "We saw Safari Kenya and Kenya.")["name"].iloc[
            -1
        ]
        == "Kenya"
    )


def test_unnest_names_aliases_override_resolution():
    aliases = {"Ann Roe": ["A. Roe", "Ann R0e"], "Bo Roe": "Mr. Roe"}
    result = run_unnest_names(
        "We met Ann R0e and A. Roe. We like Roe.", "We met Mr. Roe.", aliases=aliases
    )
    assert get_rows(result[["name", "written"]]) == [
        ("Ann Roe", "Ann R0e"), ("Ann Roe", "A. Roe"), ("Ann Roe", "Roe"), ("Bo Roe", "Roe"),
    ]  # fmt: skip
    with pytest.raises(ValueError, match="gives 'X' to 'A' and 'B'"):
        run_unnest_names("", aliases={"A": "X", "B": "X"})
    with pytest.raises(TypeError, match="dict"):
        run_unnest_names("", aliases=["A"])


def test_unnest_names_supports_french_spanish_and_russian():
    assert (
        extract_names("Hier, l'avis d'Anne Roux a plu à l'Europe.", language="fr")
        == "Anne Roux; Europe"
    )
    assert extract_names("El lunes habló el Banco de España.", language="es") == "Banco de España"
    assert extract_names("Вчера мы видели Анну Петрову.", language="ru") == "Анну Петрову"


@pytest.mark.parametrize(
    ("text", "language", "reason"),
    [
        ("Der Bus fährt nach Bonn.", "de", "German"),
        ("Der Bus ist nicht da, und das Taxi ist nicht frei. " * 3, "en", "German"),
        ("北京很大", "en", "no capitals"),
        ("Tel Aviv", "he", "no capitals"),
        ("we met ann roe. " * 300, "en", "one letter case"),
        ("WE MET ANN ROE. " * 300, "en", "one letter case"),
    ],
)
def test_unnest_names_requires_model_if_case_is_uninformative(text, language, reason):
    with pytest.raises(ValueError, match=f"{reason}.*model="):
        run_unnest_names(text, language=language)


FRAGMENTS = "Ann|Roe|Mr.|of|the|The|Bank|é|É|'s| | | |\n|. |-|_|I|US|7th|:".split("|")


@given(st.lists(st.none() | st.lists(st.sampled_from(FRAGMENTS)).map("".join), max_size=5))
def test_unnest_names_returns_substrings_independent_of_block_size(texts):
    result = run_unnest_names(*texts)
    assert all(name and written in texts[row] for row, name, written in get_rows(result))
    with use_small_blocks():
        assert get_rows(run_unnest_names(*texts)) == get_rows(result)


def test_unnest_names_accepts_callable_model():
    text = "é: dr. ann roe left the bank monday, said roe's aide"
    spans = [(42, 47, "PER"), (3, 14, "PER"), (20, 28, "ORG"), (29, 35, "DATE")]
    assert get_rows(run_unnest_names(text, None, model=lambda _: spans, language="de")) == [
        (0, "ann roe", "ann roe", "PER"),
        (0, "bank", "bank", "ORG"),
        (0, "ann roe", "roe", "PER"),
    ]
    assert list(run_unnest_names(text, model=lambda _: [])) == ["id", "name", "written", "kind"]
    with pytest.raises(ValueError, match="triples"):
        run_unnest_names(text, model=lambda _: [(0, 999, "PER")])
    with pytest.raises(TypeError, match="spacy.load"):
        run_unnest_names(text, model="en_core_web_sm")


def test_unnest_names_chunks_texts_over_spacy_max_length():
    pipeline = import_or_skip("spacy").blank("en")
    labels = {"Ann Roe": "PERSON", "Roe": "PERSON", "Leeds": "GPE", "Monday": "DATE"}
    pipeline.add_pipe("entity_ruler").add_patterns(
        [{"label": v, "pattern": k} for k, v in labels.items()]
    )
    pipeline.max_length = 100
    result = run_unnest_names(
        "Ann Roe left Leeds on Monday. Then Roe came back. " * 50, "Roe", model=pipeline
    )
    assert get_rows(result.tidytf.count("name", "kind")) == [
        ("Ann Roe", "PERSON", 100), ("Leeds", "GPE", 50), ("Roe", "PERSON", 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was opposed by AT&T and by Verizon.", "AT&T; Verizon"),
        ("AT&T's rating from S&P fell.", "AT&T; S&P"),
        ("She left Texas A&M for PG&E, and then H & M.", "Texas A&M; PG&E; H & M"),
        ("We asked AT&T. Verizon left S&P. Prices fell.", "AT&T; Verizon; S&P"),
        ("Johnson & Johnson was sued.", "Johnson & Johnson"),
        ("Marks & Spencer closed a shop.", "Marks & Spencer"),
        ("We asked Procter & Gamble. We also asked Gamble.", "Procter & Gamble; Gamble"),
        ("We held a Q&A on R&D, with tea & cake.", ""),
    ],
)
def test_unnest_names_joins_words_at_ampersand(text, expected):
    assert extract_names(text) == expected


@pytest.mark.parametrize(
    "label", ["TME", "MSR", "DATETIME", "NUMERIC_VALUE", "B-DATE", "timex3", "QT", "phoneNumber"]
)
def test_unnest_names_excludes_numeric_labels(label):
    assert extract_names("two days", model=lambda _: [(0, 8, label)]) == ""


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [("2024", "FECHA", ""), ("1984", "WORK_OF_ART", "1984"), ("Ann", "CANDIDATE", "Ann")],
)
def test_unnest_names_requires_letter_for_unknown_labels(text, label, expected):
    assert extract_names(text, model=lambda _: [(0, len(text), label)]) == expected


def test_unnest_names_skips_urls():
    texts = ["é", "We met José Roe https://example.org/Leeds today"]

    def find_entities(text):
        return [(7, 25, "PER"), (36, 41, "LOC")] if len(text) > 1 else []

    assert extract_names(*texts) == extract_names(*texts, model=find_entities) == "José Roe"
    assert extract_names(*texts, model=find_entities, strip_url=False).endswith("; Leeds")
