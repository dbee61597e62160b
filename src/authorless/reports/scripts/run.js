// The report of a run: shows the view that the address names.

import { drawings, fill } from "./binding.js";
import { allRows, rowsOf, run } from "./data.js";
import { prepare } from "./figures.js";
import { downloadLabels, namesOf, setLabel } from "./labels.js";
import { showList } from "./lists.js";

const reportTitle = document.title;
const views = new Map([...document.querySelectorAll("[data-view]")].map((view) => [view.dataset.view, view]));
const labelBox = document.getElementById("label");

/** The rows of a table that the reader's choice in the control of the same name selects. */
function chosen(table, key) {
  const by = document.querySelector(`select[name=${table}], input[name=${table}]:checked`)?.value;
  return rowsOf(table, key).filter((row) => row.by === by);
}

// What each view shows, beside the row of its own topic, source, word or document.
const contents = {
  overview: () => ({ ...run.overview, topic_map: allRows("topic_map") }),
  topic({ topic, nearest }) {
    const prevalence = chosen("topic_prevalence", topic);
    const count = run.tables.topics.keys.length;
    return {
      ...namesOf(topic),
      previous: (topic + count - 1) % count,
      next: (topic + 1) % count,
      nearest: nearest.map((other) => ({ topic: other })),
      metrics: rowsOf("topic_metrics", topic),
      ranked: chosen("topic_words", topic),
      sources: chosen("topic_sources", topic),
      documents: chosen("topic_documents", topic),
      [prevalence[0]?.figure]: prevalence,
      passages: rowsOf("topic_passages", topic),
    };
  },
  source({ source, source_column }) {
    const ours = (table) => rowsOf(table, source).filter((row) => row.source_column === source_column);
    const [first, removed] = [source_column === "source", ours("source_words")];
    const works = first ? allRows("documents").filter((row) => row.source === source) : [];
    return { first, topics: ours("source_topics"), removed, listed: removed.length, works: works.slice(0, 100) };
  },
  word({ word, sources, mean, deviation, cutoff }) {
    const rates = rowsOf("word_sources", word).map((row) => ({ ...row, mean, deviation, cutoff }));
    const thinned = rates.filter((row) => row.stop_rate > 0);
    const listed = rates.length;
    return { rates, thinned, listed, partial: listed < sources, topics: rowsOf("word_topics", word) };
  },
  document: ({ document: id }) => ({ topics: rowsOf("document_topics", id), stretches: rowsOf("document_pages", id) }),
};

function address() {
  try {
    return (location.hash.slice(1) || "overview").split("/").map(decodeURIComponent);
  } catch {
    return [location.hash];
  }
}

async function show() {
  const [kind, key, column = "source"] = address();
  const hasEntries = Object.hasOwn(run.tables, `${kind}s`);
  const entry = hasEntries ? rowsOf(`${kind}s`, key).find((row) => (row.source_column ?? column) === column) : {};
  const view = (entry && views.get(kind)) || views.get("missing");
  for (const other of views.values()) other.hidden = other !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.for.split(" ").includes(kind) ? "page" : null;
  }
  const data = { key: key ?? kind, ...entry, ...contents[view.dataset.view]?.(entry) };
  for (const part of view.children) (part.dataset.list ? showList : fill)(part, data);
  if (document.activeElement !== labelBox) labelBox.value = data.label ?? "";
  document.title = kind === "overview" ? reportTitle : `${view.querySelector("h1").textContent} · ${reportTitle}`;
  await Promise.all(drawings.splice(0));
  return view;
}

// The back button returns to where the reader was; the browser cannot, as the view is not there yet.
history.scrollRestoration = "manual";
const places = new Map();
addEventListener("scroll", () => places.set(history.state, scrollY));

async function arrive() {
  if (!history.state) history.replaceState(Math.random(), "");
  const place = places.get(history.state);
  labelBox.blur();
  const view = await show();
  const section = view.dataset.view === "overview" && document.getElementById(address()[1]);
  (section || view).querySelector("h1, h2").focus({ preventScroll: true });
  scrollTo(0, place ?? (section ? section.offsetTop - 40 : 0));
  document.body.dataset.shown = location.hash;
}

for (const heading of document.querySelectorAll("h1, h2")) heading.tabIndex = -1;
for (const button of document.querySelectorAll(".download")) button.onclick = downloadLabels;
for (const control of document.querySelectorAll("select, [type=radio]")) control.onchange = show;
labelBox.oninput = () => {
  setLabel(address()[1], labelBox.value);
  show();
};
addEventListener("hashchange", arrive);
addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash !== location.hash) return;
  places.delete(history.state); // a link to the present view goes to its beginning
  arrive();
});
await arrive();

// Compiling the other figures now makes the first click as quick as any other.
for (const holder of document.querySelectorAll("[data-figure]")) {
  await new Promise((idle) => setTimeout(idle, 10));
  await prepare(holder).view;
}
document.body.dataset.idle = "";
