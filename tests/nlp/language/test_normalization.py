import pandas as pd
import pytest
import regex
from alphabets import EDGE_CASE_CHARACTERS
from helpers import tokenize_text
from hypothesis import given
from hypothesis import strategies as st

import tidytf
from tidytf._arrow import buffers
from tidytf._nlp.language.normalization import NORMALIZATION_INVARIANT, Normalizer
from tidytf._nlp.language.stopwords import load_stopword_lists


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("\u2068Leeds\u2069 Leeds \u202bLeeds\u202c", "en"),
        ("ＮＨＫ NHK", "ja"),
        ("ﾊﾞｽ バス", "ja"),
        ("𝗦𝘁𝗿𝗶𝗸𝗲 Strike Strikℯ", "en"),
        ("don\u02bct don't", "en"),
        ("مدرسة مَدْرَسَة مدرســـة", "ar"),
        ("\u06a9تاب \u0643تاب", "fa"),
        ("بندر\u200cها بندرها", "fa"),
        ('דו"ח דו\u05f4ח', "he"),
        ("informa\u021bie informa\u0163ie", "ro"),
        ("l'aigua aigua", "ca"),
    ],
)
def test_normalize_maps_variants_to_one_term_in_tokens_and_patterns(text, language):
    assert len(set(tokenize_text(text, language=language))) == 1
    assert len(set(tokenize_text(text, language=language, normalize=False))) > 1 or language == "ca"
    frame, variants = pd.DataFrame({"text": [text]}), text.split()
    counts = frame.tidytf.count_matches("word", "text", variants, language=language)
    assert {*counts["n"], *counts["total"]} == {len(variants)}


def test_normalize_preserves_visible_non_joiner():
    assert tokenize_text("می\u200cشود", language="fa") == ["می\u200cشود"]


def test_tokenizers_strip_accents_and_numbers_and_decode_entities():
    assert tokenize_text("État ΌΧΙ йод", strip_accents=True) == ["etat", "οχι", "йод"]
    assert tokenize_text("éducations", "word_stems", language="fr", strip_accents=True) == ["educ"]
    assert tokenize_text("Café.", "sentences", strip_accents=True) == ["cafe."]
    assert tokenize_text("co2 2nd 1,250 ٣", strip_numeric=True) == ["co2", "2nd"]
    assert tokenize_text("Jam &amp; it&#39;s &gt; x&copy", "tweets") == ["jam", "it's", "x", "copy"]


def filter_stopwords(words, *args, **options):
    frame = pd.DataFrame({"word": words})
    return frame.tidytf.remove_stopwords("word", *args, **options)["word"].tolist()


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Er sagt, dass der Bus kommt", "de", "sagt bus kommt"),
        ("Το νερό της πόλης είναι καθαρό", "el", "νερό πόλης καθαρό"),
        ("orașul și satul", "ro", "orașul satul"),
        ("автобус і трамвай від", "uk", "автобус трамвай"),
        ("los Estados Unidos", "es", "estados unidos"),
        ("Il a un vélo", "fr", "vélo"),
        ("wij hebben onze fiets", "nl", "fiets"),
        ("des avions cet été", "fr", "avions été"),
        ("kerajaan dan rakyat", "ms", "kerajaan rakyat"),
        ("شہر میں نہیں", "ur", "شہر"),
    ],
)
def test_remove_stopwords_uses_default_list_of_language(text, language, expected):
    assert (
        filter_stopwords(tokenize_text(text, language=language), language=language)
        == expected.split()
    )


def test_get_stopwords_returns_r_lists_without_mojibake():
    assert "estados" in tidytf.get_stopwords("es")["word"].tolist()
    for code in ("bg", "cs", "hu", "it", "pl", "uk", "ur"):
        for word in load_stopword_lists()["stopwords-iso"][code].to_pylist():
            assert regex.fullmatch(r"[\pL' .-]+", word)
            assert not regex.search("[ãåðñ]", word)


def test_remove_stopwords_normalizes_list_like_tokens():
    assert filter_stopwords(["mr", "c", "bus"], ["Mr.", "c++"]) == ["c", "bus"]
    assert filter_stopwords(["d'une", "etait", "bus"], language="fr", strip_accents=True) == ["bus"]
    assert filter_stopwords(tokenize_text("very housing because", "word_stems"), stems=True) == [
        "hous"
    ]
    terms = ["not", "not good", "of it", "bank of england"]
    assert filter_stopwords(terms, keep=["Not", "Bank of England"]) == [
        "not",
        "not good",
        "bank of england",
    ]


def test_sentences_split_between_abbreviation_and_sentence_starter():
    sentences = [
        "She left the U.S.",
        "They met the U.S. Senate at 5 p.m.",
        "It is, e.g. The Times.",
    ]
    assert tokenize_text(" ".join(sentences), "sentences", to_lower=False) == sentences


def test_fold_strings_arrow_fast_path_matches_python():
    characters = regex.findall(f"[{NORMALIZATION_INVARIANT}]", "".join(map(chr, range(0x20000))))
    assert len(characters) > 30_000
    both_cases = "".join(characters) + "".join(characters).lower()
    assert not regex.search(r"[^\p{NFC_QC=Y}]|\P{ccc=0}", both_cases)
    texts = [f"É{c}" for c in characters]
    assert Normalizer().fold_strings(buffers.from_python(texts)).to_pylist() == [
        *map(Normalizer().fold_text, texts)
    ]


@given(
    st.lists(st.text(EDGE_CASE_CHARACTERS, max_size=4), max_size=8),
    st.builds(
        Normalizer, st.booleans(), st.booleans(), st.sampled_from(["en", "tr"]), st.booleans()
    ),
)
def test_fold_strings_matches_fold_text(texts, normalizer: Normalizer):
    folded = normalizer.fold_strings(buffers.from_python(texts))
    assert folded.to_pylist() == [*map(normalizer.fold_text, texts)]


def test_remove_stopwords_drops_ngram_with_leading_or_trailing_stopword():
    assert filter_stopwords(["cost of living", "of living", "cost of", "bus"]) == [
        "cost of living",
        "bus",
    ]


@pytest.mark.parametrize(
    ("token", "options", "expected"),
    [
        ("words", {}, ["buses", "run"]),
        ("words", {"to_lower": False}, ["Buses", "run"]),
        ("word_stems", {}, ["buse", "run"]),
        ("tweets", {}, ["buses", "run"]),
        ("ngrams", {"n": 2}, ["buses run"]),
        ("skip_ngrams", {"n_min": 2}, ["buses run"]),
        ("phrases", {}, ["buses run"]),
    ],
)
def test_stopwords_true_applies_default_list(token, options, expected):
    assert tokenize_text("Only because Buses run", token, stopwords=True, **options) == expected
    assert tokenize_text("it is", token, stopwords=False, **options)
