// The views of the middle pane. A view is { title, node, defaultDetailRoute }.
// The detail pane shows `defaultDetailRoute` while the URL selects no event, entity or article.

const TAB_NAMES = new Map([
  [undefined, "Events"],
  ["timeline", "Timeline"],
  ["outlets", "Outlets"],
  ["entities", "Entities"],
]);

function renderListView(route) {
  if (route.search !== undefined) return renderSearchView(route);
  if (route.stories !== undefined) return renderStoryListView(route);
  if (route.corrections !== undefined) return renderCorrectionListView(route);
  const scope = getScope(stories.id.indexOf(route.story), isChangeFilterActive(route));
  if (route.story !== undefined && !scope.isStory) return renderNotFoundView("story", route.story);
  if (route.view === "timeline") return renderTimelineView(route, scope);
  if (route.view === "outlets") return renderOutletView(route, scope);
  if (route.view === "entities") return renderEntityListView(route, scope);
  return scope.isStory ? renderStoryView(route, scope) : renderOverview(route, scope);
}

function createView(title, defaultDetailRoute, ...children) {
  return { title, defaultDetailRoute, node: createElement("div.view", {}, ...children) };
}

/** Return a view with the heading and the tabs of `scope` above `children`. `route` selects the tab. */
function createScopeView(route, scope, defaultDetailRoute, ...children) {
  const tabName = TAB_NAMES.get(route.view) ?? "Events";
  const articleCount = formatCount(scope.articleIndices.length, "article");
  const storyLabel = scope.isStory && getStoryLabel(scope.storyIndex);
  const heading = renderHeading(
    scope.isStory ? "Story" : "Overview",
    storyLabel || `${articleCount} in ${formatCount(stories.id.length, "story", "stories")}`,
    renderMetadata(
      scope.isStory && articleCount,
      scope.articleCountBySource.size > 0 && formatCount(scope.articleCountBySource.size, "outlet"),
      scope.isStory && formatCount(scope.sharedEvents.length, "shared event"),
      formatPublicationRange(scope.articleIndices),
    ),
    scope.isStory ? renderChangeDescriptions(route, "story", scope.storyIndex) : renderFailedCorrectionsWarning(),
    renderChangeFilter(route, scope),
  );
  const tabs = Array.from(TAB_NAMES, ([view, name]) => {
    if (view === "entities" && !countRows(entities)) return null;
    const href = formatRoute({ story: route.story, view, changed: route.changed });
    return createElement("a", { href, "aria-current": name === tabName && "page" }, name);
  });
  const title = [tabName !== "Events" && tabName, storyLabel].filter(Boolean).join(": ") || "Overview";
  const navigation = createElement("nav.tabs", { "aria-label": "Tabs" }, tabs);
  return createView(title, defaultDetailRoute, heading, navigation, ...children);
}

/** Return `message`, unless the change filter is why a list of `scope` is empty. */
const renderEmptyScope = (scope, message) => renderEmptyState(scope.isChangedOnly ? "None of these changed." : message);

function getDefaultDetailRoute(eventIndices, articleIndices) {
  if (eventIndices.length) return { event: events.id.get(eventIndices[0]) };
  return articleIndices.length ? { article: articles.id[articleIndices[0]] } : {};
}

function renderNotFoundView(kind, id) {
  const message = renderEmptyState(`This report has no ${kind} “${id}”.`);
  return createView("Not found", {}, renderHeading(kind, "Not found"), message);
}

function renderTotal(name, count) {
  return createElement("div", {}, createElement("dt", {}, name), createElement("dd", {}, formatNumber(count)));
}

function renderOverview(route, scope) {
  const { articleIndices, sharedEvents } = scope;
  const renderRow = (index) => renderEventRow(route, index, { maxArticleCount: events.articleCount[0] });
  const emptyMessage = articleIndices.length
    ? "No event is reported by more than one article."
    : "This report has no articles.";
  const mainSection =
    renderSection("Main events", sharedEvents, renderRow, { kind: "event" }) ?? renderEmptyScope(scope, emptyMessage);
  if (scope.isChangedOnly) {
    const otherEvents = scope.eventIndices.slice(sharedEvents.length);
    return createScopeView(
      route,
      scope,
      getDefaultDetailRoute(scope.eventIndices, []),
      mainSection,
      renderCollapsedSection("Events in one article", otherEvents, renderRow, { kind: "event" }),
      ["event", "story"].map((kind) => renderRetiredSection(route, scope, kind)),
    );
  }
  return createScopeView(
    route,
    scope,
    getDefaultDetailRoute(sharedEvents, articleIndices),
    mainSection,
    renderCollapsedSection("All articles", articleIndices, (index) => renderArticleRow(route, index), {
      kind: "article",
    }),
    createElement(
      "dl.totals",
      {},
      renderTotal("Mentions", mentions.eventIndex.length),
      renderTotal("Events", countRows(events)),
      renderTotal("Shared events", sharedEvents.length),
      countRows(entities) > 0 && renderTotal("Entities", countRows(entities)),
    ),
  );
}

