// The view that lists the pending and the stored corrections, and downloads them.

const ACTION_CAPTIONS = {
  same: "same event",
  different: "not the same event",
  ignore: "ignore",
  label: "label",
  note: "note",
};

const failedCorrections = storedCorrections.filter(({ status }) => status !== "applied");

function renderCorrectionListView(route) {
  const renderRow = (correction) => renderCorrection(route, correction);
  const successfulCorrections = storedCorrections.filter(({ status }) => status === "applied");
  return createView(
    "Corrections",
    {},
    renderHeading("Review", "Corrections"),
    createLiveElement("div", () => renderPendingCorrections(route)),
    renderSection("Did not apply", failedCorrections, renderRow),
    renderSection("Applied", successfulCorrections, renderRow, { firstPageSize: SHORT_PAGE_SIZE }),
  );
}

function renderPendingCorrections(route) {
  const pending = pendingStore.corrections;
  const corrections = getEffectiveCorrections();
  if (!corrections.length) return [renderEmptyState("There are none yet. Open an event and select “Correct…”.")];
  const replacedCount = storedCorrections.length + pending.length - corrections.length;
  const renderRow = (correction) =>
    renderCorrection(route, correction, renderButton("Undo", () => pendingStore.remove(correction)));
  return [
    createElement(
      "div.download",
      {},
      renderButton("Download corrections.csv", downloadCorrections, "button.primary"),
      renderNote(
        `The file has ${formatCount(corrections.length, "correction")}: the pending ones and those of earlier runs` +
          (replacedCount ? `, except ${formatNumber(replacedCount)} that a pending one replaces.` : "."),
      ),
      createElement("code", {}, "cdecr add DIR --corrections FILE"),
      renderNote(
        "This applies it. DIR is the directory of this report, and FILE is the download. " +
          "If DIR has a corrections.csv, replace that with the download, because later runs read it.",
      ),
    ),
    !pendingStore.isPersistent &&
      createElement("p.note.warning", {}, "This browser does not store them. Download them before you close the page."),
    renderSection("Pending", pending.toReversed(), renderRow, { firstPageSize: pending.length }),
  ];
}

/** Return a correction with a row for each anchor, which links to its mention if the report has that. */
function renderCorrection(route, correction, undoButton) {
  const anchorRows = findAnchoredMentions(correction).map((mentionIndex, position) => {
    const [articleId, start, end, text] = ["doc_id", "start", "end", "text"].map(
      (name) => correction[ANCHOR_PREFIXES[position] + name],
    );
    if (position > 0 && !articleId && !text) return null;
    const hasMention = mentionIndex !== undefined;
    return createElement(
      "a.row",
      { href: hasMention && getMentionHref(route, mentionIndex) },
      createElement("p.sentence", { dir: "auto" }, text || (hasMention && formatAnchorText(mentionIndex))),
      hasMention
        ? renderMetadata(getArticleTitle(mentions.articleIndex[mentionIndex]))
        : renderMetadata(articleId, start && `${start}–${end}`),
    );
  });
  const caption = ACTION_CAPTIONS[correction.action] + (correction.value && ` “${correction.value}”`);
  return createElement(
    "div.correction",
    {},
    createElement("header", {}, renderLabel(caption), undoButton),
    correction.cause && createElement(`p.cause.${correction.status}`, {}, correction.cause),
    anchorRows,
  );
}

function downloadCorrections() {
  const file = new Blob([formatCorrectionsCsv(getEffectiveCorrections())], { type: "text/csv" });
  createElement("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
}

/** Return the toolbar's link to the corrections, with the number of pending ones. */
function renderCorrectionsLink() {
  return createLiveElement("span", () => {
    const pendingCount = pendingStore.corrections.length;
    const badge = pendingCount > 0 && createElement("span.badge", { title: "Pending" }, formatNumber(pendingCount));
    return [createElement("a", { href: "#corrections" }, "Corrections", badge)];
  });
}

function renderFailedCorrectionsWarning() {
  if (!failedCorrections.length) return null;
  const text = `${formatCount(failedCorrections.length, "correction")} did not apply`;
  return createElement("p.metadata", {}, createElement("a.warning", { href: "#corrections" }, text));
}
