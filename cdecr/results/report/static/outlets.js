// The grid of events by outlet.
// An outlet missed an event if it has an article in the story, and none of its articles mentions the event.

const OUTLETS_PER_PAGE = 30;

const CELL_DESCRIPTIONS = {
  covered: "Articles that mention the event",
  external: "Mentioned only in another story",
  missed: "Covered the story, but no mention was found",
  absent: "No article in the story",
};

function renderOutletView(route, scope) {
  const sourceIndices = [...scope.articleCountBySource.keys()];
  const missedSource = sources.id.indexOf(route.missed);
  if (route.missed !== undefined && missedSource < 0) return renderNotFoundView("outlet", route.missed);
  if (!sourceIndices.length) {
    const message = "No article has an outlet or a URL. Add a column “source”, or name one with --source-column.";
    return createScopeView(route, scope, {}, renderEmptyState(message));
  }
  const pageCount = Math.ceil(sourceIndices.length / OUTLETS_PER_PAGE);
  const page = Math.min(Math.max(Number.parseInt(route.page) || 1, 1), pageCount);
  const columns = sourceIndices.slice((page - 1) * OUTLETS_PER_PAGE, page * OUTLETS_PER_PAGE);
  const isMissed = (eventIndex) => scope.findMissingSources(eventIndex).has(missedSource);
  const eventIndices = missedSource < 0 ? scope.sharedEvents : scope.sharedEvents.filter(isMissed);
  const unknownCount = scope.articleIndices.filter((index) => articles.sourceIndex[index] < 0).length;
  const grid = renderSection(
    missedSource < 0 ? "Shared events by outlet" : `Shared events that ${route.missed} missed`,
    eventIndices,
    (eventIndex) => renderGridRow(route, scope, eventIndex, columns),
    { kind: "event", header: renderGridHeader(route, scope, columns) },
  );
  grid?.classList.add("grid");
  const emptyMessage =
    missedSource < 0 ? "No event is reported by more than one article." : `${route.missed} missed no shared event.`;
  const view = createScopeView(
    route,
    scope,
    {},
    renderGridLegend(scope),
    renderNote(
      missedSource < 0
        ? "Select an outlet to list the events that it missed."
        : createElement("a", { href: formatRoute({ ...route, missed: undefined }) }, "Show all events"),
    ),
    unknownCount > 0 && renderNote(`Not counted: ${formatCount(unknownCount, "article")} without an outlet.`),
    pageCount > 1 && renderColumnPager(route, page, sourceIndices.length),
    grid ?? renderEmptyScope(scope, emptyMessage),
  );
  view.node.classList.toggle("wide", grid !== null);
  return view;
}

const renderMarker = (state, count) => createElement(`span.marker.${state}`, {}, count && formatNumber(count));

function renderGridLegend(scope) {
  const items = ["covered", "missed", scope.isStory ? "external" : "absent"].map((state) =>
    createElement("span", {}, renderMarker(state, state === "covered" && 1), CELL_DESCRIPTIONS[state]),
  );
  return createElement("p.legend.grid-legend", {}, items);
}

function renderColumnPager(route, page, sourceCount) {
  const end = Math.min(page * OUTLETS_PER_PAGE, sourceCount);
  const renderLink = (text, step) => createElement("a", { href: formatRoute({ ...route, page: page + step }) }, text);
  const metadata = renderMetadata(
    `Outlets ${formatNumber((page - 1) * OUTLETS_PER_PAGE + 1)}–${formatNumber(end)} of ${formatNumber(sourceCount)}`,
    page > 1 && renderLink("Previous outlets", -1),
    end < sourceCount && renderLink("Next outlets", 1),
  );
  return createElement("nav.breadcrumbs", { "aria-label": "Columns" }, metadata);
}

/** An outlet's link filters the grid by the events that it missed, or removes that filter. */
function renderGridHeader(route, scope, sourceIndices) {
  const links = sourceIndices.map((sourceIndex) => {
    const name = sources.id[sourceIndex];
    const isSelected = name === route.missed;
    const attributes = {
      href: formatRoute({ ...route, missed: isSelected ? undefined : name }),
      title: `${name}: ${formatCount(scope.articleCountBySource.get(sourceIndex), "article")}`,
      "aria-current": isSelected,
    };
    return createElement("a.outlet", attributes, createElement("span", {}, name));
  });
  const captions = ["Event", "Outlets"].map((text) => createElement("span", {}, text));
  return createElement("div.grid-header", {}, createElement("div.grid-label", {}, captions), links);
}

function renderGridRow(route, scope, eventIndex, sourceIndices) {
  const articleCountBySource = scope.countEventArticlesBySource(eventIndex);
  const missingSources = scope.findMissingSources(eventIndex);
  const cells = sourceIndices.map((sourceIndex) => {
    const articleCount = articleCountBySource.get(sourceIndex);
    let state = scope.isStory ? "external" : "absent";
    if (articleCount) state = "covered";
    if (missingSources.has(sourceIndex)) state = "missed";
    const description = articleCount ? formatCount(articleCount, "article") : CELL_DESCRIPTIONS[state];
    const title = `${sources.id[sourceIndex]}: ${description}`;
    return createElement("span.cell", { role: "img", title }, renderMarker(state, articleCount));
  });
  const label = renderLabel([renderChangeBadges("event", eventIndex), highlightEventLabel(eventIndex)].flat());
  return createElement(
    "a.row.grid-row",
    { href: getEventHref(route, eventIndex) },
    createElement("div.grid-label", {}, label, renderCount(articleCountBySource.size)),
    cells,
  );
}

/** List the outlets in `scope` that mention a shared event, and those that missed it. */
function renderEventOutlets(scope, eventIndex) {
  if (!isSharedEvent(eventIndex)) return null;
  const sourcesByCaption = {
    "Reported by": [...scope.countEventArticlesBySource(eventIndex).keys()],
    "Missed by": [...scope.findMissingSources(eventIndex)],
  };
  const children = Object.entries(sourcesByCaption)
    .filter(([, sourceIndices]) => sourceIndices.length)
    .flatMap(([caption, sourceIndices]) => [
      createElement("dt", {}, caption),
      createElement("dd", {}, sourceIndices.map((sourceIndex) => sources.id[sourceIndex]).join(", ")),
    ]);
  return children.length > 0 && createElement("dl.columns.outlets", {}, children);
}
