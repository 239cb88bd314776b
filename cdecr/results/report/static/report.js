// The entry point, which synchronizes the panes with the URL hash.

const MAX_CACHED_VIEWS = 12;
const SEARCH_DEBOUNCE_MS = 200;
const MIN_VISIBLE_PIXELS = 24; // of a selected row

/** Shows one view at a time. An LRU cache of views restores their scroll position and focus on back navigation. */
class Pane {
  constructor(elementId, renderView) {
    this.element = document.getElementById(elementId);
    this.renderView = renderView;
    this.viewCache = new Map();
    this.view = null;
  }

  /** Save the scroll position and the focus, before the pane is hidden or its view is replaced. */
  saveViewState() {
    if (!this.view || !isVisible(this.element)) return;
    this.view.scrollTop = this.element.scrollTop;
    if (this.element.contains(document.activeElement)) this.view.focusedElement = document.activeElement;
  }

  showRoute(route) {
    const key = formatRoute(route);
    const view = this.viewCache.get(key) ?? this.renderView(route);
    this.viewCache.delete(key);
    this.viewCache.set(key, view);
    if (this.viewCache.size > MAX_CACHED_VIEWS) this.viewCache.delete(this.viewCache.keys().next().value);
    if (view !== this.view) this.element.replaceChildren(view.node);
    this.view = view;
    this.element.scrollTop = view.scrollTop ?? 0;
    if (view.scrollTop === undefined) this.scrollToHighlight();
  }

  /** Scroll to the selected entity or mention or the first search match, unless it is visible without scrolling. */
  scrollToHighlight() {
    const findInText = (selector) => this.element.querySelector(`.text ${selector}`);
    const target = findInText(".entity-mention") ?? findInText(".target") ?? findInText(".match");
    if (target?.getBoundingClientRect().bottom > 0.8 * innerHeight) target.scrollIntoView({ block: "center" });
  }

  restoreFocus() {
    const selectedEntity = this.element.querySelector(".entity[aria-current]");
    const target = this.view.focusedElement ?? selectedEntity ?? this.element;
    target.focus({ preventScroll: true });
  }

  /**
   * Set `aria-current` on the row of the item `index` in a list of `kind`, and on no other row of a list.
   * A newly selected row is rendered and scrolled into view. `isDefault` is true if the user did not select it.
   */
  selectRow(kind, index, isDefault = false) {
    const { view } = this;
    const selection = `${kind} ${index}`;
    const isNew = selection !== view.selection;
    view.selection = selection;
    const lists = findPaginatedLists(view.node, kind);
    const row = lists.find((list) => list.includes(index))?.getRow(index, isNew && !isDefault);
    if (view.selectedRow) view.selectedRow.ariaCurrent = null;
    view.selectedRow = row;
    if (row) row.ariaCurrent = "true";
    if (row && isNew && !isDefault) view.scrollTarget = row;
    if (!view.scrollTarget || !isVisible(this.element)) return; // a hidden pane scrolls once it is shown
    const rowBox = view.scrollTarget.getBoundingClientRect();
    const paneBox = this.element.getBoundingClientRect();
    if (rowBox.bottom < paneBox.top || rowBox.top > paneBox.bottom - MIN_VISIBLE_PIXELS) {
      this.element.scrollTop += rowBox.top - paneBox.top - paneBox.height / 3;
    }
    view.scrollTarget = null;
  }
}

const sidebarPane = new Pane("sidebar", renderStoryListView);
const listPane = new Pane("list", renderListView);
const detailPane = new Pane("detail", renderDetailView);
const searchInput = document.getElementById("search");
let searchTimeoutId;
let renderedHash;

const hasDetail = (route) => (route.event ?? route.article ?? route.entity) !== undefined;
const getActivePane = () => (hasDetail(getCurrentRoute()) ? detailPane : listPane);

/** Return the kind and the table of the row that `route` selects in the list pane. */
function getSelectedKind({ view, event, article, entity }) {
  if (event !== undefined) return ["event", events];
  const isEntity = entity !== undefined && (article === undefined || view === "entities");
  return isEntity ? ["entity", entities] : ["article", articles];
}

function renderCurrentRoute() {
  clearTimeout(searchTimeoutId);
  const route = resolveAliases(getCurrentRoute());
  if (formatRoute(route) !== formatRoute(getCurrentRoute())) history.replaceState(null, "", formatRoute(route));
  renderedHash = location.hash;
  const focusedElement = document.activeElement;
  for (const pane of [sidebarPane, listPane, detailPane]) pane.saveViewState();
  document.body.classList.toggle("has-detail", hasDetail(route));
  document.body.classList.toggle("has-grid", route.view === "outlets");

  sidebarPane.showRoute({ changed: route.changed });
  listPane.showRoute(getListRoute(route));
  const detailRoute = hasDetail(route) ? getDetailRoute(route) : listPane.view.defaultDetailRoute;
  detailPane.showRoute({ ...getListRoute(route), ...detailRoute });
  sidebarPane.selectRow("story", stories.id.indexOf(route.story));
  refreshLiveElements();
  const [kind, table] = getSelectedKind({ ...route, ...detailRoute });
  listPane.selectRow(kind, table.id.indexOf(detailRoute[kind]), !hasDetail(route));
  detailPane.selectRow("mention", Number(detailRoute.row ?? -1));

  const activePane = getActivePane();
  document.title = `${activePane.view.title} · Event report`;
  const query = route.search ?? "";
  if (searchInput.value.trim() !== query) searchInput.value = query;
  if (focusedElement === document.body || !isVisible(focusedElement)) activePane.restoreFocus();
}

/** A changed query replaces the history entry of the previous query, so that one back navigation leaves the search. */
function submitSearch() {
  const route = getCurrentRoute();
  const href = formatRoute({ search: searchInput.value.trim() || undefined });
  if (route.search !== undefined && !hasDetail(route)) location.replace(href);
  else location.assign(href);
  renderCurrentRoute();
}

searchInput.addEventListener("input", () => {
  clearTimeout(searchTimeoutId);
  searchTimeoutId = setTimeout(submitSearch, SEARCH_DEBOUNCE_MS);
});
// A click on a mention or an entity scrolls to it, so the cached view with its scroll position is evicted.
detailPane.element.addEventListener("click", ({ target }) => {
  detailPane.viewCache.delete(target.closest("a.mention-row, a.entity")?.hash);
});
// The selected tab and the change filter are kept when the user selects another story.
sidebarPane.element.addEventListener("click", (clickEvent) => {
  const row = clickEvent.target.closest("a.row");
  if (!row) return;
  const story = new URLSearchParams(row.hash.slice(1)).get("story");
  const { view, changed } = getCurrentRoute();
  row.setAttribute("href", formatRoute({ story, view, changed }));
});
pendingStore.addEventListener("change", () => updateEditorState());
document.querySelector(".toolbar nav").append(renderCorrectionsLink());
document.body.append(renderLinkPrompt());
document.addEventListener("keydown", handleKeyDown);
window.addEventListener("hashchange", () => {
  if (location.hash !== renderedHash) renderCurrentRoute();
});
renderCurrentRoute();
