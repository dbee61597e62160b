// The rows that the views show. A file has them in the tables that `packing.py` wrote; a served page asks for them.

import { queryOf } from "./address.js";
import { embedded } from "./figures.js";

/** `facts` about the run, its `tables`, the `names` of its topics, and whether the page is `served`. */
export const run = embedded("run");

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
  const table = run.tables[name];
  if (!table) return [];
  table.index ??= new Map(table.keys.map((each, n) => [String(each), n]));
  return table.index.has(String(key)) ? rowsAt(table, table.index.get(String(key))) : [];
}

export function allRows(name) {
  const table = run.tables[name];
  if (!table) return [];
  table.rows ??= table.keys.flatMap((_, n) => rowsAt(table, n));
  return table.rows;
}

/** One request to the workbench: a question, or a change if there is a body. Its refusal is thrown. */
export async function request(path, choices = {}, body = undefined) {
  const sent = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${queryOf(choices)}`, body && { ...sent, keepalive: true }).catch(() => {
    throw new Error("The workbench has stopped. What you saved is in the run folder; start it again to go on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** The latest answers, until the model changes. */
export const answers = new Map();
const KEPT_ANSWERS = 60;

export function ask(path, choices = {}) {
  const question = `${path}?${queryOf(choices)}`;
  if (!answers.has(question)) {
    if (answers.size >= KEPT_ANSWERS) answers.delete(answers.keys().next().value);
    answers.set(question, request(path, choices));
    answers.get(question).catch(() => answers.delete(question));
  }
  return answers.get(question);
}

/** The rows about one topic, source, word or document, by the name of their table. */
export async function entry(kind, key, choices = {}) {
  const stem =
    kind === "word" && !rowsOf("words", key).length && allRows("word_forms").find(({ form }) => form === key);
  const names = Object.keys(run.tables).filter((name) => run.tables[name].key === kind);
  const held = Object.fromEntries(names.map((name) => [name, rowsOf(name, stem ? stem.word : key)]));
  const asked = run.served && (kind !== "topic" || held.topics.length) && (await ask(kind, { key, ...choices }));
  return new Proxy(
    { ...held, ...asked },
    { get: (tables, name) => (name === "then" ? undefined : (tables[name] ?? [])) },
  );
}
