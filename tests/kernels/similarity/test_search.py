import numpy as np
import pandas as pd
import pytest
from helpers import get_rows, use_small_blocks

import tidytf
from tidytf._kernels.similarity import maxscore

HANDBOOK = pd.DataFrame(
    {
        "rule": ["holiday", "parents", "expenses", "laptops"],
        "text": [
            "Staff get 25 days of paid holiday each year.",
            "New parents may take leave for up to six months.",
            "Send receipts to finance within 30 days.",
            "Lock your laptop whenever it is unattended.",
        ],
    }
)


def test_search_ranks_documents_by_matched_terms():
    hits = HANDBOOK.tidytf.search("How many HOLIDAY days, holiday?", "text")
    assert get_rows(hits[["rule", "rank", "matched"]]) == [
        ("holiday", 1, ["holiday", "days"]),
        ("expenses", 2, ["days"]),
    ]


def test_search_matched_column_omits_absent_terms():
    hits = HANDBOOK.tidytf.search("annual leave", "text")
    assert get_rows(hits[["rule", "matched"]]) == [("parents", ["leave"])]


@pytest.mark.parametrize("method", ["bm25", "cosine"])
def test_search_handles_empty_and_missing_inputs(method):
    frame = pd.DataFrame({"text": ["bus", "", None, "bus"], "id": range(4)})
    index = tidytf.SearchIndex(frame, "text", method=method)
    assert index.search("").empty
    assert index.search("unheardof").empty
    assert index.search([]).empty
    assert index.search("bus", k=10**12)["id"].tolist() == [0, 3]
    hits = index.search(["zzz", None, "bus", "bus"], k=1)
    assert get_rows(hits[["query", "id", "rank"]]) == [("bus", 0, 1), ("bus", 0, 1)]


def test_search_tokenizes_queries_like_documents():
    hits = HANDBOOK.tidytf.search("locking laptops", "text", token="word_stems")
    assert hits["matched"].tolist() == [["lock", "laptop"]]


def test_search_index_is_isolated_from_frame_mutation():
    frame = HANDBOOK.copy()
    index = tidytf.SearchIndex(frame, "text")
    frame.loc[0, "rule"] = "changed"
    assert index.search("holiday")["rule"].tolist() == ["holiday"]


def test_search_top_k_is_prefix_of_full_ranking():
    lines = tidytf.austen_books().head(2000).reset_index()
    queries = ["the of and", "elinor", "her mother was", "norland"]
    full_ranking = lines.tidytf.search(queries, "text", k=2000)
    with use_small_blocks(3000, threads=2, batch=50_000):
        assert get_rows(lines.tidytf.search(queries, "text", k=5)) == get_rows(
            full_ranking[full_ranking["rank"] <= 5]
        )


def test_search_hybrid_sums_reciprocal_ranks():
    def embed_texts(texts):
        return [[1.0, 0] if "holiday" in text or "vacation" in text else [0, 1.0] for text in texts]

    index = tidytf.SearchIndex(HANDBOOK, "text", method="hybrid", embed=embed_texts)
    hits = index.search("vacation days")
    assert get_rows(hits[["rule", "score"]]) == [("holiday", 1 / 62 + 1 / 61), ("expenses", 1 / 61)]
    assert index.search(" ").empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "hybrid"}, "needs embed"),
        ({"embed": len}, "no effect"),
        ({"method": "hybrid", "embed": lambda texts: [1.0]}, "one row of finite numbers"),
        ({"method": "cosine", "b": 0}, "no effect"),
        ({"b": 2}, "from 0 to 1"),
    ],
)
def test_search_index_rejects_invalid_options(options, message):
    with pytest.raises(ValueError, match=message):
        tidytf.SearchIndex(HANDBOOK, "text", **options)


def test_search_rejects_existing_score_column():
    with pytest.raises(ValueError, match="'score'"):
        HANDBOOK.assign(score=1).tidytf.search("days", "text")


