// What changed since the previous run, and the aliases of merged ids. A `kind` is a key of `TRACKED_KINDS`.

const TRACKED_KINDS = {
  story: { table: stories, changes: storyChanges, plural: "stories", getLabel: getStoryLabel },
  event: { table: events, changes: eventChanges, plural: "events", getLabel: getEventLabel },
  entity: { table: entities, changes: entityChanges, plural: "entities", getLabel: getEntityLabel },
};
const MAX_MERGED_LABELS = 5;

const hasChanges = Object.values(TRACKED_KINDS).some(({ changes }) => changes.rowIndex.length > 0);
const isChangeFilterActive = (route) => hasChanges && route.changed !== undefined;

/** Return a map from each changed row of `kind` to its rows in the table of changes. Removals have the key -1. */
const getChangesByRow = memoize((kind) => {
  const { rowIndex } = TRACKED_KINDS[kind].changes;
  return Map.groupBy(rowIndex.keys(), (changeIndex) => rowIndex[changeIndex]);
});

function filterChanged(kind, indices) {
  const changesByRow = getChangesByRow(kind);
  return indices.filter((index) => changesByRow.has(index));
}

const getChangeType = (kind, changeIndex) => getCategory(TRACKED_KINDS[kind].changes, "change", changeIndex);

/** Return a map from each type of change of the row `index` of `kind` to its rows in the table of changes. */
function getChangesByType(kind, index) {
  return Map.groupBy(getChangesByRow(kind).get(index) ?? [], (changeIndex) => getChangeType(kind, changeIndex));
}

/** Return `route` with each merged id replaced by the surviving one. */
function resolveAliases(route) {
  const currentIds = Object.keys(TRACKED_KINDS)
    .filter((kind) => route[kind] !== undefined)
    .map((kind) => {
      const aliasIndex = aliases.id.findIndex((id, index) => id === route[kind] && aliases.kind[index] === kind);
      const currentId = aliases.currentId[aliasIndex];
      return [kind, TRACKED_KINDS[kind].table.id.indexOf(currentId) >= 0 ? currentId : route[kind]];
    });
  return { ...route, ...Object.fromEntries(currentIds) };
}

/** Return the change in the article count of a row that grew or shrank, such as "+2 articles". */
function formatGrowth(kind, changeIndex) {
  const { table, changes } = TRACKED_KINDS[kind];
  const difference = table.articleCount[changes.rowIndex[changeIndex]] - changes.previousArticleCount[changeIndex];
  if (!difference) return getChangeType(kind, changeIndex) === "grew" ? "more mentions" : "fewer mentions";
  return (difference > 0 ? "+" : "−") + formatCount(Math.abs(difference), "article");
}

function renderChangeBadges(kind, index) {
  const badges = Array.from(getChangesByType(kind, index), ([type, [changeIndex]]) => {
    const text = type === "grew" || type === "shrank" ? formatGrowth(kind, changeIndex) : type;
    return createElement(`span.badge.${type}`, { title: "Since the previous run" }, text);
  });
  return badges.length > 0 && badges;
}

/** Return the badges of a row, the labels of what was merged into it, and a link to what it was split from. */
function renderChangeDescriptions(route, kind, index) {
  const { changes } = TRACKED_KINDS[kind];
  const changesByType = getChangesByType(kind, index);
  if (!changesByType.size) return null;
  const mergedLabels = (changesByType.get("merged") ?? []).map((changeIndex) => `“${changes.label[changeIndex]}”`);
  const omittedCount = mergedLabels.length - MAX_MERGED_LABELS;
  const sourceIndex = changes.otherIndex[changesByType.get("split")?.[0]];
  return createElement(
    "p.changes",
    {},
    "Since the previous run: ",
    renderChangeBadges(kind, index),
    mergedLabels.length > 0 && ` with ${mergedLabels.slice(0, MAX_MERGED_LABELS).join(", ")}`,
    omittedCount > 0 && ` and ${formatNumber(omittedCount)} more`,
    sourceIndex >= 0 && [" from ", renderRowLink(route, kind, sourceIndex)],
  );
}

function getRowHref(route, kind, index) {
  if (kind === "story") return getStoryHref(index);
  return kind === "event" ? getEventHref(route, index) : getEntityHref(route, index);
}

function renderRowLink(route, kind, index) {
  return createElement("a", { href: getRowHref(route, kind, index), dir: "auto" }, TRACKED_KINDS[kind].getLabel(index));
}

/** Return the number of changed events in `scope`, and the link that toggles the filter of the list view `route`. */
function renderChangeFilter(route, scope) {
  if (!hasChanges) return null;
  const changedCount = filterChanged("event", scope.eventIndices).length;
  const href = formatRoute({ ...route, changed: scope.isChangedOnly ? undefined : "1" });
  return createElement(
    scope.isChangedOnly ? "p.change-filter.active" : "p.change-filter",
    {},
    `${formatCount(changedCount, "event")} changed since the previous run. `,
    createElement("a", { href }, scope.isChangedOnly ? "Show everything" : "Show only changes"),
  );
}

/** List the merged and removed ids of `kind`, if `scope` is the changes of the whole collection. */
function renderRetiredSection(route, scope, kind) {
  if (!scope.isChangedOnly || scope.isStory) return null;
  const { changes, plural, getLabel } = TRACKED_KINDS[kind];
  const changeIndices = [...changes.rowIndex.keys()]
    .filter((changeIndex) => ["merged", "removed"].includes(getChangeType(kind, changeIndex)))
    .sort((first, second) => changes.previousArticleCount[second] - changes.previousArticleCount[first]);
  return renderCollapsedSection(`Merged or removed ${plural}`, changeIndices, (changeIndex) => {
    const index = changes.rowIndex[changeIndex];
    return createElement(
      "a.row",
      { href: index >= 0 && getRowHref(route, kind, index) },
      renderLabel(changes.label[changeIndex]),
      renderMetadata(
        formatCount(changes.previousArticleCount[changeIndex], "article"),
        index >= 0 ? `merged into “${getLabel(index)}”` : "removed",
      ),
    );
  });
}
