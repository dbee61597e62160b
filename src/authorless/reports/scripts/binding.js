// Fills the page's markup from rows. Values only ever become text, never markup.
//
//   data-if, data-unless   show the element only if a field has a value, or has none
//   data-text, data-as     a field as the element's text, in one of the formats below
//   data-noun              a count with this noun after it
//   data-link              link to the row's topic, source, word or document (or to data-key's)
//   data-bar               a bar for a field, scaled to the largest in its list
//   data-each              repeat the element's <template> for each row of a field
//   data-figure            draw this figure, of the rows in the field of the same name
//   data-passage           the row's text, with its marks

import { addressOf, run } from "./data.js";
import { draw } from "./figures.js";
import { namesOf } from "./labels.js";

const numberFormat = (options) => new Intl.NumberFormat("en", options).format;
const formats = {
  text: String,
  count: numberFormat({ maximumFractionDigits: 0 }),
  percent: numberFormat({ style: "percent", minimumFractionDigits: 1 }),
  decimal: numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 }),
  small: numberFormat({ minimumFractionDigits: 3 }),
  rough: numberFormat({ maximumSignificantDigits: 3 }),
  words: (words) => words.join("\u2002"),
};

/** The drawings that `fill` has begun. */
export const drawings = [];

/** A row that names a topic gets its current names. */
export const named = (row) => ("topic" in row ? { ...row, ...namesOf(row.topic) } : row);

const hasValue = (value) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

function showPassage(element, { text, marks }) {
  const characters = Array.from(text); // marks count code points, not UTF-16 units
  // A blank line parts paragraphs; other line ends are only where the file wrapped.
  const piece = (from, to) =>
    characters
      .slice(from, to)
      .join("")
      .replace(/\s+/g, (space) => (/\n\s*\n/.test(space) ? "\n" : " "));
  const parts = [];
  let done = 0;
  for (let n = 0; n < marks.length; n += 3) {
    const [start, length, kind] = marks.slice(n, n + 3);
    const token = document.createElement(kind ? "del" : "mark");
    Object.assign(token, { textContent: piece(start, start + length), title: kind ? run.marks[kind] : "" });
    parts.push(piece(done, start), token);
    done = start + length;
  }
  parts.push(piece(done).trimEnd());
  element.replaceChildren(parts[0].trimStart(), ...parts.slice(1));
}

function repeat(element, items) {
  element.template ??= element.querySelector("template").content.firstElementChild;
  const rows = items.map(named);
  element.replaceChildren(...rows.map((row) => fill(element.template.cloneNode(true), row, rows)));
}

function forFigure(item) {
  const row = named(item);
  const kind = ["topic", "source"].find((name) => name in row && !("value" in row));
  const caption = row.caption && (row.label || row.name.split(", ")[0]);
  return { ...row, caption, address: kind && addressOf(kind, row[kind]) };
}

export function fill(element, row, list = []) {
  const { if: needed, unless, text, as = "text", noun, link, key, bar, each, figure } = element.dataset;
  if (needed || unless) {
    element.hidden = (needed && !hasValue(row[needed])) || (unless && hasValue(row[unless]));
    if (element.hidden) return element;
  }
  if (link) element.href = addressOf(link, row[key ?? link], row.source_column);
  if (bar) {
    list.most ??= Math.max(...list.map((other) => other[bar]));
    element.style.setProperty("--size", row[bar] / list.most || 0);
  }
  if (noun) element.textContent = `${formats.count(row[text])} ${noun}${row[text] === 1 ? "" : "s"}`;
  else if (text) element.textContent = row[text] === null ? "" : formats[as](row[text]);
  else if ("passage" in element.dataset) showPassage(element, row);
  else if (each) repeat(element, row[each]);
  else if (figure) drawings.push(draw(element, row[figure].map(forFigure)));
  else for (const child of element.children) fill(child, row, list);
  return element;
}
