// Components that the views share. User text enters the DOM only as text nodes and attribute values, never as markup.

/** Create an element from a tag with classes, such as "p.label". Falsy `attributes` and `children` are skipped. */
function createElement(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (value) element.setAttribute(name, value);
  }
  for (const child of children.flat()) {
    if (child) element.append(child);
  }
  return element;
}

const formatNumber = new Intl.NumberFormat("en").format;
const dateFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const monthFormat = new Intl.DateTimeFormat("en-GB", { month: "long", year: "numeric", timeZone: "UTC" });
const yearFormat = new Intl.DateTimeFormat("en-GB", { year: "numeric", timeZone: "UTC" });
const MILLISECONDS_PER_DAY = 86_400_000;

function formatCount(count, singular, plural = `${singular}s`) {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

/** Return the range of the publication dates of `articleIndices`, or "" if none has a date. */
function formatDateRange(articleIndices) {
  const timestamps = articleIndices
    .map((articleIndex) => Date.parse(articles.date[articleIndex].slice(0, 10)))
    .filter(Number.isFinite)
    .sort((first, second) => first - second);
  return timestamps.length ? dateFormat.formatRange(timestamps[0], timestamps.at(-1)) : "";
}

/** Like `formatDateRange`, with a prefix that tells the range from the date of an event. */
function formatPublicationRange(articleIndices) {
  const range = formatDateRange(articleIndices);
  return range && `Published ${range}`;
}

/** Return the date that the text gives for an event, in the coarsest exact unit, or "" if it gives none. */
function formatEventDate(eventIndex) {
  const dateIndex = events.dateIndex[eventIndex];
  if (dateIndex < 0) return "";
  const start = new Date(eventDates.start[dateIndex]);
  const end = new Date(eventDates.end[dateIndex]);
  if (eventDates.precision[dateIndex] === "week") return `Week of ${dateFormat.format(start)}`;
  const dayAfterEnd = new Date(end.getTime() + MILLISECONDS_PER_DAY);
  const bounds = [start, dayAfterEnd];
  if (bounds.some((date) => date.getUTCDate() !== 1)) return dateFormat.formatRange(start, end);
  return (bounds.some((date) => date.getUTCMonth() !== 0) ? monthFormat : yearFormat).formatRange(start, end);
}

const renderLabel = (content) => createElement("p.label", { dir: "auto" }, content);
const renderCount = (count) => createElement("span.count", {}, formatNumber(count));
const renderEmptyState = (message) => createElement("p.empty", {}, message);
const renderNote = (message) => createElement("p.note", {}, message);

function renderButton(text, handleClick, selector = "button") {
  const button = createElement(selector, { type: "button" }, text);
  button.addEventListener("click", handleClick);
  return button;
}

/** Return a link that opens `address` in a new tab, or null unless `address` is an absolute HTTP or HTTPS URL. */
function renderExternalLink(address, text = address) {
  if (!/^https?:\/\/\S+$/i.test(address) || !URL.canParse(address)) return null;
  return createElement("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, text);
}

function renderMetadata(...contents) {
  const spans = contents.filter(Boolean).map((content) => createElement("span", {}, content));
  return createElement("p.metadata", {}, spans);
}

function renderHeading(kind, title, ...children) {
  return createElement(
    "header.heading",
    {},
    createElement("p.kind", {}, kind),
    createElement("h1", { dir: "auto" }, title),
    ...children,
  );
}
