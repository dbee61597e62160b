// Sorting a table by the column whose heading is pressed.

const alphabet = new Intl.Collator(undefined, { numeric: true });
const isBlank = (key) => key === null || key === "" || Number.isNaN(key);

/** Whether a press on a heading sorts downwards. Numbers begin with the largest, and a second press turns round. */
export const sortsDown = (heading) =>
  heading.ariaSort ? heading.ariaSort === "ascending" : heading.classList.contains("number");

export function markSorted(heading, descending) {
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
}

/** Items in order, blanks last. */
export function sorted(items, descending, keyOf) {
  const compare = (a, b) => (typeof a === "number" ? a - b : alphabet.compare(a, b));
  return items
    .map((item) => [keyOf(item), item])
    .sort(([a], [b]) => isBlank(a) - isBlank(b) || (descending ? -1 : 1) * compare(a, b))
    .map(([, item]) => item);
}
