// Matching of one pattern against the stream of words that Python stored. See payload.py.
//
// The query is not tokenized. Every substring that is a stored word form is a candidate, and the
// stream decides which sequence of candidates occurs.
"use strict";

const ARTICLE = 1, POSSESSIVE = 2; // the affixes that a form lacks
const IS_WORD_SEPARATOR = 1, IS_PERIOD = 2;
const ANY_PART = "\0", ONE_LETTER = "\x01";
const MAX_QUERY_LENGTH = 100;
const NON_SYMBOL = /[\p{L}\p{N}\0\x01]/u;
const WILDCARD = /[\0\x01]/;
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]/u;
const DOTTED_ACRONYM = /^(?:\p{L}\.)+\p{L}$/u;
const isAscii = (text) => /^[\0-\x7f]*$/.test(text);
const isWordSeparator = (text) => /^[ \-\u2010\u2011]$/.test(text);

async function decompress(base64) {
  const compressed = new Blob([Uint8Array.fromBase64(base64)]);
  const stream = compressed.stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function decodePlanes(encodedPlanes) {
  const planes = await Promise.all(encodedPlanes.map(decompress));
  const codes = new Int32Array(planes[0].length);
  planes.forEach((plane, byte) => {
    for (let index = 0; index < codes.length; index++) codes[index] |= plane[index] << (8 * byte);
  });
  return codes;
}

/** Word forms, with the word and the affix flags of each. */
class FormTable {
  constructor([forms, words, affixFlags]) {
    Object.assign(this, { forms, words, affixFlags });
  }

  /** Return the words that have a form that matches `piece`, with at most `allowedFlags`. */
  findWords(piece, allowedFlags) {
    return (WILDCARD.test(piece) ? this.#findWildcard(piece) : this.#findLiteral(piece))
      .filter((index) => !(this.affixFlags[index] & ~allowedFlags))
      .map((index) => this.words[index]);
  }

  #findLiteral(piece) {
    const indices = [];
    for (let index = -1; (index = this.forms.indexOf(piece, index + 1)) >= 0; ) indices.push(index);
    return indices;
  }

  #findWildcard(piece) {
    const parts = piece.split(ANY_PART).map((part) =>
      part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(ONE_LETTER, "\\p{L}\\p{M}*"));
    // A lookahead with a backreference commits to each inner part, so time is linear in the parts.
    const inner = parts.slice(1, -1).map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`);
    const last = parts.length > 1 ? `.*${parts.at(-1)}` : "";
    const pattern = new RegExp(`^${parts[0]}${inner.join("")}${last}$`, "su");
    const indices = [];
    this.forms.forEach((form, index) => pattern.test(form) && indices.push(index));
    return indices;
  }
}

/** Matches in ascending order, each as its row and its first and last positions. */
class MatchList {
  #values = new Int32Array(3 * 256);
  length = 0;
  rowCount = 0;

  /** Append a match, or merge it into the previous one if they overlap. */
  add(row, first, last) {
    const offset = 3 * this.length;
    if (offset && first <= this.#values[offset - 1]) {
      this.#values[offset - 1] = Math.max(last, this.#values[offset - 1]);
      return;
    }
    if (offset === this.#values.length) {
      const previous = this.#values;
      (this.#values = new Int32Array(2 * offset)).set(previous);
    }
    const values = this.#values;
    if (!offset || values[offset - 3] !== row) this.rowCount++;
    values[offset] = row;
    values[offset + 1] = first;
    values[offset + 2] = last;
    this.length++;
  }

  get(index) {
    return this.#values.subarray(3 * index, 3 * index + 3);
  }
}

class Corpus {
  static async load(data) {
    const [metadata, wordCodes, separatorCodes] = await Promise.all([
      decompress(data.metadata), decodePlanes(data.wordPlanes), decodePlanes(data.separatorPlanes),
    ]);
    return new Corpus(JSON.parse(new TextDecoder().decode(metadata)), wordCodes, separatorCodes);
  }

  constructor(metadata, wordCodes, separatorCodes) {
    Object.assign(this, metadata, { wordCodes, separatorCodes });
    this.forms = new FormTable(metadata.forms);
    this.acronymForms = new FormTable(metadata.acronymForms);
    this.abbreviations = new Set(metadata.abbreviations);
    this.nonAcronymPositions = new Set(metadata.nonAcronymPositions);
    this.groups = this.groupNames.map((name) => ({ name, wordCount: 0, rowCount: 0 }));
    this.rowStarts = [0];
    for (const group of this.rowGroups) {
      const start = this.rowStarts.at(-1), end = wordCodes.indexOf(this.words.length - 1, start);
      this.groups[group].wordCount += end - start;
      this.groups[group].rowCount += end > start;
      this.rowStarts.push(end + 1);
    }
  }

  /** Return the text from the separator before position `first` to the word before `stop`. */
  getText(first, stop) {
    let text = "";
    for (let position = first; position < stop; position++) {
      text += this.getSeparator(position) + this.words[this.wordCodes[position]];
    }
    return text;
  }

  getSeparator(position) {
    return this.separators[this.separatorCodes[position]];
  }

  foldText(text) {
    const folded = [...text.normalize("NFC")].map((character) => this.foldings[character] ?? character);
    const accents = /(?<=[\p{sc=Latin}\p{sc=Greek}])\p{Mn}+/gu; // those with no composed form
    return (this.stripsAccents ? folded.join("").replace(accents, "") : folded.join("")).normalize("NFC");
  }

  /** Return each group's matches of `query`, as a `MatchList`. */
  findMatches(query) {
    const matches = this.groups.map(() => new MatchList());
    const starts = this.#buildStarts(query), isStart = new Uint8Array(this.words.length);
    for (const { step } of starts) for (const word of step.words) isStart[word] = 1;
    const { wordCodes, rowStarts, rowGroups } = this;
    let row = 0;
    for (let position = 0; position < wordCodes.length; position++) {
      if (!isStart[wordCodes[position]]) continue;
      let last = -1;
      for (let index = 0; index < starts.length; index++) {
        const { symbols, step } = starts[index];
        if (symbols && !this.#getFoldedSeparator(position).endsWith(symbols)) continue;
        last = Math.max(last, this.#followStep(step, position));
      }
      if (last < 0) continue;
      while (rowStarts[row + 1] <= position) row++;
      matches[rowGroups[row]].add(row, position, last);
    }
    return matches;
  }

  #getFoldedSeparator(position) {
    return this.foldedSeparators[this.separatorCodes[position]];
  }

  /** Return the last position of the longest match that has `step` at `position`, or -1. */
  #followStep(step, position) {
    const word = this.wordCodes[position];
    if (!step.mask[word] || (step.isAcronym && this.nonAcronymPositions.has(position))) return -1;
    if (!step.links) {
      const hasSymbols = !step.symbols || this.#getFoldedSeparator(position + 1).startsWith(step.symbols);
      return hasSymbols ? position : -1;
    }
    let last = -1;
    for (const link of step.links) {
      if (link.step.mask[this.wordCodes[position + 1]] && this.#matchSeparator(step, link, position + 1)) {
        last = Math.max(last, this.#followStep(link.step, position + 1));
      }
    }
    return last;
  }

  #matchSeparator(step, { symbols, step: next }, position) {
    const kind = this.separatorKinds[this.separatorCodes[position]];
    const separator = this.#getFoldedSeparator(position);
    const isPeriod = symbols[0] === "." && isWordSeparator(symbols.slice(1));
    if (isPeriod && !step.isAcronym) return kind === IS_PERIOD;
    if (symbols && !isPeriod && !isWordSeparator(symbols)) return separator.replaceAll("\n", " ") === symbols;
    if (kind === IS_PERIOD) return this.abbreviations.has(this.wordCodes[position - 1]);
    return kind === IS_WORD_SEPARATOR || (!separator && !isPeriod && !(step.isAscii && next.isAscii));
  }

  /** Return the links to the possible first words of `query`. A link has its preceding symbols. */
  #buildStarts(query) {
    let text = this.foldText(query.slice(0, MAX_QUERY_LENGTH).replace(/[\0\x01]/g, ""))
      .replace(/\s+/g, " ").trim()
      .replace(/(?<=[\p{L}\p{M}*])\?+(?=[\p{L}*])/gu, (marks) => ONE_LETTER.repeat(marks.length))
      .replace(/(?<!\*)\*(?!\*)/g, ANY_PART);
    if (this.elidedArticles) {
      text = text.replace(new RegExp(`^(?:(?:${this.elidedArticles})')+(?=\\p{L})`, "iu"), "");
    }
    const characters = [...text], slice = (start, stop) => characters.slice(start, stop).join("");
    const isBoundary = (index) => {
      const pair = slice(Math.max(index - 1, 0), index + 1);
      return !/^[\p{L}\p{M}\p{N}_\0\x01]{2}$/u.test(pair) || (UNSPACED.test(pair) && !WILDCARD.test(pair));
    };
    const stepsByStart = new Map();
    const buildLinks = (offset) => {
      const links = [];
      for (let start = offset; start < characters.length && !NON_SYMBOL.test(slice(offset, start)); start++) {
        if (!isBoundary(start)) continue;
        const key = offset ? start : ~start; // only a first word may have an elided article
        if (!stepsByStart.has(key)) stepsByStart.set(key, buildSteps(start, offset ? 0 : ARTICLE));
        links.push(...stepsByStart.get(key).map((step) => ({ symbols: slice(offset, start), step })));
      }
      return links;
    };
    const buildSteps = (start, affixFlags) => {
      const steps = [];
      for (let stop = start + 1; stop <= characters.length && characters[stop - 1] !== " "; stop++) {
        if (!isBoundary(stop)) continue;
        const piece = slice(start, stop), rest = slice(stop), isAcronym = DOTTED_ACRONYM.test(piece);
        const addStep = (flags, buildEnding) => {
          const words = this.forms.findWords(piece, flags);
          if (!WILDCARD.test(piece)) words.push(...this.acronymForms.findWords(piece, flags));
          if (!words.length) return;
          const mask = new Uint8Array(this.words.length);
          for (const word of words) mask[word] = 1;
          steps.push({ words, mask, isAcronym, isAscii: isAscii(piece), ...buildEnding() });
        };
        if (!NON_SYMBOL.test(rest)) {
          addStep(affixFlags | POSSESSIVE, () => ({ symbols: isAcronym && rest === "." ? "" : rest }));
        }
        if (rest) addStep(affixFlags, () => ({ links: buildLinks(stop) }));
      }
      return steps.filter((step) => step.links?.length !== 0);
    };
    return buildLinks(0);
  }
}
