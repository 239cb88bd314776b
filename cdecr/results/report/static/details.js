// The views of the right pane: an event with its mentions, or the full text of an article.

const MAX_WORDINGS = 8;
const LOW_CONFIDENCE_PERCENT = 50;

function renderDetailView(route) {
  const eventIndex = events.id.indexOf(route.event);
  if (route.article !== undefined) {
    const articleIndex = articles.id.indexOf(route.article);
    if (articleIndex < 0) return renderNotFoundView("article", route.article);
    return renderArticleView(route, articleIndex, eventIndex);
  }
  if (route.event !== undefined) {
    return eventIndex < 0 ? renderNotFoundView("event", route.event) : renderEventView(route, eventIndex);
  }
  if (route.entity === undefined) return createView("", {});
  const entityIndex = entities.id.indexOf(route.entity);
  return entityIndex < 0 ? renderNotFoundView("entity", route.entity) : renderEntityView(route, entityIndex);
}

function renderStoryLink(storyIndex) {
  const link = createElement("a", { href: getStoryHref(storyIndex) }, getStoryLabel(storyIndex));
  return createElement("p.story-link", {}, "Story: ", link);
}

function renderListLink(route) {
  return createElement("a.back-link.list-link", { href: formatRoute(getListRoute(route)) }, "Back to the list");
}

/** In a story that mentions the event, the counts are those of the story, and other stories' mentions are apart. */
function renderEventView(route, eventIndex) {
  const allMentions = getEventMentions(eventIndex).sort(
    (first, second) => compareByDate(mentions.articleIndex[first], mentions.articleIndex[second]) || first - second,
  );
  const routeScope = getScope(stories.id.indexOf(route.story));
  const scope = routeScope.countArticles(eventIndex) ? routeScope : getScope();
  const mentionIndices = allMentions.filter((index) => scope.includesMention(index));
  const externalMentions = allMentions.filter((index) => !scope.includesMention(index));
  const articleIndices = getMentionArticles(mentionIndices);
  const patterns = parseQuery(route.search ?? "");
  const renderRow = (index, previousIndex) => renderMentionRow(route, index, previousIndex, patterns);
  const date = formatEventDate(eventIndex);
  return createView(
    getEventLabel(eventIndex),
    {},
    renderListLink(route),
    renderHeading(
      "Event",
      highlightEventLabel(eventIndex),
      date && createElement("p.event-date", {}, `Event date: ${date}`),
      renderMetadata(
        formatCount(articleIndices.length, "article") + (externalMentions.length ? " of this story" : ""),
        formatCount(mentionIndices.length, "mention"),
        formatPublicationRange(articleIndices),
      ),
      !scope.isStory && renderStoryLink(events.storyIndex[eventIndex]),
      renderChangeDescriptions(route, "event", eventIndex),
      renderWordings(mentionIndices.map((index) => getMentionText(index).toLowerCase())),
    ),
    noteByEvent.has(eventIndex) && createElement("p.event-note", { dir: "auto" }, noteByEvent.get(eventIndex)),
    renderEventRoles(route, eventIndex),
    renderEventOutlets(scope, eventIndex),
    renderEventTools(route, eventIndex),
    renderSection("Mentions", mentionIndices, renderRow, { kind: "mention" }),
    renderSection("Mentions in other stories", externalMentions, renderRow, { kind: "mention" }),
  );
}

/** List the distinct `texts` of mentions, by descending frequency. */
function renderWordings(texts) {
  const groups = [...Map.groupBy(texts, (text) => text).values()];
  const items = groups
    .sort((first, second) => second.length - first.length)
    .slice(0, MAX_WORDINGS)
    .map((group) => createElement("li", {}, group[0], renderCount(group.length)));
  const omittedCount = groups.length - MAX_WORDINGS;
  return createElement(
    "ul.wordings",
    { "aria-label": "Wordings" },
    items,
    omittedCount > 0 && createElement("li.omitted", {}, `and ${formatNumber(omittedCount)} more`),
  );
}

