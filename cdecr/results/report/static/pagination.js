// Lists that render a window of their items, so that the size of the DOM does not depend on that of the result.

const PAGE_SIZE = 30;
const SHORT_PAGE_SIZE = 10;

const listByElement = new WeakMap();

/** Return the lists in `node` whose items are of `kind`. */
function findPaginatedLists(node, kind) {
  const lists = Array.from(node.querySelectorAll(".paginated"), (element) => listByElement.get(element));
  return lists.filter((list) => list.kind === kind);
}

/** Return a paginated list under `title`, or null if `items` is empty. `options` are those of `PaginatedList`. */
function renderSection(title, items, renderRow, options = {}) {
  if (!items.length) return null;
  const list = new PaginatedList(items, renderRow, options);
  list.renderFirstPage();
  const heading = createElement("h2", {}, title, renderCount(items.length));
  return createElement("section", { "aria-label": title }, heading, options.header, list.element);
}

/** Like `renderSection`, but the rows are rendered when the section is first expanded. */
function renderCollapsedSection(title, items, renderRow, options = {}) {
  if (!items.length) return null;
  const list = new PaginatedList(items, renderRow, options);
  const summary = createElement("summary", {}, title, renderCount(items.length));
  const details = createElement("details", { "aria-label": title }, summary, list.element);
  details.addEventListener("toggle", () => list.renderFirstPage());
  return details;
}

/** Shows the items from `start` up to `end`, with a button on each side that has more. */
class PaginatedList {
  /**
   * `renderRow` receives an item and any item above it, and returns an element that is or contains an `a.row`.
   * `kind` names the table whose row indices `items` are, if a route can select them.
   */
  constructor(items, renderRow, { kind, firstPageSize = PAGE_SIZE }) {
    this.items = items;
    this.renderRow = renderRow;
    this.kind = kind;
    this.firstPageSize = firstPageSize;
    this.start = 0;
    this.end = 0;
    this.list = createElement("ol", {});
    this.previousButton = this.#createButton(() => this.start - 1, -PAGE_SIZE);
    this.nextButton = this.#createButton(() => this.end, PAGE_SIZE);
    this.element = createElement("div.paginated", {}, this.list);
    listByElement.set(this.element, this);
  }

  includes(item) {
    return this.items.includes(item);
  }

  renderFirstPage() {
    if (this.start === this.end) this.#extendWindow(0, this.firstPageSize);
  }

  /** Return the row of `item`, or undefined if it is outside the window. `shouldReveal` moves the window to it. */
  getRow(item, shouldReveal) {
    const position = this.items.indexOf(item);
    if (shouldReveal) {
      this.#revealPosition(position);
      this.element.closest("details")?.setAttribute("open", "");
    }
    return this.#findRow(position);
  }

  #findRow(position) {
    return this.list.children[position - this.start]?.querySelector("a.row");
  }

  /** Extend the window to a nearby `position`. For a distant one, replace the window. */
  #revealPosition(position) {
    if (position >= this.start && position < this.end) return;
    if (position < this.start - 2 * PAGE_SIZE || position >= this.end + 2 * PAGE_SIZE) {
      this.list.replaceChildren();
      this.start = position;
      this.end = position;
    }
    this.#extendWindow(position - SHORT_PAGE_SIZE, position + SHORT_PAGE_SIZE);
  }

  /** A click adds `step` rows, before the window if it is negative, and focuses the row at `getPosition()`. */
  #createButton(getPosition, step) {
    const button = createElement("button.show-more", { type: "button" });
    button.addEventListener("click", () => {
      const position = getPosition();
      this.#extendWindow(this.start + step, this.end + step);
      this.#findRow(position).focus({ preventScroll: step > 0 });
    });
    return button;
  }

  /** Extend the window so that it includes the positions from `start` up to `end`. */
  #extendWindow(start, end) {
    const firstPosition = Math.min(start, this.start);
    const renderItem = (position) => {
      const previousItem = position > firstPosition ? this.items[position - 1] : undefined;
      return createElement("li", {}, this.renderRow(this.items[position], previousItem));
    };
    while (this.start > Math.max(start, 0)) this.list.prepend(renderItem(--this.start));
    while (this.end < Math.min(end, this.items.length)) this.list.append(renderItem(this.end++));

    this.previousButton.textContent = `Show previous (${formatNumber(this.start)} left)`;
    this.nextButton.textContent = `Show more (${formatNumber(this.items.length - this.end)} left)`;
    if (this.start > 0) this.list.before(this.previousButton);
    else this.previousButton.remove();
    if (this.end < this.items.length) this.list.after(this.nextButton);
    else this.nextButton.remove();
  }
}
