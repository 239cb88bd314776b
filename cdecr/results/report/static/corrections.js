// The reader's corrections and their file, corrections.csv. A correction is an object with a string for each column.
// An anchor is the columns that locate one mention. Those of the second anchor have the prefix "other_".

const CSV_COLUMNS = Object.keys(appliedCorrections).filter((name) => name !== "status" && name !== "cause");
const ANCHOR_PREFIXES = ["", "other_"];
const CONTEXT_WORD_COUNT = 4;
const FORMULA_PATTERN = /^([\t\r]|\s*[-=+@])/;

/** The rows of `applied_corrections`, whatever their `status`. */
const storedCorrections = Array.from(appliedCorrections.action.keys(), (row) =>
  Object.fromEntries(Object.entries(appliedCorrections).map(([name, values]) => [name, values[row]])),
);
const userLabels = new Set(storedCorrections.filter(({ action }) => action === "label").map(({ value }) => value));

// The reader of the file strips each cell.
const isEqualCorrection = (first, second) => CSV_COLUMNS.every((name) => first[name].trim() === second[name].trim());
const isStoredCorrection = (correction) => storedCorrections.some((stored) => isEqualCorrection(stored, correction));

/** Return a correction with an anchor for each of the one or two `mentionIndices`. */
function createCorrection(action, mentionIndices, value = "") {
  const correction = { ...Object.fromEntries(CSV_COLUMNS.map((name) => [name, ""])), action, value };
  mentionIndices.forEach((mentionIndex, position) => {
    const prefix = ANCHOR_PREFIXES[position];
    correction[`${prefix}doc_id`] = articles.id[mentions.articleIndex[mentionIndex]];
    correction[`${prefix}start`] = String(mentions.start[mentionIndex]);
    correction[`${prefix}end`] = String(mentions.start[mentionIndex] + mentions.length[mentionIndex]);
    correction[`${prefix}text`] = formatAnchorText(mentionIndex);
  });
  return correction;
}

/** Return a mention in square brackets, between the nearest words of its sentence that contain no such bracket. */
function formatAnchorText(mentionIndex) {
  const text = articles.text[mentions.articleIndex[mentionIndex]];
  const { start, end, sentenceStart, sentenceEnd } = getMentionSpan(mentionIndex);
  const mentionText = text.slice(start, end);
  if (/[[\]]/.test(mentionText)) return mentionText;
  const leftWords = text.slice(sentenceStart, start).split(/[[\]]/).at(-1).split(/\s+/);
  const rightWords = text.slice(end, sentenceEnd).split(/[[\]]/)[0].split(/\s+/);
  const leftContext = leftWords.slice(-CONTEXT_WORD_COUNT - 1).join(" ");
  const rightContext = rightWords.slice(0, CONTEXT_WORD_COUNT + 1).join(" ");
  return `${leftContext}[${mentionText.replace(/\s+/g, " ")}]${rightContext}`.trim();
}

/** Return for each anchor of `correction` the mention at its offsets, else one that overlaps them, else undefined. */
const findAnchoredMentions = memoize((correction) =>
  ANCHOR_PREFIXES.map((prefix) => {
    const articleIndex = articles.id.indexOf(correction[`${prefix}doc_id`]);
    // A cause other than a contradiction means that the offsets may now hold other text.
    if (articleIndex < 0 || (correction.cause && correction.status !== "contradicted")) return undefined;
    const [start, end] = ["start", "end"].map((name) => Number.parseInt(correction[prefix + name]));
    const getEnd = (row) => mentions.start[row] + mentions.length[row];
    const rows = getArticleMentions(articleIndex).filter((row) => mentions.start[row] < end && getEnd(row) > start);
    return rows.find((row) => mentions.start[row] === start && getEnd(row) === end) ?? rows[0];
  }),
);

const findAnchoredEvents = (correction) => findAnchoredMentions(correction).map((row) => mentions.eventIndex[row]);

/** Return whether `later` replaces `earlier`, which it must, because the order of a file's rows has no meaning. */
function isReplacement(later, earlier) {
  const actions = [later.action, earlier.action].sort().join();
  const isEqualPair = (findPair) => {
    const pair = findPair(later);
    return !pair.includes(undefined) && pair.toSorted().join() === findPair(earlier).toSorted().join();
  };
  const [eventIndex, otherEventIndex] = findAnchoredEvents(later);
  if (actions === "different,same") {
    return isEqualPair(findAnchoredMentions) || (eventIndex !== otherEventIndex && isEqualPair(findAnchoredEvents));
  }
  if (actions !== "label,label" || eventIndex === undefined) return false;
  const [earlierEventIndex] = findAnchoredEvents(earlier);
  if (earlierEventIndex !== undefined) return earlierEventIndex === eventIndex;
  return earlier.status === "applied" && earlier.value === events.label.get(eventIndex); // it has no usable offsets
}

/** Return the stored corrections that no pending one replaces, and the pending ones. */
function getEffectiveCorrections() {
  const pending = pendingStore.corrections;
  return [...storedCorrections.filter((stored) => !pending.some((later) => isReplacement(later, stored))), ...pending];
}

/** Return the most confident mention of an event, other than `excludedIndex` and those that are to leave it. */
function selectAnchorMention(eventIndex, excludedIndex) {
  const removals = pendingStore.corrections.filter(isMentionRemoval);
  const removedMentions = new Set(removals.map((correction) => findAnchoredMentions(correction)[0]));
  const compareMentions = (first, second) =>
    removedMentions.has(first) - removedMentions.has(second) ||
    mentions.confidencePercent[second] - mentions.confidencePercent[first];
  return getEventMentions(eventIndex)
    .filter((mentionIndex) => mentionIndex !== excludedIndex)
    .sort(compareMentions)[0];
}

const isMentionRemoval = ({ action }) => action === "ignore" || action === "different";

/** Return the correction that separates a mention from its event. It reverses a `same` that has put it there. */
function createSeparation(mentionIndex) {
  const eventIndex = mentions.eventIndex[mentionIndex];
  const linkedMention = getEffectiveCorrections()
    .filter(({ action }) => action === "same")
    .map(findAnchoredMentions)
    .filter((pair) => pair.includes(mentionIndex))
    .flat()
    .find((row) => row !== mentionIndex && mentions.eventIndex[row] === eventIndex);
  return createCorrection("different", [mentionIndex, linkedMention ?? selectAnchorMention(eventIndex, mentionIndex)]);
}

/** Return `corrections` as CSV for Excel, which needs a byte-order mark, and an apostrophe before a formula. */
function formatCorrectionsCsv(corrections) {
  const formatCell = (value) => {
    const cell = FORMULA_PATTERN.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  };
  const rows = [CSV_COLUMNS, ...corrections.map((correction) => CSV_COLUMNS.map((name) => correction[name]))];
  return `\ufeff${rows.map((row) => `${row.map(formatCell).join(",")}\r\n`).join("")}`;
}
