"""Accuracy of topics, search, NER and sentiment against human labels, for tidytf and its peers.

Each `score_` function returns a score per tool. `benchmarks.quality` prints them.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

import tidytf
from benchmarks import corpora

Embed = Callable[[list[str]], np.ndarray]


def load_minilm() -> Embed:
    """Return an embedding function for all-MiniLM-L6-v2, from the Hugging Face hub."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    repository = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json")).compile()
    model = onnxruntime.InferenceSession(hf_hub_download(repository, "onnx/model.onnx"))

    def embed_text(text: str) -> np.ndarray:
        encoded = tokenizer.encode(text)
        ids = np.array([encoded.ids[: sum(encoded.attention_mask)]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = model.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    return lambda texts: np.array([*map(embed_text, texts)])


def score_topics(frame: pd.DataFrame, embed: Embed | None) -> dict[str, float]:
    """Return the normalized mutual information between each text's `label` and dominant topic."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import normalized_mutual_info_score

    k, texts = frame["label"].nunique(), corpora.make_frame(frame["text"])
    counts = texts.tidytf.count_tokens("word", "text", by="doc")
    dtm = counts.tidytf.cast_dtm("doc", "word", rows=texts["doc"])
    seed_0_topics, seed_1_topics = (
        tidytf.fit_topics(dtm, k, seed=seed).gamma["gamma"].to_numpy().reshape(-1, k).argmax(axis=1)
        for seed in (0, 1)
    )
    weights = TfidfVectorizer(stop_words="english", min_df=5, max_df=0.5).fit_transform(
        texts["text"]
    )
    sklearn_topics = NMF(k, max_iter=1000, random_state=0).fit_transform(weights).argmax(axis=1)
    predictions = {"tidytf": seed_0_topics, "scikit-learn's NMF": sklearn_topics}
    if embed:
        vectors = embed(texts["text"].tolist())
        predictions["MiniLM, k-means"] = KMeans(k, n_init=10, random_state=0).fit_predict(vectors)
    scores = {
        name: normalized_mutual_info_score(frame["label"], predicted)
        for name, predicted in predictions.items()
    }
    return scores | {
        "tidytf's two seeds, with each other": normalized_mutual_info_score(
            seed_0_topics, seed_1_topics
        )
    }


def score_search(prefix: str, embed: Embed | None) -> dict[str, float]:
    """Return nDCG@10 for the Parquet files that start with `prefix`.

    They are `docs` (`id`, `text`), `queries` (`qid`, `text`) and `qrels` (`qid`, `id`).
    """
    import bm25s
    import Stemmer

    docs, queries, qrels = (
        pd.read_parquet(f"{prefix}_{table_name}.parquet")
        for table_name in ("docs", "queries", "qrels")
    )
    query_texts, relevant = queries["text"].tolist(), qrels.groupby("qid")["id"].agg(set)

    def search_with_tidytf(**options: object) -> list:
        hits = docs.tidytf.search(query_texts, "text", operators=False, **options)
        return [hits["id"][hits["query"] == query].tolist()[:10] for query in query_texts]

    def tokenize_and_stem(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    def compute_ndcg(ids: list, relevant_ids: set) -> float:
        discounts = 1 / np.log2(np.arange(10) + 2)
        return (
            discounts[: len(ids)]
            @ [doc_id in relevant_ids for doc_id in ids]
            / discounts[: len(relevant_ids)].sum()
        )

    peer = bm25s.BM25()
    peer.index(tokenize_and_stem(docs["text"].tolist()), show_progress=False)
    top_indices = peer.retrieve(tokenize_and_stem(query_texts), k=10, show_progress=False).documents
    rankings = {
        "tidytf": search_with_tidytf(),
        '`token="words"`': search_with_tidytf(token="words"),
    }
    rankings["bm25s with stems"] = docs["id"].to_numpy()[top_indices].tolist()
    if embed:
        rankings["tidytf, hybrid with MiniLM"] = search_with_tidytf(method="hybrid", embed=embed)
    return {
        name: np.mean([*map(compute_ndcg, ranked_ids, relevant[queries["qid"]], strict=True)])
        for name, ranked_ids in rankings.items()
    }


def score_entities(frame: pd.DataFrame, pipeline: object) -> dict[str, float]:
    """Return exact-mention F1 against the lists in `names`. `language` is an optional column."""
    texts, language = corpora.make_frame(frame["text"]), frame.get("language", ["en"])[0]
    expected = Counter(
        (doc, name) for doc, doc_names in enumerate(frame["names"]) for name in doc_names
    )

    def compute_f1(model: object) -> float:
        entities = texts.tidytf.unnest_names("name", "text", model=model, language=language)
        actual = Counter(
            zip(entities["doc"], entities["written"].str.split().str.join(" "), strict=True)
        )
        return 2 * (actual & expected).total() / (actual.total() + expected.total())

    return {"tidytf": compute_f1(None)} | (
        {"spaCy": compute_f1(pipeline)} if pipeline and language == "en" else {}
    )


def score_sentiment(frame: pd.DataFrame) -> dict[str, float]:
    """Return the proportions of texts whose sentiment has the sign of `label`, and the opposite."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    texts, vader = corpora.make_frame(frame["text"]), SentimentIntensityAnalyzer()
    tidytf_scores = texts.tidytf.unnest_sentiments("text").groupby("doc")["value"].sum()
    scores = {
        "tidytf": tidytf_scores.reindex(texts["doc"], fill_value=0).to_numpy(),
        "vaderSentiment": np.array([vader.polarity_scores(t)["compound"] for t in texts["text"]]),
    }
    return {
        f"{name}, {outcome}": np.mean(np.sign(predicted) == sign * frame["label"].to_numpy())
        for name, predicted in scores.items()
        for outcome, sign in (("right", 1), ("wrong", -1))
    }
