// Sphinx inserts this file into language_data.js, after its `stopwords` (see html_search_scorer).

// A page must contain every query term, so ignore the terms that only phrase a question.
for (const term of ["can", "get", "make", "need", "possible", "use", "using", "want", "way"]) {
  stopwords.add(term);
}

// Sphinx gives most matching pages the same score. The first matching pattern breaks the tie.
const PAGE_BOOSTS = [
  [/^docs\/guide\//, 3],
  [/^docs\/(accuracy|performance|limits|formulas|coming-from-r|tutorial)$/, 1],
  [/^docs\//, 2],
  [/^(CHANGELOG|CONTRIBUTING|tidytf\/)/, -20],
];

var Scorer = {
  score([page, , , , score, , kind]) {
    const [, boost = 0] = PAGE_BOOSTS.find(([pattern]) => pattern.test(page)) ?? [];
    // A query that matches a whole heading, such as "changelog", is never demoted.
    return score + (kind === "title" ? Math.max(boost, 0) : boost);
  },

  // Sphinx's default weights, which a custom scorer must define.
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
