// The buttons with which the reader corrects an event or a mention.

const editorState = {
  isOpen: false,
  linkSource: null, // the mention for which the reader is selecting the second anchor of a `same`
  version: 0,
};
const liveStateByElement = new WeakMap();

/** Return an element with the children from `renderChildren`, which is called again when the corrections change. */
function createLiveElement(selector, renderChildren) {
  const element = createElement(`${selector}.live`, {}, renderChildren());
  liveStateByElement.set(element, { renderChildren, version: editorState.version });
  return element;
}

/** Render the outdated live elements of the document again. The rest of a view keeps its pages and scroll position. */
function refreshLiveElements() {
  for (const element of document.querySelectorAll(".live")) {
    const state = liveStateByElement.get(element);
    if (state.version === editorState.version) continue;
    state.version = editorState.version;
    const hasFocus = element.contains(document.activeElement);
    element.replaceChildren(...state.renderChildren().filter(Boolean));
    if (hasFocus) element.querySelector("button")?.focus({ preventScroll: true });
  }
}

function updateEditorState(changes = {}) {
  Object.assign(editorState, changes, { version: editorState.version + 1 });
  document.body.classList.toggle("is-correcting", editorState.isOpen);
  refreshLiveElements();
}

/** Return the buttons of an event, and its pending corrections other than those that `renderMentionTools` shows. */
function renderEventTools(route, eventIndex) {
  const toggleEditor = () => updateEditorState({ isOpen: !editorState.isOpen, linkSource: null });
  const isShown = (correction) => !isMentionRemoval(correction) && findAnchoredEvents(correction).includes(eventIndex);
  return createLiveElement("div.event-tools", () => {
    const corrections = pendingStore.corrections.filter(isShown);
    const label = corrections.find(({ action }) => action === "label")?.value ?? getEventLabel(eventIndex);
    const buttons = editorState.isOpen && [
      renderLinkButton(selectAnchorMention(eventIndex), mentions.eventIndex[editorState.linkSource] === eventIndex),
      renderButton("Set label", () => openValueDialog("label", eventIndex, label)),
      renderButton("Add note", () => openValueDialog("note", eventIndex, "")),
    ];
    return [
      createElement("div.buttons", {}, renderButton(editorState.isOpen ? "Done" : "Correct…", toggleEditor), buttons),
      ...corrections.map((correction) => renderPendingSummary(route, correction, eventIndex)),
    ];
  });
}

/** Return the buttons of a mention, and the pending correction that removes it from its event. */
function renderMentionTools(route, mentionIndex) {
  const isRemoval = (row) => isMentionRemoval(row) && findAnchoredMentions(row)[0] === mentionIndex;
  return createLiveElement("div.mention-tools", () => {
    const removal = pendingStore.corrections.find(isRemoval);
    const canRemove = !removal && editorState.linkSource === null;
    const separateMention = () => pendingStore.add(createSeparation(mentionIndex));
    const buttons = editorState.isOpen && [
      removal?.action !== "ignore" && renderLinkButton(mentionIndex, mentionIndex === editorState.linkSource),
      canRemove && !isSingleton(mentionIndex) && renderButton("Not this event", separateMention),
      canRemove && renderButton("Ignore", () => pendingStore.add(createCorrection("ignore", [mentionIndex]))),
    ];
    return [removal && renderPendingSummary(route, removal), buttons && createElement("div.buttons", {}, buttons)];
  });
}

/** Return the button that starts or completes a `same` at `mentionIndex`, or null if `isSource` of the started one. */
function renderLinkButton(mentionIndex, isSource) {
  const { linkSource } = editorState;
  if (linkSource === null) return renderButton("Same as…", () => updateEditorState({ linkSource: mentionIndex }));
  if (isSource) return null;
  const completeLink = () => {
    editorState.linkSource = null;
    pendingStore.add(createCorrection("same", [linkSource, mentionIndex]));
  };
  return renderButton("Same as this", completeLink, "button.primary");
}

/** Return one line for a pending correction. For a `same`, it links to the event that is not `eventIndex`. */
function renderPendingSummary(route, correction, eventIndex) {
  const otherEventIndex = findAnchoredEvents(correction).find((index) => index !== eventIndex);
  const hasLink = correction.action === "same" && otherEventIndex !== undefined;
  return createElement(
    "p.pending",
    {},
    createElement(
      "span",
      { dir: "auto" },
      `Pending: ${ACTION_CAPTIONS[correction.action]}`,
      correction.value && ` “${correction.value}”`,
      hasLink && [" as ", renderRowLink(route, "event", otherEventIndex)],
    ),
    renderButton("Undo", () => pendingStore.remove(correction)),
  );
}

/** Ask for the value of a correction whose `action` is "label" or "note". */
function openValueDialog(action, eventIndex, initialValue) {
  const field = createElement(action === "note" ? "textarea" : "input", { dir: "auto", required: true });
  field.value = initialValue;
  const buttons = [createElement("button.primary", {}, "Save"), renderButton("Cancel", () => dialog.close())];
  const caption = action === "note" ? "Note on this event" : "Label of this event";
  const children = [createElement("label", {}, caption, field), createElement("div.buttons", {}, buttons)];
  const dialog = createElement("dialog", { "aria-label": caption }, createElement("form", {}, children));
  dialog.addEventListener("submit", (submitEvent) => {
    submitEvent.preventDefault();
    field.value = field.value.trim();
    if (!field.reportValidity()) return;
    dialog.close();
    pendingStore.add(createCorrection(action, [selectAnchorMention(eventIndex)], field.value));
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/** Return the bar below the panes that explains a started `same`. */
function renderLinkPrompt() {
  return createLiveElement("footer.link-prompt", () => {
    if (editorState.linkSource === null) return [];
    const message =
      `Open what is the same as “${formatAnchorText(editorState.linkSource)}”, and select “Same as this”. ` +
      "Both events are joined whole. To move the mention out of its event, also mark it “Not this event”.";
    return [
      createElement("p", { role: "status" }, message),
      renderButton("Cancel", () => updateEditorState({ linkSource: null })),
    ];
  });
}
