// Sorting a table by the column whose heading is pressed.

const alphabet = new Intl.Collator(undefined, { numeric: true });
const isBlank = (key) => key === null || key === "" || Number.isNaN(key);

/** Mark a heading as the one to sort by. Numbers begin with the largest, and a second press turns the order round. */
export function press(heading) {
  const before = heading.ariaSort;
  const descending = before ? before === "ascending" : heading.classList.contains("number");
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";
}

/** Items in the order that a heading is marked with, blanks last. */
export function sorted(items, heading, keyOf) {
  const sign = heading.ariaSort === "descending" ? -1 : 1;
  const compare = (a, b) => (typeof a === "number" ? a - b : alphabet.compare(a, b));
  return items
    .map((item) => [keyOf(item), item])
    .sort(([a], [b]) => isBlank(a) - isBlank(b) || sign * compare(a, b))
    .map(([, item]) => item);
}
