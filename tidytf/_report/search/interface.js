
// The search box, its results, and the dialog with a whole text. Text is only ever set as text nodes.

const QUOTE_COUNT = 5, MORE_QUOTE_COUNT = 20, CONTEXT_WORDS = 18, MAX_CONTEXT_LENGTH = 200;
const MAX_LISTED_SPELLINGS = 12, MAX_TALLIED_MATCHES = 50_000;
const getElement = (id) => document.getElementById(id);
const formatInteger = (number) => number.toLocaleString("en");
const formatCount = (number, noun) => `${formatInteger(number)} ${noun}${number === 1 ? "" : "s"}`;
const formatRate = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const createButton = (label, onclick) => createElement("button", { type: "button", onclick }, label);
const isolateText = (text) => createElement("bdi", {}, text);

class SearchPage {
  constructor(corpus) {
    this.corpus = corpus;
    const input = getElement("query"), runSearch = () => this.showResults(input.value);
    input.maxLength = MAX_QUERY_LENGTH;
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) runSearch();
    });
    getElement("find").onclick = runSearch;
    getElement("close").onclick = () => getElement("reader").close();
    for (const quote of document.querySelectorAll("blockquote[data-span]")) {
      const [row, start, end] = quote.dataset.span.split(" ").map(Number);
      quote.append(this.createOpenButton(row, () => this.splitAtBytes(row, start, end)));
    }
    getElement("search").hidden = false;
  }

  showResults(typed) {
    const { corpus } = this, query = typed.trim().replace(/^["“„](.+)["”“]$/, "$1");
    const status = getElement("status"), results = getElement("results");
    results.replaceChildren();
    const matches = corpus.findMatches(query);
    const matchCount = matches.reduce((sum, { length }) => sum + length, 0);
    if (!matchCount) return status.replaceChildren(...this.describeAbsence(query));
    const summaries = corpus.groups
      .map((group, index) => ({ ...group, matches: matches[index] }))
      .filter((summary) => summary.rowCount);
    const matchedCount = summaries.reduce((sum, summary) => sum + summary.matches.rowCount, 0);
    status.replaceChildren(
      "“", isolateText(query), "” is used ", formatCount(matchCount, "time"),
      `, in ${formatCount(matchedCount, corpus.rowNoun)}.`,
      summaries.length > 1 ? " These counts are not tested, so a gap could be chance." : "",
    );
    results.append(
      this.createTable(summaries),
      matchCount > MAX_TALLIED_MATCHES ? "" : this.describeSpellings(summaries),
      ...summaries.filter((summary) => summary.matches.length).map((summary) => this.createQuoteList(summary)),
    );
  }

  describeAbsence(query) {
    if (!NON_SYMBOL.test(query)) return ["Type at least one word."];
    const { corpus } = this, rowCount = corpus.groups.reduce((sum, group) => sum + group.rowCount, 0);
    const parts = ["“", isolateText(query), `” is not used in any of the ${formatCount(rowCount, corpus.rowNoun)}.`];
    if (/[,;|]| (?:AND|OR|NOT) |^-/.test(query)) parts.push(" Search for one word or phrase at a time.");
    if (corpus.stripsUrls && /\w[./]\w/.test(query)) parts.push(" Links are not searched.");
    const prefixQuery = `${query}*`;
    if (corpus.findMatches(prefixQuery).some(({ length }) => length) && !query.endsWith("*")) {
      parts.push(" Longer words start with it: ", createButton(prefixQuery, () => {
        getElement("query").value = prefixQuery;
        getElement("query").focus();
        this.showResults(prefixQuery);
      }));
    }
    return parts;
  }

  createTable(summaries) {
    const noun = this.corpus.rowNoun;
    const headers = ["group", "uses", "per 10,000 words", `${noun}s with it`, `all ${noun}s`];
    const createRow = ({ name, matches, wordCount, rowCount }) => createElement(
      "tr", {}, createElement("th", { scope: "row" }, isolateText(name)),
      ...[
        formatInteger(matches.length), formatRate((10_000 * matches.length) / wordCount),
        formatInteger(matches.rowCount), formatInteger(rowCount),
      ].map((value) => createElement("td", {}, value)),
    );
    const headerCells = headers.map((header, index) => createElement("th", index ? {} : { className: "name" }, header));
    return createElement(
      "div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: "Table of the search results" },
      createElement(
        "table", {}, createElement("thead", {}, createElement("tr", {}, ...headerCells)),
        createElement("tbody", {}, ...summaries.map(createRow)),
      ),
    );
  }

  /** Return a paragraph with the distinct texts that matched, or nothing if there is only one. */
  describeSpellings(summaries) {
    const rawCounts = new Map(), counts = new Map();
    const addCount = (map, key, count) => map.set(key, (map.get(key) ?? 0) + count);
    for (const { matches } of summaries) {
      for (let index = 0; index < matches.length; index++) {
        const [, first, last] = matches.get(index);
        addCount(rawCounts, this.getMatchText(first, last), 1);
      }
    }
    for (const [text, count] of rawCounts) addCount(counts, text.toLowerCase().replace(/\s+/g, " "), count);
    if (counts.size < 2) return "";
    const listed = [...counts].sort((left, right) => right[1] - left[1]).slice(0, MAX_LISTED_SPELLINGS);
    const items = listed.flatMap(([text, count], index) => [index ? ", " : "", isolateText(text), ` (${formatInteger(count)})`]);
    const omitted = counts.size > listed.length ? `, and ${formatInteger(counts.size - listed.length)} more.` : ".";
    return createElement("p", { className: "key" }, "Counted: ", ...items, omitted);
  }

  getMatchText(first, last) {
    const { corpus } = this;
    return corpus.words[corpus.wordCodes[first]] + corpus.getText(first + 1, last + 1);
  }

  /** Return one group's quotes. Each batch is spread evenly over the matches that are not shown. */
  createQuoteList({ name, matches }) {
    const shown = new Set(), counter = createElement("p", { className: "key" });
    const addQuotes = (count) => {
      const remaining = matches.length - shown.size, added = Math.min(count, remaining), quotes = [];
      for (let slot = 0; slot < added; slot++) {
        let index = Math.floor(((2 * slot + 1) * matches.length) / (2 * added));
        while (shown.has(index)) index = (index + 1) % matches.length;
        shown.add(index);
        quotes.push(this.createQuote(...matches.get(index)));
      }
      counter.before(...quotes);
      counter.replaceChildren(`Quoted: ${formatInteger(shown.size)} of ${formatInteger(matches.length)}. `);
      const showMore = () => addQuotes(MORE_QUOTE_COUNT)[0].querySelector("button").focus();
      if (added < remaining) counter.append(createButton("Show more", showMore));
      return quotes;
    };
    const list = createElement("div", { className: "quotes" }, createElement("h3", {}, isolateText(name)), counter);
    addQuotes(QUOTE_COUNT);
    return list;
  }

  createQuote(row, first, last) {
    const { corpus } = this, rowStart = corpus.rowStarts[row], rowStop = corpus.rowStarts[row + 1];
    const splitAtMatch = (start, stop) => [
      corpus.getText(start, first) + corpus.getSeparator(first),
      this.getMatchText(first, last),
      corpus.getText(last + 1, stop),
    ];
    const start = Math.max(rowStart, first - CONTEXT_WORDS), stop = Math.min(rowStop, last + 1 + CONTEXT_WORDS);
    const [before, keyword, after] = splitAtMatch(start, stop).map((part) => [...part.replace(/\s+/g, " ")]);
    const splitText = () => splitAtMatch(rowStart, rowStop);
    return createElement(
      "blockquote", { dir: "auto" },
      start > rowStart || before.length > MAX_CONTEXT_LENGTH ? "…" : "", before.slice(-MAX_CONTEXT_LENGTH).join(""),
      createElement("mark", {}, keyword.join("")),
      after.slice(0, MAX_CONTEXT_LENGTH).join(""), stop < rowStop || after.length > MAX_CONTEXT_LENGTH ? "…" : "",
      createElement("cite", {}, ...this.formatCitation(row, splitText)),
      this.createOpenButton(row, splitText),
    );
  }

  /** Return the text of `row` in three parts, divided at two offsets into its UTF-8 encoding. */
  splitAtBytes(row, start, end) {
    const { corpus } = this;
    const bytes = new TextEncoder().encode(corpus.getText(corpus.rowStarts[row], corpus.rowStarts[row + 1]));
    return [bytes.subarray(0, start), bytes.subarray(start, end), bytes.subarray(end)]
      .map((part) => new TextDecoder().decode(part));
  }

  /** `splitText` returns the text before the match, the match, and the text after it. */
  formatCitation(row, splitText) {
    const parts = [...this.corpus.citations[row]], pageStarts = this.corpus.pageStarts?.[row];
    if (pageStarts?.length) {
      const offset = new TextEncoder().encode(splitText()[0]).length;
      parts.push(`page ${pageStarts.findLastIndex((start) => start <= offset) + 1}`);
    }
    return parts.flatMap((part, index) => [index ? ", " : "", isolateText(part)]);
  }

  createOpenButton(row, splitText) {
    return createButton(`Read the whole ${this.corpus.rowNoun}`, () => {
      const [before, keyword, after] = splitText(), mark = createElement("mark", {}, keyword);
      getElement("reader-title").replaceChildren(...this.formatCitation(row, splitText));
      getElement("reader-text").replaceChildren(before, mark, after);
      getElement("reader").showModal();
      mark.scrollIntoView({ block: "center" });
    });
  }
}

Corpus.load(JSON.parse(getElement("search-data").textContent)).then(
  (corpus) => new SearchPage(corpus),
  () => getElement("contents").before(createElement("p", {}, "The search could not be loaded. It needs a browser from late 2025 or newer.")),
);
