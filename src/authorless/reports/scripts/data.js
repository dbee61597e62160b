// The tables that `packing.py` wrote, as rows.

import { embedded } from "./figures.js";

export const run = embedded("run");

for (const table of Object.values(run.tables)) table.index = new Map(table.keys.map((key, n) => [String(key), n]));

function rowsAt(table, n) {
  const rows = [];
  for (let at = table.starts[n]; at < table.starts[n + 1]; at++) {
    const row = { [table.key]: table.keys[n] };
    for (const [name, column] of Object.entries(table.columns)) {
      row[name] = (column.codes ? column.values[column.codes[at]] : column[at]) ?? null;
    }
    rows.push(row);
  }
  return rows;
}

/** A table's rows for one topic, source, word or document. */
export function rowsOf(name, key) {
  const n = run.tables[name]?.index.get(String(key));
  return n === undefined ? [] : rowsAt(run.tables[name], n);
}

export const allRows = (name) => run.tables[name].keys.flatMap((_, n) => rowsAt(run.tables[name], n));

/** The address of a view, such as #topic/3. A source of a further source column has that column last. */
export function addressOf(kind, key, column) {
  const parts = kind === "source" && column && column !== "source" ? [key, column] : [key];
  return `#${kind}/${parts.map(encodeURIComponent).join("/")}`;
}
