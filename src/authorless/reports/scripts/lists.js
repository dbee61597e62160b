// Lists of all topics, sources, words or documents, to search and sort.

import { fill, named } from "./binding.js";
import { allRows } from "./data.js";
import { press, sorted } from "./tables.js";

const STEP = 100;
// Case and accents do not count in a search.
const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("’", "'");

export function showList(list) {
  list.rows ??= allRows(list.dataset.list);
  list.limit ??= STEP;
  const terms = plain(list.querySelector("input").value).split(/\s+/).filter(Boolean);
  const fields = list.dataset.search.split(" ");
  const matches = (row) => {
    const text = plain(fields.map((field) => row[field] ?? "").join(" "));
    return terms.every((term) => text.includes(term));
  };
  const heading = list.querySelector("[aria-sort]");
  const all = list.rows.map(named);
  const found = sorted(terms.length ? all.filter(matches) : all, heading, (row) => row[heading.dataset.sort]);
  const rows = found.slice(0, list.limit);
  fill(list, { rows, shown: rows.length, found: found.length, more: found.length > rows.length });
}

for (const list of document.querySelectorAll("[data-list]")) {
  list.oninput = () => showList(list);
  list.onclick = ({ target }) => {
    if (target.closest("th[data-sort]")) press(target.closest("th"));
    else if (target.matches(".more")) list.limit += 3 * STEP;
    else return;
    showList(list);
  };
}
