// A route is the parameters in the URL hash, such as #story=s1&event=e7&article=d3&mention=2.
// `story`, `search`, `stories` or `corrections` selects the list view, and `view` its tab: "timeline", "outlets" or
// "entities". `changed` filters a tab by what changed since the previous run. `period` filters the timeline by a year,
// month or day, and `type` the entities. `missed` filters the grid by an outlet, and `page` pages its columns.
// The other parameters select the detail view: `mention` is an index into the mentions of `article`, `row` is the
// selected mention of `event`, and the rest are ids in the result's tables.

const getCurrentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function formatRoute(route) {
  const parameters = Object.entries(route).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(parameters)}`;
}

function getListRoute({ story, search, stories, corrections, view, changed, period, type, missed, page }) {
  return { story, search, stories, corrections, view, changed, period, type, missed, page };
}

const getDetailRoute = ({ event, article, mention, entity, row }) => ({ event, article, mention, entity, row });

function getStoryHref(storyIndex) {
  return formatRoute({ story: stories.id[storyIndex] });
}

function getEventHref(route, eventIndex, mentionIndex) {
  return formatRoute({ ...getListRoute(route), event: events.id.get(eventIndex), row: mentionIndex });
}

function getArticleHref(route, articleIndex) {
  return formatRoute({ ...getListRoute(route), article: articles.id[articleIndex] });
}

/** Return the address of an entity's page, or of the article `articleIndex` with the entity highlighted. */
function getEntityHref(route, entityIndex, articleIndex) {
  const entity = entities.id.get(entityIndex);
  return formatRoute({ ...getListRoute(route), article: articles.id[articleIndex], entity });
}

function getMentionHref(route, mentionIndex) {
  const articleIndex = mentions.articleIndex[mentionIndex];
  return formatRoute({
    ...getListRoute(route),
    event: events.id.get(mentions.eventIndex[mentionIndex]),
    article: articles.id[articleIndex],
    mention: getArticleMentions(articleIndex).indexOf(mentionIndex),
  });
}
