// Any table sorts by the column whose heading is pressed. A cell's `data-value` stands in for its text.

const alphabet = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const numeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : numeric;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const body = heading.closest("table").tBodies[0];
  const keyed = [...body.rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const text = cell.dataset.value ?? cell.textContent;
    const key = numeric ? Number.parseFloat(text) : text;
    return { row, key, blank: numeric ? Number.isNaN(key) : !key };
  });
  const compare = numeric ? (a, b) => a - b : alphabet.compare;
  keyed.sort((a, b) => a.blank - b.blank || (descending ? -1 : 1) * compare(a.key, b.key));
  body.replaceChildren(...keyed.map(({ row }) => row));
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("th button")) sortBy(target.closest("th"));
});
