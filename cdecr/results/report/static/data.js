// The tables that payload.py serializes, with an array for each column. Tables refer to each other by row index.
// A column of integers is a typed array, in which -1 is null. The `id` and `label` of events and entities are
// `BlockedColumn`s.

const {
  stories,
  sources,
  eventDates,
  events,
  eventNotes,
  articles,
  mentions,
  entities,
  entityMentions,
  participants,
  storyChanges,
  eventChanges,
  entityChanges,
  aliases,
  appliedCorrections,
} = loadTables();

function createRange(start, end) {
  const range = new Array(end - start);
  for (let offset = 0; offset < range.length; offset++) range[offset] = start + offset;
  return range;
}

const countRows = (table) => (table.articleCount ?? table.id).length;
const getRowIndices = (table) => createRange(0, countRows(table));
const getCategory = (table, name, row) => table[`${name}Values`][table[`${name}Index`][row]];

/**
 * Return a function from a key in [-1, `keyCount`) to the ascending rows of `table` that have it in `columnName`.
 * The first call builds the index.
 */
function createInvertedIndex(table, columnName, keyCount) {
  const getIndex = memoize(() => buildInvertedIndex(table[columnName], keyCount));
  return (key) => {
    const { rows, offsets } = getIndex();
    return Array.from(rows.subarray(offsets[key + 1], offsets[key + 2]));
  };
}

/** Sort the rows of `keys` by counting. Those of `key` start at `offsets[key + 1]`. */
function buildInvertedIndex(keys, keyCount) {
  const offsets = new Int32Array(keyCount + 2);
  for (let row = 0; row < keys.length; row++) offsets[keys[row] + 2]++;
  for (let index = 1; index < offsets.length; index++) offsets[index] += offsets[index - 1];
  const rows = new Int32Array(keys.length);
  const nextOffsets = offsets.slice();
  for (let row = 0; row < keys.length; row++) rows[nextOffsets[keys[row] + 1]++] = row;
  return { rows, offsets };
}

/** Add the column `articleIndex` to `spans`, a table of mentions. Return a function from an article to its rows. */
function indexByArticle(spans) {
  const offsets = [0];
  for (const count of spans.countByArticle) offsets.push(offsets.at(-1) + count);
  defineLazyProperty(spans, "articleIndex", () => {
    const articleIndices = new Int32Array(offsets.at(-1));
    spans.countByArticle.forEach((_, index) => articleIndices.fill(index, offsets[index], offsets[index + 1]));
    return articleIndices;
  });
  return (articleIndex) => createRange(offsets[articleIndex], offsets[articleIndex + 1]);
}

const getArticleMentions = indexByArticle(mentions);
const getArticleEntityMentions = indexByArticle(entityMentions);
const getEventMentions = createInvertedIndex(mentions, "eventIndex", countRows(events));
const getStoryArticles = createInvertedIndex(articles, "storyIndex", countRows(stories));

const noteByEvent = new Map(Array.from(eventNotes.eventIndex, (eventIndex, row) => [eventIndex, eventNotes.text[row]]));

const isSharedEvent = (eventIndex) => events.articleCount[eventIndex] > 1;
const isSingleton = (mentionIndex) => getEventMentions(mentions.eventIndex[mentionIndex]).length === 1;
const getTrigger = (eventIndex) => getCategory(events, "trigger", eventIndex);
const getStoryLabel = (storyIndex) => stories.label[storyIndex].trim() || `Story ${stories.id[storyIndex]}`;
const getArticleTitle = (articleIndex) => articles.title[articleIndex].trim() || articles.id[articleIndex];

function getEventLabel(eventIndex) {
  return events.label.get(eventIndex).trim() || getTrigger(eventIndex) || `Event ${events.id.get(eventIndex)}`;
}

const getArticleSource = (articleIndex) => sources.id[articles.sourceIndex[articleIndex]];
const getMentionArticles = (mentionIndices) => [...new Set(mentionIndices.map((row) => mentions.articleIndex[row]))];

/** Return a map from each source index to its number of `articleIndices`, by descending count. */
function countArticlesBySource(articleIndices) {
  const articlesBySource = Map.groupBy(articleIndices, (articleIndex) => articles.sourceIndex[articleIndex]);
  articlesBySource.delete(-1);
  const counts = Array.from(articlesBySource, ([sourceIndex, indices]) => [sourceIndex, indices.length]);
  return new Map(counts.sort((first, second) => second[1] - first[1] || first[0] - second[0]));
}

/** Return the indices of the events that `articleIndices` mention, by descending article count. */
function findMentionedEvents(articleIndices) {
  const mentionIndices = articleIndices.flatMap(getArticleMentions);
  const eventIndices = new Set(mentionIndices.map((mentionIndex) => mentions.eventIndex[mentionIndex]));
  return [...eventIndices].sort((first, second) => first - second);
}

/** Compare two articles by ascending date. Articles without a date come last. */
function compareByDate(firstIndex, secondIndex) {
  const firstDate = articles.date[firstIndex] || "undated";
  const secondDate = articles.date[secondIndex] || "undated";
  if (firstDate === secondDate) return firstIndex - secondIndex;
  return firstDate < secondDate ? -1 : 1;
}

const getUtf16Offsets = memoize((articleIndex) => computeUtf16Offsets(articles.text[articleIndex]));

/** Convert an offset in code points, which Python uses, to an offset in UTF-16 code units. */
function toUtf16Offset(articleIndex, codePointOffset) {
  return getUtf16Offsets(articleIndex)?.[codePointOffset] ?? codePointOffset;
}

/** Return the UTF-16 offset of each code point, or null if `text` has no surrogate pair. */
function computeUtf16Offsets(text) {
  if (!/[\ud800-\udbff]/.test(text)) return null;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return Int32Array.from(offsets);
}

/** Return the UTF-16 offsets of a mention and of its sentence in the text of its article. */
function getMentionSpan(mentionIndex) {
  const articleIndex = mentions.articleIndex[mentionIndex];
  const start = mentions.start[mentionIndex];
  const end = start + mentions.length[mentionIndex];
  return {
    mentionIndex,
    start: toUtf16Offset(articleIndex, start),
    end: toUtf16Offset(articleIndex, end),
    sentenceStart: toUtf16Offset(articleIndex, start - mentions.leftContextLength[mentionIndex]),
    sentenceEnd: toUtf16Offset(articleIndex, end + mentions.rightContextLength[mentionIndex]),
  };
}

function getMentionText(mentionIndex) {
  const { start, end } = getMentionSpan(mentionIndex);
  return articles.text[mentions.articleIndex[mentionIndex]].slice(start, end);
}
