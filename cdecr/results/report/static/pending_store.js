// The corrections that the reader has made and no run has read yet, in the browser's localStorage.
// All local files may share that storage, so the key is the report's path. A later run rewrites the report at that
// path, possibly for other articles, so an entry is visible only while the articles that it refers to are unchanged.

const STORAGE_KEY = `cdecr-corrections:${location.pathname}`;

/** Return the FNV-1a hash of the text of the article `articleId`, or null if there is no such article. */
const computeArticleHash = memoize((articleId) => {
  const text = articles.text[articles.id.indexOf(articleId)];
  if (text === undefined) return null;
  let hash = 0x811c9dc5;
  for (let offset = 0; offset < text.length; offset++) hash = Math.imul(hash ^ text.charCodeAt(offset), 0x01000193);
  return hash;
});

const computeFingerprint = (row) => [row.doc_id, row.other_doc_id || row.doc_id].map(computeArticleHash).join();
const isCurrentEntry = (entry) => entry.fingerprint === computeFingerprint(entry);

/** Dispatches "change" whenever `corrections` is replaced. An entry is a correction with a `fingerprint`. */
class PendingStore extends EventTarget {
  corrections = [];
  isPersistent = true;
  #entries = [];

  constructor() {
    super();
    this.#read();
    // A correction that a run has read must not return when the user deletes its row from the file.
    if (this.corrections.some(isStoredCorrection)) this.#write(isStoredCorrection);
    addEventListener("storage", () => this.#read());
  }

  add(correction) {
    const entry = { ...correction, fingerprint: computeFingerprint(correction) };
    const isObsolete = (earlier) => isEqualCorrection(entry, earlier) || isReplacement(entry, earlier);
    this.#write(isObsolete, isStoredCorrection(entry) ? [] : [entry]);
  }

  remove(correction) {
    this.#write((entry) => isEqualCorrection(entry, correction));
  }

  #read() {
    try {
      if (this.isPersistent) this.#setEntries(JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? []);
    } catch {
      this.isPersistent = false;
    }
  }

  /** Delete the current entries for which `isObsolete` is true, and append `newEntries`. */
  #write(isObsolete, newEntries = []) {
    this.#read(); // another tab may have written
    const entries = [...this.#entries.filter((entry) => !(isCurrentEntry(entry) && isObsolete(entry))), ...newEntries];
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(entries));
    } catch {
      this.isPersistent = false;
    }
    this.#setEntries(entries);
  }

  #setEntries(entries) {
    this.corrections = entries.filter(isCurrentEntry);
    this.#entries = entries;
    this.dispatchEvent(new Event("change"));
  }
}

const pendingStore = new PendingStore();