function renderStoryListView(route) {
  const isChangedOnly = isChangeFilterActive(route);
  const title = isChangedOnly ? "Changed stories" : "Stories";
  const storyIndices = isChangedOnly ? filterChanged("story", getRowIndices(stories)) : getRowIndices(stories);
  const section = renderSection(title, storyIndices, (index) => renderStoryRow(index), { kind: "story" });
  return createView(title, {}, section ?? renderEmptyState(`No ${title.toLowerCase()}.`));
}

function renderStoryView(route, scope) {
  const { sharedEvents } = scope;
  const articleIndices = scope.isChangedOnly ? [] : scope.articleIndices;
  const maxArticleCount = scope.articleIndices.length;
  const otherEvents = scope.eventIndices.slice(sharedEvents.length);
  const externalEvents = otherEvents.filter(isSharedEvent);
  const singleArticleEvents = otherEvents.filter((index) => !isSharedEvent(index));
  const renderRow = (index) => renderEventRow(route, index, { scope, maxArticleCount });
  return createScopeView(
    route,
    scope,
    getDefaultDetailRoute(scope.isChangedOnly ? scope.eventIndices : sharedEvents, articleIndices),
    renderSection("Shared events", sharedEvents, renderRow, { kind: "event", firstPageSize: SHORT_PAGE_SIZE }),
    renderCollapsedSection("Events shared only with other stories", externalEvents, renderRow, { kind: "event" }),
    renderCollapsedSection("Events in one article", singleArticleEvents, renderRow, { kind: "event" }),
    renderSection("Articles", articleIndices, (index) => renderArticleRow(route, index), {
      kind: "article",
      firstPageSize: SHORT_PAGE_SIZE,
    }),
  );
}

function renderSearchView(route) {
  const patterns = parseQuery(route.search);
  const results = searchTables(patterns);
  const resultCount = [results.stories, results.entities, results.events, results.articles].flat().length;
  const renderEntityResult = (entityIndex) =>
    renderEntityRow(route, entityIndex, { maxArticleCount: entities.articleCount[0], patterns });
  const renderEventResult = (eventIndex) => {
    const snippet = renderEventSnippet(eventIndex, results.mentionByEvent[eventIndex], patterns);
    const maxArticleCount = events.articleCount[0];
    return renderEventRow(route, eventIndex, { maxArticleCount, showStory: true, patterns, snippet });
  };
  return createView(
    `Search: ${route.search}`,
    getDefaultDetailRoute(results.events, results.articles),
    renderHeading("Search", route.search, renderMetadata(formatCount(resultCount, "result"))),
    renderSection("Stories", results.stories, (index) => renderStoryRow(index, patterns), {
      firstPageSize: SHORT_PAGE_SIZE / 2,
    }),
    renderSection("Entities", results.entities, renderEntityResult, {
      kind: "entity",
      firstPageSize: SHORT_PAGE_SIZE / 2,
    }),
    renderSection("Events", results.events, renderEventResult, { kind: "event", firstPageSize: SHORT_PAGE_SIZE }),
    renderSection("Articles", results.articles, (index) => renderArticleRow(route, index, patterns), {
      kind: "article",
      firstPageSize: SHORT_PAGE_SIZE,
    }),
    !resultCount && renderEmptyState("Nothing has all of these words. End a word with * to match any ending."),
  );
}

/** Return the source or the text of `mentionIndex` that matches the `patterns` that the event's label does not. */
function renderEventSnippet(eventIndex, mentionIndex, patterns) {
  const remainingPatterns = patterns.filter((pattern) => !pattern.test(getEventLabel(eventIndex)));
  if (!remainingPatterns.length) return null;
  const articleIndex = mentions.articleIndex[mentionIndex];
  const { sentenceStart, sentenceEnd } = getMentionSpan(mentionIndex);
  const sentence = articles.text[articleIndex].slice(sentenceStart, sentenceEnd);
  const source = getArticleSource(articleIndex);
  const sentencePatterns = remainingPatterns.filter((pattern) => !pattern.test(source ?? ""));
  return renderSnippet(sentence, sentencePatterns) ?? renderSnippet(`${source}: ${sentence}`, remainingPatterns);
}
