// Fills the page's markup from rows. Values only ever become text, never markup.
// A field is one of the row's or, written as run.NAME, a fact about the run.
//
//   data-if, data-unless   show the element only if all of some fields have a value, or none has
//   data-text, data-as     a field as the element's text, in one of the formats below
//   data-noun              a count with this noun after it
//   data-value             a field as the element's value
//   data-link              link to the row's topic, source, word or document (or to data-key's), or to another view
//   data-with              fields that the link takes along as choices; data-here changes the present view's instead
//   data-href              a field that holds a whole address
//   data-bar               a bar for a field, scaled to the largest in its list
//   data-each              repeat the element's <template> for each row of a field; a plain value is the row's `item`
//   data-figure            draw this figure, of the rows (or the whole chart) in the field of the same name
//   data-trend             a field's numbers as a small line, with a gap at each blank
//   data-passage           the row's text, with its marks
//   data-own               leave the element's children to another script

import { addressOf, hereWith } from "./address.js";
import { run } from "./data.js";
import { draw, drawWhole } from "./figures.js";
import { namesOf } from "./names.js";
import { showText } from "./text.js";

const numberFormat = (options) => new Intl.NumberFormat("en", options).format;
const points = numberFormat({ minimumSignificantDigits: 3, maximumSignificantDigits: 3, signDisplay: "exceptZero" });
const formats = {
  text: String,
  count: numberFormat({ maximumFractionDigits: 0 }),
  percent: numberFormat({ style: "percent", minimumFractionDigits: 1 }),
  points: (share) => points(100 * share).replace("-", "−"),
  chance: (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3)),
  decimal: numberFormat({ minimumFractionDigits: 2, maximumFractionDigits: 2 }),
  small: numberFormat({ minimumFractionDigits: 3 }),
  rough: numberFormat({ maximumSignificantDigits: 3 }),
  words: (words) => words.join("\u2002"),
};

/** The drawings that `fill` has begun. */
export const drawings = [];

/** A row that names a topic gets its current names. */
export function named(row) {
  if (typeof row !== "object") return { item: row };
  return (row.topic ?? null) === null ? row : { ...row, ...namesOf(row.topic) };
}

const valueIn = (row, field) => (field.startsWith("run.") ? run.facts[field.slice(4)] : row[field]) ?? null;
const hasValue = (value) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
const fieldsOf = (names) => (names ? names.split(" ") : []);

function repeat(element, items) {
  element.template ??= element.querySelector("template").content.firstElementChild;
  const rows = (items ?? []).map(named);
  // Rows that have not changed keep their elements, and with them the reader's focus and selection.
  const [before, now] = [element.showing, JSON.stringify(rows)];
  element.showing = now;
  if (now === before) return;
  const chosen = element.matches("[data-asks] select") && element.value;
  element.replaceChildren(...rows.map((row) => fill(element.template.cloneNode(true), row, rows)));
  if (chosen) element.value = chosen;
}

function outline(values) {
  const most = Math.max(...values) || 1;
  const place = (value, n) => `${(100 * n) / (values.length - 1)},${20 - (20 * value) / most}`;
  return values
    .map((value, n) => (value === null ? "" : `${(values[n - 1] ?? null) === null ? "M" : "L"}${place(value, n)}h0`))
    .join("");
}

function forFigure(item) {
  const row = named(item);
  const kind = ["topic", "source"].find((name) => (row[name] ?? null) !== null && !("value" in row));
  const caption = row.label || (row.caption && row.words[0]);
  return { address: kind && addressOf(kind, row[kind], row.source_column), ...row, caption };
}

export function fill(element, row, list = []) {
  const { if: needed, unless, text, as = "text", noun, value, link, key, bar, each, figure } = element.dataset;
  if (needed || unless) {
    const has = (field) => hasValue(valueIn(row, field));
    element.hidden = !fieldsOf(needed).every(has) || fieldsOf(unless).some(has);
    if (element.hidden) return element;
  }
  const picked = (names) => Object.fromEntries(fieldsOf(names).map((name) => [name, row[name]]));
  if (element.dataset.href) element.href = row[element.dataset.href];
  if (link) element.href = addressOf(link, row[key ?? link], row.source_column, picked(element.dataset.with));
  if (element.dataset.here) element.href = hereWith(picked(element.dataset.here));
  if (element.dataset.trend) element.setAttribute("d", outline(row[element.dataset.trend]));
  if (value) element.value = valueIn(row, value);
  if (bar) {
    list.most ??= Math.max(...list.map((other) => other[bar]));
    element.style.setProperty("--size", row[bar] / list.most || 0);
  }
  const shown = text && valueIn(row, text);
  if (noun) element.textContent = `${formats.count(shown)} ${noun}${Math.round(shown) === 1 ? "" : "s"}`;
  else if (text) element.textContent = shown === null ? "" : formats[as](shown);
  else if ("passage" in element.dataset) showText(element, row);
  else if (each) repeat(element, valueIn(row, each));
  else if (figure && !Array.isArray(row[figure])) drawings.push(drawWhole(element, row[figure]));
  else if (figure) drawings.push(draw(element, row[figure].map(forFigure), { title: row.heading, axis: row.by }));
  else if (!("own" in element.dataset)) for (const child of element.children) fill(child, row, list);
  return element;
}
