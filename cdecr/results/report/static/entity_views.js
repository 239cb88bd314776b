// The list of entities, the page of an entity, and the entities of an event and of an article.

const MIN_ROLE_EVENTS = 3; // shown before the collapsed rest
const TYPE_CAPTIONS = { person: "People", organization: "Organizations", location: "Locations", other: "Other" };

function renderEntityListView(route, scope) {
  const entityIndices = scope.entityIndices.filter((index) => !route.type || getEntityType(index) === route.type);
  const sharedEntities = entityIndices.filter((index) => scope.countEntityArticles(index) > 1);
  const renderOtherSection = sharedEntities.length ? renderCollapsedSection : renderSection;
  const maxArticleCount = scope.countEntityArticles(entityIndices[0]);
  const renderRow = (index) => renderEntityRow(route, index, { scope, maxArticleCount });
  const typeLinks = [[undefined, "All"], ...Object.entries(TYPE_CAPTIONS)].map(([type, caption]) =>
    createElement("a", { href: formatRoute({ ...route, type }), "aria-current": type === route.type }, caption),
  );
  return createScopeView(
    route,
    scope,
    { entity: entities.id.get(entityIndices[0]) },
    createElement("nav.filters", { "aria-label": "Entity type" }, typeLinks),
    renderSection("Entities in several articles", sharedEntities, renderRow, { kind: "entity" }),
    renderOtherSection("Entities in one article", entityIndices.slice(sharedEntities.length), renderRow, {
      kind: "entity",
    }),
    !entityIndices.length && renderEmptyScope(scope, "No such entity is mentioned."),
    renderRetiredSection(route, scope, "entity"),
  );
}

/** Return the row of an entity. Its article count is within `scope`, and its event count is that of the collection. */
function renderEntityRow(route, entityIndex, { scope = getScope(), maxArticleCount, patterns = [] }) {
  const eventCount = countEntityEvents(entityIndex);
  return createElement(
    "a.row.entity-row",
    { href: getEntityHref(route, entityIndex) },
    createElement(
      "div",
      {},
      renderLabel(highlightMatches(getEntityLabel(entityIndex), patterns)),
      renderMetadata(
        renderChangeBadges("entity", entityIndex),
        getEntityType(entityIndex),
        eventCount > 0 && formatCount(eventCount, "event"),
      ),
    ),
    renderCoverage(scope.countEntityArticles(entityIndex), entities.articleCount[entityIndex], maxArticleCount),
  );
}

function renderEntityView(route, entityIndex) {
  const mentionRows = getEntityMentions(entityIndex);
  const rowsByArticle = Map.groupBy(mentionRows, (row) => entityMentions.articleIndex[row]);
  const countMentions = (articleIndex) => rowsByArticle.get(articleIndex).length;
  const articleIndices = [...rowsByArticle.keys()].sort(
    (first, second) => countMentions(second) - countMentions(first) || compareByDate(first, second),
  );
  const renderRow = (articleIndex) =>
    createElement(
      "a.row",
      { href: getEntityHref(route, entityIndex, articleIndex) },
      renderLabel(getArticleTitle(articleIndex)),
      renderMetadata(
        getArticleSource(articleIndex),
        formatDateRange([articleIndex]),
        formatCount(countMentions(articleIndex), "mention"),
      ),
    );
  const type = getEntityType(entityIndex);
  return createView(
    getEntityLabel(entityIndex),
    {},
    renderListLink(route),
    renderHeading(
      type && type !== "other" ? type : "Entity",
      getEntityLabel(entityIndex),
      renderMetadata(
        formatCount(articleIndices.length, "article"),
        formatCount(mentionRows.length, "mention"),
        formatCount(countEntityEvents(entityIndex), "event"),
        formatPublicationRange(articleIndices),
      ),
      renderChangeDescriptions(route, "entity", entityIndex),
      renderWordings(mentionRows.map(getEntityMentionText)),
    ),
    renderRoleSections(route, entityIndex),
    renderSection("Articles", articleIndices, renderRow, { firstPageSize: SHORT_PAGE_SIZE }),
  );
}

/** List by date the main events of each role of an entity, and then the others. The most reported role is first. */
function renderRoleSections(route, entityIndex) {
  const groups = Object.keys(ROLE_CAPTIONS)
    .map((role) => ({ role, eventIndices: findRoleEvents(entityIndex, role) }))
    .filter(({ eventIndices }) => eventIndices.length)
    .sort((first, second) => first.eventIndices[0] - second.eventIndices[0]);
  const rowOptions = { maxArticleCount: events.articleCount[groups[0]?.eventIndices[0]] };
  const renderItem = (index, previousIndex) => renderTimelineItem(route, index, previousIndex, rowOptions);
  return groups.flatMap(({ role, eventIndices }) => {
    const mainCount = Math.max(eventIndices.slice(0, SHORT_PAGE_SIZE).filter(isSharedEvent).length, MIN_ROLE_EVENTS);
    const mainEvents = eventIndices.slice(0, mainCount).sort(compareByEventDate);
    const otherEvents = eventIndices.slice(mainCount).sort(compareByEventDate);
    return [
      renderSection(`Events as ${role}`, mainEvents, renderItem),
      renderCollapsedSection(`More events as ${role}`, otherEvents, renderItem),
    ];
  });
}

/** List the participants and the location of an event. */
function renderEventRoles(route, eventIndex) {
  const children = Object.entries(ROLE_CAPTIONS).flatMap(([role, caption]) => {
    const links = findRoleEntities(eventIndex, role).map((index) => renderRowLink(route, "entity", index));
    return links.length ? [createElement("dt", {}, caption), createElement("dd", {}, links)] : [];
  });
  return children.length > 0 && createElement("dl.columns.roles", {}, children);
}

/** Return an article's mention count and entity count. With entities, the first says that it counts event mentions. */
function formatArticleCounts(articleIndex) {
  const mentionCount = mentions.countByArticle[articleIndex];
  const entityCount = getArticleEntities(articleIndex).size;
  if (!entityCount) return [formatCount(mentionCount, "mention")];
  return [formatCount(mentionCount, "event mention"), formatCount(entityCount, "entity", "entities")];
}

/** List entities by descending mention count. The first page includes `selectedIndex`, whose link deselects it. */
function renderArticleEntities(route, articleIndex, selectedIndex) {
  const rowsByEntity = getArticleEntities(articleIndex);
  const entityIndices = [...rowsByEntity.keys()];
  const renderRow = (entityIndex) => {
    const isSelected = entityIndex === selectedIndex;
    const entity = isSelected ? undefined : entities.id.get(entityIndex);
    return createElement(
      "a.row.entity",
      {
        href: formatRoute({ ...route, mention: undefined, entity }),
        title: getEntityLabel(entityIndex),
        "aria-current": isSelected,
      },
      createElement("span.label", { dir: "auto" }, getEntityLabel(entityIndex)),
      renderCount(rowsByEntity.get(entityIndex).length),
    );
  };
  const firstPageSize = Math.max(SHORT_PAGE_SIZE, entityIndices.indexOf(selectedIndex) + 1);
  return renderSection("Entities", entityIndices, renderRow, { firstPageSize });
}
