// A scope is the articles within which events and entities are counted and ranked: those of one story, or all of them.

const getScopeGetter = memoize((isChangedOnly) => memoize((storyIndex) => new Scope(storyIndex, isChangedOnly)));

/** Return the scope of the story `storyIndex`, or that of the whole collection for -1. */
const getScope = (storyIndex = -1, isChangedOnly = false) => getScopeGetter(isChangedOnly)(storyIndex);

class Scope {
  /**
   * `eventIndices` and `entityIndices` have what the articles mention, by descending article count within the scope.
   * If `isChangedOnly`, they have only what changed since the previous run.
   */
  constructor(storyIndex, isChangedOnly) {
    this.storyIndex = storyIndex;
    this.isStory = storyIndex >= 0;
    this.isChangedOnly = isChangedOnly;
    this.articleIndices = (this.isStory ? getStoryArticles(storyIndex) : getRowIndices(articles)).sort(compareByDate);
    this.articleCountBySource = countArticlesBySource(this.articleIndices);
    this.articleCountByEvent = this.#countStoryArticles(getArticleMentions, mentions.eventIndex);
    this.eventIndices = this.#rankRows("event", this.articleCountByEvent);
    const firstUnshared = this.eventIndices.findIndex((eventIndex) => this.countArticles(eventIndex) < 2);
    this.sharedEvents = firstUnshared < 0 ? this.eventIndices : this.eventIndices.slice(0, firstUnshared);
    defineLazyProperty(this, "articleCountByEntity", () =>
      this.#countStoryArticles(getArticleEntityMentions, entityMentions.entityIndex),
    );
    defineLazyProperty(this, "entityIndices", () => this.#rankRows("entity", this.articleCountByEntity));
  }

  /** Return a map from each of `keys`, a column of mentions, to the number of a story's articles with it, or null. */
  #countStoryArticles(getRows, keys) {
    if (!this.isStory) return null;
    const articleCountByKey = new Map();
    for (const articleIndex of this.articleIndices) {
      for (const key of new Set(getRows(articleIndex).map((row) => keys[row]))) {
        articleCountByKey.set(key, (articleCountByKey.get(key) ?? 0) + 1);
      }
    }
    return articleCountByKey;
  }

  #rankRows(kind, articleCounts) {
    const compareRows = (first, second) => articleCounts.get(second) - articleCounts.get(first) || first - second;
    const rows = this.isStory ? [...articleCounts.keys()].sort(compareRows) : getRowIndices(TRACKED_KINDS[kind].table);
    return this.isChangedOnly ? filterChanged(kind, rows) : rows;
  }

  countArticles(eventIndex) {
    return this.isStory ? (this.articleCountByEvent.get(eventIndex) ?? 0) : events.articleCount[eventIndex];
  }

  countEntityArticles(entityIndex) {
    return this.isStory ? this.articleCountByEntity.get(entityIndex) : entities.articleCount[entityIndex];
  }

  includesMention(mentionIndex) {
    return !this.isStory || articles.storyIndex[mentions.articleIndex[mentionIndex]] === this.storyIndex;
  }

  getMentions(eventIndex) {
    return getEventMentions(eventIndex).filter((mentionIndex) => this.includesMention(mentionIndex));
  }

  /** Return a map from each source that mentions the event to its number of articles that do. */
  countEventArticlesBySource(eventIndex) {
    return countArticlesBySource(getMentionArticles(this.getMentions(eventIndex)));
  }

  /** Return the sources that have an article in this story, or else in the event's, and never mention the event. */
  findMissingSources(eventIndex) {
    const storySources = getStorySources(this.isStory ? this.storyIndex : events.storyIndex[eventIndex]);
    return storySources.difference(getScope().countEventArticlesBySource(eventIndex));
  }
}

/** Return the set of the source indices of a story's articles, by descending article count. */
const getStorySources = memoize((storyIndex) => new Set(countArticlesBySource(getStoryArticles(storyIndex)).keys()));
