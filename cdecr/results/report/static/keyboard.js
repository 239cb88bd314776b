// Keyboard navigation: "/" focuses the search input, Escape leaves it, and the arrows move between rows and panes.

const FOCUSABLE_SELECTOR = "a.row[href], summary, .show-more";
const SCROLL_STEP_PIXELS = 48;

const isVisible = (element) => element.getClientRects().length > 0 && !element.closest("details:not([open]) > div");
const findFocusableElements = (pane) => [...pane.querySelectorAll(FOCUSABLE_SELECTOR)].filter(isVisible);

/** Focus the selected row of the element `pane`, else its first row. A pane with an article takes the focus itself. */
function focusPane(pane) {
  if (!pane) return;
  const defaultTarget = pane.querySelector(".text") ? pane : findFocusableElements(pane)[0];
  const target = pane.querySelector(".row[aria-current]") ?? defaultTarget ?? pane;
  target.focus();
}

function handleKeyDown(keyEvent) {
  if (keyEvent.ctrlKey || keyEvent.metaKey || keyEvent.altKey || keyEvent.isComposing) return;
  if (keyEvent.target.closest("dialog")) return;
  const action = keyEvent.target.matches("input") ? getSearchAction(keyEvent.key) : getPaneAction(keyEvent);
  if (!action) return;
  keyEvent.preventDefault();
  action();
}

function getSearchAction(key) {
  if (key === "Escape") return () => searchInput.blur();
  if (key !== "Enter" && key !== "ArrowDown") return null;
  return () => {
    if (searchInput.value.trim()) submitSearch();
    focusPane(listPane.element);
  };
}

function getPaneAction({ key, shiftKey, target }) {
  if (key === "/") {
    return () => {
      searchInput.focus();
      searchInput.select();
    };
  }
  if (shiftKey) return null;
  const pane = target.closest(".pane") ?? getActivePane().element;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const panes = [...document.querySelectorAll(".pane")].filter(isVisible);
    const step = key === "ArrowRight" ? 1 : -1;
    return () => focusPane(panes[panes.indexOf(pane) + step]);
  }
  if (key !== "ArrowUp" && key !== "ArrowDown") return null;
  return getVerticalAction(pane, target, key === "ArrowDown" ? 1 : -1);
}

/** Move by `step` rows from `target`, or from the selected row if `target` is no row. An article scrolls instead. */
function getVerticalAction(pane, target, step) {
  const elements = findFocusableElements(pane);
  if (elements.includes(target)) {
    const nextElement = elements[elements.indexOf(target) + step];
    return nextElement && (() => nextElement.focus());
  }
  if (pane.querySelector(".text")) return () => pane.scrollBy(0, step * SCROLL_STEP_PIXELS);
  const selectedIndex = elements.findIndex((element) => element.ariaCurrent);
  const nextElement = elements[selectedIndex + step] ?? elements[Math.max(selectedIndex, 0)];
  return nextElement && (() => nextElement.focus());
}
