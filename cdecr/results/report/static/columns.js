// Lazy decoding of the elements that columns.py writes.

/** Return the tables by name. A column is decoded on first access, and its element is then freed. */
function loadTables() {
  const tables = {};
  const container = document.getElementById("data");
  for (const element of [...container.children]) {
    element.remove();
    tables[element.dataset.table] ??= {};
    defineLazyProperty(tables[element.dataset.table], element.dataset.column, () => decodeColumn(element));
  }
  container.remove();
  return tables;
}

function decodeColumn({ dataset, textContent }) {
  if (dataset.array) return new globalThis[dataset.array](Uint8Array.fromBase64(textContent).buffer);
  if (dataset.blockRows) return new BlockedColumn(textContent.split("\n"), Number(dataset.blockRows));
  return JSON.parse(textContent);
}

/** A long column of strings, of which a view reads few. A block is parsed on the first access to one of its rows. */
class BlockedColumn {
  /** Each of `blocks` is the JSON of an array of `blockRows` strings, except that the last may have fewer. */
  constructor(blocks, blockRows) {
    this.blockCount = blocks.length;
    this.blockRows = blockRows;
    this.getBlock = memoize((blockIndex) => JSON.parse(blocks[blockIndex] ?? "[]"));
  }

  get(row) {
    return this.getBlock(Math.floor(row / this.blockRows))[row % this.blockRows];
  }

  indexOf(value) {
    for (let blockIndex = 0; value !== undefined && blockIndex < this.blockCount; blockIndex++) {
      const offset = this.getBlock(blockIndex).indexOf(value);
      if (offset >= 0) return blockIndex * this.blockRows + offset;
    }
    return -1;
  }
}

/** Define the property `name` of `object`, which calls `computeValue` on first access. */
function defineLazyProperty(object, name, computeValue) {
  const get = () => Object.defineProperty(object, name, { value: computeValue() })[name];
  Object.defineProperty(object, name, { get, enumerable: true, configurable: true });
}

/** Return `computeValue`, a function of at most one argument, with a cache. */
function memoize(computeValue) {
  const valueByKey = new Map();
  return (key) => {
    if (!valueByKey.has(key)) valueByKey.set(key, computeValue(key));
    return valueByKey.get(key);
  };
}
