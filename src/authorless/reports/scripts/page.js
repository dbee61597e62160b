// A static page: its tables are written out, and every figure brings its own data.

import { draw } from "./figures.js";
import { markSorted, sorted, sortsDown } from "./tables.js";

for (const heading of document.querySelectorAll("th:has(button)")) {
  heading.onclick = () => {
    const body = heading.closest("table").tBodies[0];
    const keyOf = ({ cells: { [heading.cellIndex]: cell } }) =>
      "value" in cell.dataset ? Number.parseFloat(cell.dataset.value) : cell.textContent;
    const descending = sortsDown(heading);
    markSorted(heading, descending);
    body.replaceChildren(...sorted([...body.rows], descending, keyOf));
  };
}

await Promise.all([...document.querySelectorAll("[data-figure]")].map((holder) => draw(holder)));
document.body.dataset.shown = "";
