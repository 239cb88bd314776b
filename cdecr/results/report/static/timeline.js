// The timeline, which orders events by the dates that the text gives. It never uses a publication date.

const MAX_MAIN_EVENTS = 40;
const PERIOD_BAR_PIXELS = 46;
const DOMINANT_FRACTION = 0.8;

// A period is a prefix of an ISO date: a year, a month or a day. These are the formats by the length of the prefix.
const PERIOD_FORMATS = new Map([
  [4, yearFormat],
  [7, new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" })],
  [10, new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" })],
]);

const isValidPeriod = (period) => /^\d{4}(-\d\d){0,2}$/.test(period) && Number.isFinite(Date.parse(period));
const formatPeriod = (period) => PERIOD_FORMATS.get(period.length).format(Date.parse(period));

/** Return the period of `length` characters that contains the whole date of a dated event, or "" if none does. */
function getEventPeriod(eventIndex, length) {
  const dateIndex = events.dateIndex[eventIndex];
  const period = eventDates.start[dateIndex].slice(0, length);
  return eventDates.end[dateIndex].startsWith(period) ? period : "";
}

function renderTimelineView(route, scope) {
  const period = route.period ?? "";
  if (period && !isValidPeriod(period)) return renderNotFoundView("period", period);
  const isDated = (eventIndex) => events.dateIndex[eventIndex] >= 0;
  const datedEvents = scope.eventIndices.filter(
    (index) => isDated(index) && getEventPeriod(index, period.length) === period,
  );
  const undatedEvents = period ? [] : scope.eventIndices.filter((index) => !isDated(index));
  // Shared events come first in `datedEvents`. Others are main events only where few are shared.
  const sharedCount = datedEvents.filter((index) => scope.countArticles(index) > 1).length;
  const mainCount = Math.min(Math.max(sharedCount, SHORT_PAGE_SIZE), MAX_MAIN_EVENTS);
  const mainEvents = datedEvents.slice(0, mainCount).sort(compareByEventDate);
  const otherEvents = datedEvents.slice(mainCount).sort(compareByEventDate);

  const maxArticleCount = scope.countArticles(scope.eventIndices[0]);
  const renderRow = (index) => renderEventRow(route, index, { scope, maxArticleCount });
  const renderItem = (index, previous) => renderTimelineItem(route, index, previous, { scope, maxArticleCount });
  return createScopeView(
    route,
    scope,
    getDefaultDetailRoute(datedEvents.length ? datedEvents : undatedEvents, []),
    period && renderPeriodBreadcrumbs(route, period),
    renderPeriodNavigation(route, datedEvents, period),
    renderSection("Main events by date", mainEvents, renderItem, { kind: "event", firstPageSize: MAX_MAIN_EVENTS }) ??
      renderEmptyScope(scope, period ? "No event has a date in this period." : "No event has a date in the text."),
    renderCollapsedSection("Other events by date", otherEvents, renderItem, { kind: "event" }),
    renderSection("Undated events", undatedEvents, renderRow, {
      kind: "event",
      firstPageSize: SHORT_PAGE_SIZE,
      header: renderNote("The text gives no date for these. An article’s publication date is not used instead."),
    }),
  );
}

/** Compare two events by ascending date. Undated events come last. */
function compareByEventDate(firstIndex, secondIndex) {
  const getRank = (index) => (events.dateIndex[index] < 0 ? eventDates.start.length : events.dateIndex[index]);
  return getRank(firstIndex) - getRank(secondIndex);
}

/** Return the row of an event with `rowOptions`, below its date unless the event `previousIndex` has the same. */
function renderTimelineItem(route, eventIndex, previousIndex, rowOptions) {
  const dateIndex = events.dateIndex[eventIndex];
  const selector = eventDates.precision[dateIndex] === "day" ? "h3.day" : "h3";
  const isNewDate = dateIndex !== events.dateIndex[previousIndex];
  const heading = isNewDate && createElement(selector, {}, formatEventDate(eventIndex) || "Undated");
  const row = renderEventRow(route, eventIndex, { ...rowOptions, showDate: false });
  return createElement("div.timeline-item", {}, heading, row);
}

function renderPeriodBreadcrumbs(route, period) {
  const lengths = [...PERIOD_FORMATS.keys()].filter((length) => length < period.length);
  const links = [undefined, ...lengths.map((length) => period.slice(0, length))].map((parentPeriod) => {
    const href = formatRoute({ ...route, period: parentPeriod });
    return createElement("a", { href }, parentPeriod ? formatPeriod(parentPeriod) : "All dates");
  });
  return createElement("nav.breadcrumbs", { "aria-label": "Period" }, renderMetadata(...links, formatPeriod(period)));
}

/**
 * Return a histogram of `eventIndices` in the coarsest unit below `period` that has several values. While one or two
 * values dominate, as the current year does in news, that unit is a line of links, and those values are subdivided.
 */
function renderPeriodNavigation(route, eventIndices, period) {
  const elements = [];
  for (const length of PERIOD_FORMATS.keys().filter((length) => length > period.length)) {
    const eventsByPeriod = Map.groupBy(eventIndices, (eventIndex) => getEventPeriod(eventIndex, length));
    eventsByPeriod.delete("");
    if (eventsByPeriod.size < 2) continue;
    const groups = [...eventsByPeriod.values()].sort((first, second) => second.length - first.length);
    const minDominantCount = DOMINANT_FRACTION * groups.flat().length;
    const dominantEvents = [groups[0], groups.slice(0, 2).flat()].find(({ length }) => length >= minDominantCount);
    const hasBars = length === Math.max(...PERIOD_FORMATS.keys()) || !dominantEvents;
    const links = [...eventsByPeriod.keys()]
      .sort()
      .map((key) => renderPeriodLink(route, key, eventsByPeriod.get(key).length, groups[0].length, hasBars));
    elements.push(createElement(hasBars ? "nav.periods" : "nav.period-links", { "aria-label": "Periods" }, links));
    if (hasBars) break;
    eventIndices = dominantEvents;
  }
  return elements;
}

function renderPeriodLink(route, period, eventCount, maxCount, hasBar) {
  const bar = createElement("span", {});
  bar.style.height = `${(PERIOD_BAR_PIXELS * eventCount) / maxCount}px`;
  return createElement(
    eventCount === maxCount ? "a.peak" : "a",
    {
      href: formatRoute({ ...route, period }),
      "aria-label": `${formatPeriod(period)}: ${formatCount(eventCount, "event")}`,
    },
    hasBar && createElement("span.period-bar", {}, formatNumber(eventCount), bar),
    formatPeriod(period),
    !hasBar && renderCount(eventCount),
  );
}