/** The row has a byline unless the mention `previousIndex` is in the same article. */
function renderMentionRow(route, mentionIndex, previousIndex, patterns) {
  const articleIndex = mentions.articleIndex[mentionIndex];
  const row = createElement(
    "a.row.mention-row",
    { href: getMentionHref(route, mentionIndex) },
    articleIndex !== mentions.articleIndex[previousIndex] && renderByline(articleIndex),
    renderMentionSentence(mentionIndex, patterns),
    renderConfidence(mentionIndex),
  );
  return createElement("div", {}, row, renderMentionTools(route, mentionIndex));
}

function renderByline(articleIndex) {
  const metadata = renderMetadata(getArticleSource(articleIndex), formatDateRange([articleIndex]));
  return createElement("div.byline", {}, renderLabel(getArticleTitle(articleIndex)), metadata);
}

function renderConfidence(mentionIndex) {
  const percent = mentions.confidencePercent[mentionIndex];
  if (percent < 0) return null;
  const claim = isSingleton(mentionIndex)
    ? "this is no event that several articles report"
    : "this mention is of this event";
  const selector = percent < LOW_CONFIDENCE_PERCENT ? "span.confidence.low" : "span.confidence";
  return createElement(selector, { title: `Confidence that ${claim}` }, `${percent}%`);
}

/** `eventIndex` is the selected event, or -1. */
function renderArticleView(route, articleIndex, eventIndex) {
  const mentionIndex = getArticleMentions(articleIndex)[route.mention];
  const entityIndices = [...getArticleEntities(articleIndex).keys()];
  const entityIndex = entityIndices.find((index) => entities.id.get(index) === route.entity);
  const sharedEvents = findMentionedEvents([articleIndex]).filter(isSharedEvent);
  const rowOptions = { maxArticleCount: events.articleCount[sharedEvents[0]] };
  const eventHref = getEventHref(route, eventIndex, mentionIndex);
  const hasSelectedEvent = eventIndex >= 0;
  return createView(
    getArticleTitle(articleIndex),
    {},
    createElement(
      "header.article-header",
      {},
      hasSelectedEvent
        ? createElement("a.back-link", { href: eventHref }, highlightEventLabel(eventIndex))
        : renderListLink(route),
      createElement("h1", { dir: "auto", title: getArticleTitle(articleIndex) }, getArticleTitle(articleIndex)),
      renderMetadata(
        getArticleSource(articleIndex),
        formatDateRange([articleIndex]),
        renderExternalLink(articles.url[articleIndex], "Open the original"),
        entityIndex !== undefined && ["Entity: ", renderRowLink(route, "entity", entityIndex)],
      ),
    ),
    createElement(
      "div.heading",
      {},
      renderMetadata(...formatArticleCounts(articleIndex)),
      renderStoryLink(articles.storyIndex[articleIndex]),
    ),
    renderUserColumns(articleIndex),
    renderArticleEntities(route, articleIndex, entityIndex),
    mentions.countByArticle[articleIndex] > 0 && renderLegend(hasSelectedEvent),
    articles.text[articleIndex].trim()
      ? renderArticleText(route, articleIndex, { eventIndex, entityIndex, mentionIndex })
      : renderEmptyState("This article has no text."),
    renderSection("Shared events", sharedEvents, (index) => renderEventRow(route, index, rowOptions), {
      firstPageSize: SHORT_PAGE_SIZE,
    }),
  );
}

function renderLegend(hasSelectedEvent) {
  return createElement(
    "p.legend",
    {},
    hasSelectedEvent && createElement("span.mention.selected", {}, "This event"),
    createElement("span.mention.shared", {}, "In several articles"),
    createElement("span.mention", {}, "Only in this article"),
  );
}

/** List the id of an article and its nonempty values in the user's columns. */
function renderUserColumns(articleIndex) {
  const children = [{ name: "doc_id", values: articles.id }, ...articles.userColumns]
    .filter(({ values }) => values[articleIndex])
    .flatMap(({ name, values }) => [
      createElement("dt", {}, name),
      createElement("dd", {}, renderExternalLink(values[articleIndex].trim()) ?? values[articleIndex]),
    ]);
  return createElement("dl.columns", {}, children);
}
