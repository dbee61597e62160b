// The names that a reader gives to topics. The browser remembers them, where it may.

import { allRows, run } from "./data.js";
import { download } from "./figures.js";

const topics = allRows("topics");
let labels = topics.map(({ label }) => label ?? "");
// A report written with new labels starts from those, not from what the browser remembers of an older one.
const memory = `authorless ${run.model} ${JSON.stringify(labels)}`;

try {
  labels = JSON.parse(localStorage.getItem(memory)) ?? labels;
} catch {
  // Storage is switched off: names last until the page is closed.
}

/** A topic's label, and the name that it goes by: the label, or else its first words. */
export function namesOf(topic) {
  const { words, key_words } = topics[topic];
  return { label: labels[topic], name: labels[topic] || key_words.join(", ") || "no words", words };
}

export function setLabel(topic, label) {
  labels[topic] = label.trim();
  try {
    localStorage.setItem(memory, JSON.stringify(labels));
  } catch {
    // As above.
  }
}

// As in every table of a run, an apostrophe keeps a spreadsheet from running text as a formula.
const asCell = (text) => `"${text.replace(/^(?='*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;

export function downloadLabels() {
  const lines = topics.map(({ topic, words }) => `${topic},${asCell(labels[topic])},${asCell(words.join(" "))}\n`);
  download("labels.csv", new Blob(["\ufefftopic,label,words\n", ...lines], { type: "text/csv" }));
}
