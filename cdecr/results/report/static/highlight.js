// Text with highlighted spans. A span is { start, end } in UTF-16 code units.
// It also has a `mentionIndex` or an `entityIndex`, unless it is a search match.

// The maximum number of characters on each side of a mention, and of a search match.
const SENTENCE_CONTEXT_LENGTH = 400;
const SNIPPET_CONTEXT_LENGTH = 80;
const MAX_TRIGGER_LENGTH = 300; // a longer mention is not searched for in a label

/**
 * Split `text` into segments at every boundary of `spans`, which may nest, overlap or repeat.
 * `renderSegment` creates the element for a segment from its text and the spans that cover it.
 */
function highlightSpans(text, spans, renderSegment) {
  const pendingSpans = spans.toSorted((first, second) => second.start - first.start);
  const boundaries = [...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])])];
  boundaries.sort((first, second) => first - second);
  let activeSpans = [];
  return boundaries.slice(1).map((end, index) => {
    const start = boundaries[index];
    while (pendingSpans.length && pendingSpans.at(-1).start <= start) activeSpans.push(pendingSpans.pop());
    activeSpans = activeSpans.filter((span) => span.end > start);
    const segment = text.slice(start, end);
    return activeSpans.length ? renderSegment(segment, activeSpans) : segment;
  });
}

function findMatchSpans(text, patterns) {
  const matches = patterns.flatMap((pattern) => findMatches(text, pattern));
  return matches.map((match) => ({ start: match.index, end: match.index + match[0].length }));
}

const renderMatch = (segment) => createElement("mark.match", {}, segment);
const highlightMatches = (text, patterns) => highlightSpans(text, findMatchSpans(text, patterns), renderMatch);

/** Return the number of consecutive equal characters, from the two offsets in the direction of `step`. */
function countEqualCharacters(firstText, firstOffset, secondText, secondOffset, step) {
  let count = 0;
  const getCharacter = (text, offset) => text[offset + count * step]?.toLowerCase();
  while (getCharacter(firstText, firstOffset) === (getCharacter(secondText, secondOffset) ?? "")) count++;
  return count;
}

/**
 * Return the span of the trigger in `label`, or null. A label is extracted from the sentence of one mention, so of all
 * occurrences of the mentions' texts, it is the one whose context agrees most with that mention's.
 */
function findTriggerSpan(label, mentionIndices) {
  const spansByWording = new Map();
  let bestSpan = null;
  let bestScore = -1;
  for (const { mentionIndex, start, end } of mentionIndices.map(getMentionSpan)) {
    const text = articles.text[mentions.articleIndex[mentionIndex]];
    const wording = text.slice(start, end).trim();
    if (!spansByWording.has(wording)) {
      const isCandidate = wording && wording.length <= MAX_TRIGGER_LENGTH;
      spansByWording.set(wording, isCandidate ? findMatchSpans(label, [compileTerm(wording)]) : []);
    }
    for (const span of spansByWording.get(wording)) {
      const leftCount = countEqualCharacters(label, span.start - 1, text, start - 1, -1);
      const score = leftCount + span.end - span.start + countEqualCharacters(label, span.end, text, end, 1);
      if (score <= bestScore) continue;
      bestSpan = span;
      bestScore = score;
    }
  }
  return bestSpan;
}

/** Return an event's label with its trigger emphasized. If an extracted label lacks the trigger, that is appended. */
function highlightEventLabel(eventIndex, patterns = []) {
  let label = getEventLabel(eventIndex);
  let triggerSpan = findTriggerSpan(label, getEventMentions(eventIndex));
  if (!triggerSpan && !userLabels.has(label) && !label.toLowerCase().includes(getTrigger(eventIndex).toLowerCase())) {
    label += ` (${getTrigger(eventIndex)})`;
    triggerSpan = { start: label.length - getTrigger(eventIndex).length - 1, end: label.length - 1 };
  }
  const spans = [...findMatchSpans(label, patterns), triggerSpan].filter(Boolean);
  return highlightSpans(label, spans, (segment, activeSpans) => {
    const content = activeSpans.some((span) => span !== triggerSpan) ? renderMatch(segment) : segment;
    return activeSpans.includes(triggerSpan) ? createElement("b.trigger", {}, content) : content;
  });
}

