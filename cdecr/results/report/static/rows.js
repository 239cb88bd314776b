// The rows of the lists of stories, events and articles.

function renderStoryRow(storyIndex, patterns = []) {
  const articleIndices = getStoryArticles(storyIndex);
  return createElement(
    "a.row",
    { href: getStoryHref(storyIndex) },
    renderLabel(highlightMatches(getStoryLabel(storyIndex), patterns)),
    renderMetadata(
      renderChangeBadges("story", storyIndex),
      formatCount(articleIndices.length, "article"),
      formatDateRange(articleIndices),
    ),
  );
}

/**
 * Return the row of an event, with its counts in `scope`. Its bar has its full width at `maxArticleCount` articles.
 * `snippet` is an element below the label.
 */
function renderEventRow(route, eventIndex, options) {
  const { scope = getScope(), maxArticleCount, showStory, showDate = true, patterns, snippet } = options;
  const mentionIndices = scope.getMentions(eventIndex);
  const note = noteByEvent.get(eventIndex);
  const sourceIndices = [...countArticlesBySource(getMentionArticles(mentionIndices)).keys()];
  return createElement(
    "a.row.event",
    { href: getEventHref(route, eventIndex) },
    createElement(
      "div",
      {},
      renderLabel(highlightEventLabel(eventIndex, patterns)),
      renderMetadata(
        renderChangeBadges("event", eventIndex),
        showDate && formatEventDate(eventIndex),
        ...findRoleEntities(eventIndex, "location").map(getEntityLabel),
        sourceIndices.length > 1 ? formatCount(sourceIndices.length, "outlet") : sources.id[sourceIndices[0]],
        formatCount(mentionIndices.length, "mention"),
        showStory && getStoryLabel(events.storyIndex[eventIndex]),
      ),
      note && createElement("p.event-note", { dir: "auto" }, truncateEnd(note, 2 * SNIPPET_CONTEXT_LENGTH)),
      snippet,
    ),
    renderCoverage(scope.countArticles(eventIndex), events.articleCount[eventIndex], maxArticleCount),
  );
}

/** Return the `articleCount` within a scope, and the rest of `totalArticleCount`. */
function renderCoverage(articleCount, totalArticleCount, maxArticleCount) {
  const externalCount = totalArticleCount - articleCount;
  const externalText = `+${formatNumber(externalCount)} elsewhere`;
  const barFill = createElement("span", {});
  barFill.style.width = `${Math.min(100, (100 * articleCount) / maxArticleCount)}%`;
  return createElement(
    "div.coverage",
    {},
    formatCount(articleCount, "article"),
    articleCount > 1 && createElement("span.bar", {}, barFill),
    externalCount > 0 && createElement("p.external-count", { title: "Articles in other stories" }, externalText),
  );
}

function renderArticleRow(route, articleIndex, patterns = []) {
  const source = getArticleSource(articleIndex);
  return createElement(
    "a.row",
    { href: getArticleHref(route, articleIndex) },
    renderLabel(highlightMatches(getArticleTitle(articleIndex), patterns)),
    renderMetadata(
      source && highlightMatches(source, patterns),
      formatDateRange([articleIndex]),
      ...formatArticleCounts(articleIndex),
    ),
    renderSnippet(articles.text[articleIndex], patterns),
  );
}
