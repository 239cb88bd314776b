// Search for whole words and phrases. It ignores case, and the typographic variants of quotation marks and hyphens.

const DOUBLE_QUOTES = '"“”„«»';
const CHARACTER_VARIANTS = ["'‘’ʼ`", DOUBLE_QUOTES, "-‐‑‒–—"];
const WORD_CHARACTER = "[\\p{L}\\p{N}\\p{M}]";
// A word boundary is required only beside a character of a script that separates its words.
const BOUNDED_CHARACTER = /^(?![\p{sc=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}ʼ])[\p{L}\p{N}\p{M}]/u;
const WORD_SEPARATOR = `['’${DOUBLE_QUOTES}]*\\s+['‘${DOUBLE_QUOTES}]*`;

// The fields of an event that a term can match, in the order in which their results are ranked
const MATCH_RANK = { labelOrTrigger: 0, source: 1, sentence: 2, none: 3 };

/** Return a pattern for each word and each "quoted phrase" of `query`. A final `*` matches any ending. */
function parseQuery(query) {
  const matches = query.replace(new RegExp(`[${DOUBLE_QUOTES}]`, "g"), '"').matchAll(/"([^"]*)"|[^\s"]+/g);
  const terms = Array.from(matches, (match) => (match[1] ?? match[0]).trim());
  return terms.filter(Boolean).map((term) => {
    const isPrefix = /[^\s*]\*$/.test(term);
    return compileTerm(isPrefix ? term.slice(0, -1) : term, isPrefix);
  });
}

function compileTerm(term, isPrefix = false) {
  const characters = [...term.replace(/\s+/g, " ")];
  const [first, ...rest] = characters.map(convertToPattern);
  // The lookbehind follows the first character, because the engine can then scan quickly for that one.
  const start = BOUNDED_CHARACTER.test(characters[0]) ? `${first}(?<!${WORD_CHARACTER}.)` : first;
  const boundary = BOUNDED_CHARACTER.test(characters.at(-1)) ? `(?!${WORD_CHARACTER})` : "";
  return new RegExp(start + rest.join("") + (isPrefix ? `${WORD_CHARACTER}*` : boundary), "iu");
}

function convertToPattern(character) {
  if (character === " ") return WORD_SEPARATOR;
  const variants = CHARACTER_VARIANTS.find((characters) => characters.includes(character));
  return variants ? `[${variants}]` : character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
}

const findMatches = (text, pattern) => [...text.matchAll(new RegExp(pattern, "giu"))];

/**
 * Return the indices of the stories, entities, events and articles that match all `patterns`.
 * `mentionByEvent` maps each of the events to its mention that matches best.
 */
function searchTables(patterns) {
  const filterRows = (table, isMatch) =>
    getRowIndices(table).filter((row) => patterns.every((pattern) => isMatch(pattern, row)));
  const isArticleMatch = (pattern, row) =>
    [getArticleTitle(row), getArticleSource(row) ?? "", articles.text[row]].some((text) => pattern.test(text));
  const articleIndices = filterRows(articles, isArticleMatch);
  const labelledEntities = filterRows(entities, (pattern, row) => pattern.test(entities.label.get(row)));
  return {
    stories: filterRows(stories, (pattern, row) => pattern.test(stories.label[row])),
    entities: [...new Set([...labelledEntities, ...searchEntityMentions(patterns, articleIndices)])],
    articles: articleIndices,
    ...searchEvents(patterns),
  };
}

/** Return the ascending indices of the entities with a mention in `articleIndices` that matches all `patterns`. */
function searchEntityMentions(patterns, articleIndices) {
  const entityIndices = new Set();
  for (const articleIndex of articleIndices) {
    for (const row of getArticleEntityMentions(articleIndex)) {
      const text = getEntityMentionText(row);
      if (patterns.every((pattern) => pattern.test(text))) entityIndices.add(entityMentions.entityIndex[row]);
    }
  }
  return [...entityIndices].sort((first, second) => first - second);
}

/** An event matches if one of its mentions matches all `patterns`. The mention's rank is its worst `MATCH_RANK`. */
function searchEvents(patterns) {
  const mentionRanks = new Uint8Array(mentions.eventIndex.length);
  for (const pattern of patterns) {
    rankMentions(pattern).forEach((rank, row) => (mentionRanks[row] = Math.max(mentionRanks[row], rank)));
  }
  const eventRanks = new Uint8Array(countRows(events)).fill(MATCH_RANK.none);
  const mentionByEvent = new Int32Array(countRows(events));
  mentionRanks.forEach((rank, mentionIndex) => {
    const eventIndex = mentions.eventIndex[mentionIndex];
    if (rank >= eventRanks[eventIndex]) return;
    eventRanks[eventIndex] = rank;
    mentionByEvent[eventIndex] = mentionIndex;
  });
  const eventIndices = getRowIndices(events).filter((eventIndex) => eventRanks[eventIndex] < MATCH_RANK.none);
  eventIndices.sort((first, second) => eventRanks[first] - eventRanks[second] || first - second);
  return { events: eventIndices, mentionByEvent };
}

/** Return the best `MATCH_RANK` of `pattern` for each mention. */
function rankMentions(pattern) {
  const ranks = new Uint8Array(mentions.eventIndex.length).fill(MATCH_RANK.none);
  articles.text.forEach((text, articleIndex) => {
    if (pattern.test(text)) rankByText(ranks, articleIndex, findMatchSpans(text, [pattern]));
    if (!pattern.test(getArticleSource(articleIndex) ?? "")) return;
    for (const row of getArticleMentions(articleIndex)) ranks[row] = Math.min(ranks[row], MATCH_RANK.source);
  });
  const isLabelMatch = getRowIndices(events).map((eventIndex) => pattern.test(events.label.get(eventIndex)));
  for (const [eventIndex, note] of noteByEvent) isLabelMatch[eventIndex] ||= pattern.test(note);
  mentions.eventIndex.forEach((eventIndex, row) => {
    if (isLabelMatch[eventIndex]) ranks[row] = MATCH_RANK.labelOrTrigger;
  });
  return ranks;
}

/** Set the `ranks` of an article's mentions whose trigger or sentence overlaps one of the ascending `matchSpans`. */
function rankByText(ranks, articleIndex, matchSpans) {
  const hasMatch = (start, end) => {
    let low = 0;
    let high = matchSpans.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (matchSpans[middle].end <= start) low = middle + 1;
      else high = middle;
    }
    return matchSpans[low]?.start < end;
  };
  for (const mentionIndex of getArticleMentions(articleIndex)) {
    const { start, end, sentenceStart, sentenceEnd } = getMentionSpan(mentionIndex);
    if (hasMatch(start, end)) ranks[mentionIndex] = MATCH_RANK.labelOrTrigger;
    else if (hasMatch(sentenceStart, sentenceEnd)) ranks[mentionIndex] = MATCH_RANK.sentence;
  }
}
