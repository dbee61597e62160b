// The names and notes that a reader gives to topics. The workbench saves them in the run folder. A file cannot be
// written to, so there the browser keeps them, each under a key of its own: two tabs never overwrite each other.

import { allRows, rowsOf, run } from "./data.js";
import { download } from "./figures.js";

const unstored = new Map(); // where storage is switched off or full, names last until the page is closed
const keyOf = (field, topic) => `authorless ${run.facts.identity} ${field} ${topic}`;
const inRun = (field, topic) => run.names[field][topic] ?? "";

/** What was typed in this browser, and the run's own text that it was typed `over`. */
function typed(field, topic) {
  if (run.served) return null;
  try {
    return unstored.get(keyOf(field, topic)) ?? JSON.parse(localStorage.getItem(keyOf(field, topic)));
  } catch {
    return null;
  }
}

/** A topic's `label` or `note`. If the run has been given another since, that holds, and the typed one is `displaced`. */
export function textOf(field, topic) {
  const [own, mine] = [inRun(field, topic), typed(field, topic)];
  if (!mine || mine.text === own) return { text: own };
  return mine.over === own ? { text: mine.text, unsaved: true } : { text: own, displaced: mine.text };
}

export function remember(field, topic, text) {
  const [key, mine] = [keyOf(field, topic), { text: text.trim(), over: inRun(field, topic) }];
  try {
    localStorage.setItem(key, JSON.stringify(mine));
    unstored.delete(key);
  } catch {
    unstored.set(key, mine);
  }
}

/** How many topics have a name or note that only this browser knows, and whether it will forget them. */
export function onlyHere() {
  const unsaved = ({ topic }) => textOf("label", topic).unsaved || textOf("note", topic).unsaved;
  return { unsaved: allRows("topics").filter(unsaved).length, forgetful: unstored.size > 0 };
}

/** A topic's label and words, and the name that it goes by: the label, or else three of those. */
export function namesOf(topic) {
  const { words = [], key_words = [] } = rowsOf("topics", topic)[0] ?? {};
  const label = textOf("label", topic).text;
  const name = label || key_words.join(", ") || "no words";
  return { label, name, numbered: `${topic} · ${name}`, words };
}

// As in every table of a run, an apostrophe keeps a spreadsheet from running text as a formula.
const asCell = (text) => `"${text.replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;

export function downloadNames() {
  const lines = allRows("topics")
    .toSorted((a, b) => a.topic - b.topic)
    .map(({ topic, words }) => {
      const cells = [textOf("label", topic).text, textOf("note", topic).text, words.join(" ")];
      return `${topic},${cells.map(asCell).join(",")}\n`;
    });
  download("labels.csv", new Blob(["\ufefftopic,label,note,words\n", ...lines], { type: "text/csv" }));
}