/** Keep the last `maxLength` characters of `text`, without a partial word or half of a surrogate pair. */
function truncateStart(text, maxLength) {
  if (text.length <= maxLength) return text;
  return `…${text.slice(-maxLength).replace(/^\S{0,20}\s+|^[\udc00-\udfff]/, "")}`;
}

/** Keep the first `maxLength` characters of `text`, without a partial word or half of a surrogate pair. */
function truncateEnd(text, maxLength) {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength).replace(/\s+\S{0,20}$|[\ud800-\udbff]$/, "")}…`;
}

/** Return the context of the first match of `patterns` in `text`, or null if there is none. */
function renderSnippet(text, patterns) {
  const match = patterns.map((pattern) => pattern.exec(text)).find(Boolean);
  if (!match) return null;
  const leftContext = truncateStart(text.slice(0, match.index), SNIPPET_CONTEXT_LENGTH);
  const rightContext = truncateEnd(text.slice(match.index + match[0].length), SNIPPET_CONTEXT_LENGTH);
  return createElement("p.snippet", { dir: "auto" }, highlightMatches(leftContext + match[0] + rightContext, patterns));
}

function renderMentionSentence(mentionIndex, patterns) {
  const text = articles.text[mentions.articleIndex[mentionIndex]];
  const { start, end, sentenceStart, sentenceEnd } = getMentionSpan(mentionIndex);
  return createElement(
    "p.sentence",
    { dir: "auto" },
    highlightMatches(truncateStart(text.slice(sentenceStart, start), SENTENCE_CONTEXT_LENGTH), patterns),
    createElement("mark.selected", {}, text.slice(start, end)),
    highlightMatches(truncateEnd(text.slice(end, sentenceEnd), SENTENCE_CONTEXT_LENGTH), patterns),
  );
}

/**
 * Return the full text of an article. `selection` is { eventIndex, entityIndex, mentionIndex }: the mentions of that
 * event and that entity are emphasized, and that mention is the scroll target.
 */
function renderArticleText(route, articleIndex, selection) {
  const text = articles.text[articleIndex];
  const mentionSpans = getArticleMentions(articleIndex).map(getMentionSpan);
  const entitySpans = (getArticleEntities(articleIndex).get(selection.entityIndex) ?? []).map(getEntitySpan);
  const matchSpans = findMatchSpans(text, parseQuery(route.search ?? ""));
  const segments = highlightSpans(text, [...mentionSpans, ...entitySpans, ...matchSpans], (segment, spans) =>
    renderArticleSegment(route, segment, spans, selection),
  );
  return createElement("div.text", { dir: "auto" }, segments);
}

/** A segment links to the shared event of the shortest mention among its `spans`. */
function renderArticleSegment(route, segment, spans, selection) {
  const getLength = (span) => span.end - span.start;
  const mentionSpans = spans.filter((span) => "mentionIndex" in span);
  mentionSpans.sort((first, second) => getLength(first) - getLength(second));
  const entitySpans = spans.filter((span) => "entityIndex" in span);
  const isMatch = mentionSpans.length + entitySpans.length < spans.length;

  let content = isMatch ? renderMatch(segment) : segment;
  if (entitySpans.length) content = createElement("mark.entity-mention", {}, content);
  if (!mentionSpans.length) return content;

  const eventIndices = [...new Set(mentionSpans.map((span) => mentions.eventIndex[span.mentionIndex]))];
  const title = eventIndices
    .map((eventIndex) => `${getEventLabel(eventIndex)} (${formatCount(events.articleCount[eventIndex], "article")})`)
    .join("\n");
  const sharedEventIndex = eventIndices.find(isSharedEvent);
  const element =
    sharedEventIndex === undefined
      ? createElement("mark.mention", { title }, content)
      : createElement("a.mention.shared", { title, href: getEventHref(route, sharedEventIndex) }, content);
  // An event of one article has no link, but a reader who is making corrections can open it by a click.
  if (sharedEventIndex === undefined) {
    element.addEventListener("click", () => {
      if (editorState.isOpen) location.assign(getEventHref(route, eventIndices[0]));
    });
  }
  element.classList.toggle("selected", eventIndices.includes(selection.eventIndex));
  element.classList.toggle("target", mentionSpans.some((span) => span.mentionIndex === selection.mentionIndex));
  return element;
}