@pytest.mark.model
def test_search_hybrid_with_real_model_matches_without_shared_terms():
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    repository = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json")).compile()
    model = onnxruntime.InferenceSession(hf_hub_download(repository, "onnx/model.onnx"))

    def embed_text(text):
        encoded = tokenizer.encode(text)
        ids, mask = np.array([encoded.ids], np.int64), np.array([encoded.attention_mask], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        return model.run(None, inputs)[0][mask == 1].mean(axis=0)

    query = "What vacation allowance do employees have?"
    assert HANDBOOK.tidytf.search(query, "text").empty
    hits = HANDBOOK.tidytf.search(
        query, "text", method="hybrid", embed=lambda texts: [embed_text(text) for text in texts]
    )
    assert get_rows(hits[["rule", "matched"]])[0] == ("holiday", [])


def test_search_suggests_k_for_top_k_option():
    with pytest.raises(TypeError, match="no option 'top_k'. The number of hits is k="):
        HANDBOOK.tidytf.search("days", "text", top_k=3)


@pytest.mark.parametrize("method", ["bm25", "cosine"])
@pytest.mark.parametrize("k", [1, 7, 400])
def test_search_with_maxscore_equals_exhaustive_search(method, k, monkeypatch):
    lines = tidytf.austen_books().head(3000)
    texts = lines.groupby(lines.index // 6)["text"].agg(" ".join).tolist()
    index = tidytf.SearchIndex(pd.DataFrame({"text": texts * 2}), "text", method=method)
    queries = [*lines["text"][::15].str.slice(0, 30), "the", "of the and", "xyzzy", "Norland"]
    hits = index.search(queries, k, operators=False)
    monkeypatch.setattr(maxscore, "_MAX_COMMON_TERMS", -1)
    pd.testing.assert_frame_equal(hits, index.search(queries, k, operators=False))


@pytest.mark.parametrize("query", [{"pool": "bus"}, pd.DataFrame({"pool": ["bus"]})])
def test_search_rejects_dict_and_dataframe_queries(query):
    with pytest.raises(TypeError, match="a string or a list"):
        tidytf.search(pd.DataFrame({"text": ["bus", "pool"]}), query, "text")


NOTES = pd.DataFrame(
    {"text": ["What is it about, and what is it for?", "The bus fare rises.", "To be or not."]}
)


@pytest.mark.parametrize(
    ("query", "matched"),
    [
        ("What is known about Fares?", [["fares"]]),
        ("what is known about zebras", []),
        ("to be or not to be", [["to", "be", "or", "not"]]),
        ("what about far*", [["fare"]]),
        ('"what is it" fares', [["what", "is", "it"]]),
    ],
)
def test_search_matches_content_words_of_query(query, matched):
    actual = NOTES.tidytf.search(query, "text")["matched"].tolist()
    assert [sorted(terms) for terms in actual] == [sorted(terms) for terms in matched]


def test_search_default_score_is_bm25_of_stems():
    stems = NOTES.assign(id=[0, 1, 2]).tidytf.count_tokens("stem", "text", "word_stems", by="id")
    weights = stems.tidytf.bind_bm25("stem", "id").set_index("stem")["bm25"]
    hits = NOTES.tidytf.search("the rising fares", "text")
    assert hits["score"].tolist() == pytest.approx([weights["rise"] + weights["fare"]])


@pytest.mark.parametrize(
    "options",
    [{"token": "words"}, {"method": "cosine"}, {"language": "vi"}, {"strip_numeric": True}],
)
def test_search_skips_stemming_when_disabled_or_unsupported(options):
    assert NOTES.tidytf.search("fares", "text", **options).empty


def test_search_stems_french_terms():
    notes = pd.DataFrame({"text": ["Les écoles ferment.", "Où est le bus?"]})
    hits = notes.tidytf.search("que fait l'école", "text", language="fr", strip_accents=True)
    assert hits["matched"].tolist() == [["école"]]
