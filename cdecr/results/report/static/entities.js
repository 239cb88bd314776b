// Entities and their links to events. An entity without a type is an input entity that was resolved within its article.

const ROLE_CAPTIONS = { agent: "Agent", patient: "Patient", location: "Location" };

const getEntityMentions = createInvertedIndex(entityMentions, "entityIndex", countRows(entities));
const getEventParticipants = createInvertedIndex(participants, "eventIndex", countRows(events));
const getEntityParticipations = createInvertedIndex(participants, "entityIndex", countRows(entities));
const getLocationEvents = createInvertedIndex(events, "locationIndex", countRows(entities));

const getEntityLabel = (index) => entities.label.get(index).trim() || `Entity ${entities.id.get(index)}`;
const getEntityType = (entityIndex) => getCategory(entities, "type", entityIndex);

/** Return the indices of the entities that have `role` in the event `eventIndex`. */
function findRoleEntities(eventIndex, role) {
  if (role === "location") return [events.locationIndex[eventIndex]].filter((entityIndex) => entityIndex >= 0);
  const rows = getEventParticipants(eventIndex).filter((row) => getCategory(participants, "role", row) === role);
  return rows.map((row) => participants.entityIndex[row]);
}

/** Return the indices of the events in which the entity `entityIndex` has `role`, by descending article count. */
function findRoleEvents(entityIndex, role) {
  if (role === "location") return getLocationEvents(entityIndex);
  const rows = getEntityParticipations(entityIndex).filter((row) => getCategory(participants, "role", row) === role);
  return rows.map((row) => participants.eventIndex[row]).sort((first, second) => first - second);
}

function countEntityEvents(entityIndex) {
  return new Set(Object.keys(ROLE_CAPTIONS).flatMap((role) => findRoleEvents(entityIndex, role))).size;
}

/** Return a map from each entity of an article to the rows of its mentions there, by descending mention count. */
function getArticleEntities(articleIndex) {
  const rowsByEntity = Map.groupBy(getArticleEntityMentions(articleIndex), (row) => entityMentions.entityIndex[row]);
  return new Map([...rowsByEntity].sort((first, second) => second[1].length - first[1].length || first[0] - second[0]));
}

/** Return the UTF-16 offsets of the entity mention `row` in the text of its article. */
function getEntitySpan(row) {
  const articleIndex = entityMentions.articleIndex[row];
  const start = entityMentions.start[row];
  return {
    entityIndex: entityMentions.entityIndex[row],
    start: toUtf16Offset(articleIndex, start),
    end: toUtf16Offset(articleIndex, start + entityMentions.length[row]),
  };
}

function getEntityMentionText(row) {
  const { start, end } = getEntitySpan(row);
  return articles.text[entityMentions.articleIndex[row]].slice(start, end);
}
