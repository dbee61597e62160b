// What each view shows. A function gets the address and the view's element, and returns the fields for its markup,
// with a promise of any that come `later`; or nothing if the run has no such topic, source, word or document.

import { addressOf } from "./address.js";
import { allRows, ask, entry, run } from "./data.js";
import { listed } from "./lists.js";
import { namesOf, onlyHere, textOf } from "./names.js";
import { readingOf } from "./reader.js";

const PASSAGES = 4;

/** The choice that the address makes, or else the last one made in the control of that name. */
function chosenIn({ choices }, view, name) {
  return choices.get(name) ?? view.querySelector(`select[name=${name}], input[name=${name}]:checked`)?.value;
}

const list = ({ choices }, view) => listed(view, choices);

export const contents = {
  sources: list,
  words: list,
  documents: list,
  methods: () => ({}),

  async overview(place, view) {
    const { before_after, trace, title } = run.facts;
    const figures = { topic_map: allRows("topic_map"), before_after, trace };
    return { ...(await list(place, view)), ...figures, ...onlyHere(), heading: title };
  },

  async topic(place, view) {
    const by = chosenIn(place, view, "by") || run.facts.columns[0];
    const tables = await entry("topic", place.key, { by });
    const [row] = tables.topics;
    if (!row) return null;
    const choices = Object.fromEntries(
      ["order", "rank_sources", "rank_documents"].map((n) => [n, chosenIn(place, view, n)]),
    );
    const ranked = (table, wanted) => tables[table].filter((each) => each.by === wanted);
    const prevalence = ranked("topic_prevalence", by);
    const topics = allRows("topics");
    const at = topics.findIndex(({ topic }) => topic === row.topic);
    const [label, note] = [textOf("label", row.topic), textOf("note", row.topic)];
    return {
      ...row,
      ...namesOf(row.topic),
      ...choices,
      ...onlyHere(),
      by,
      heading: `Topic ${row.topic}: ${namesOf(row.topic).name}`,
      note: note.text,
      displaced_label: label.displaced,
      displaced_note: note.displaced,
      previous: topics.at(at - 1).topic,
      next: topics[(at + 1) % topics.length].topic,
      nearest: row.nearest.map((topic) => ({ topic })),
      others: [...new Set([...row.nearest, ...topics.map(({ topic }) => topic)])]
        .filter((topic) => topic !== row.topic)
        .map((topic) => ({ topic })),
      leader: ranked("topic_sources", "amount").slice(0, 1),
      metrics: tables.topic_metrics,
      wordings: tables.topic_wordings.map((each) => ({ ...each, wording: each.wording.map((word) => ({ word })) })),
      ranked: ranked("topic_words", choices.order),
      sources: ranked("topic_sources", choices.rank_sources),
      documents: ranked("topic_documents", choices.rank_documents),
      passages: run.served ? undefined : tables.topic_passages,
      later:
        run.served && run.facts.shows_text && ask("passages", { topic: row.topic, limit: PASSAGES }).catch(() => ({})),
      [prevalence[0]?.figure]: prevalence,
    };
  },

  async source({ key, column }) {
    const tables = await entry("source", key);
    const ours = (table) => tables[table].filter((row) => row.source_column === column);
    const [[row], removed] = [ours("sources"), ours("source_words")];
    const works = run.served ? ours("source_documents") : allRows("documents").filter((each) => each.source === key);
    const first = column === "source";
    const shown = { topics: ours("source_topics"), removed, listed: removed.length, where: `${column}=${key}` };
    return row && { ...row, ...shown, first, works: first || run.served ? works.slice(0, 100) : [] };
  },

  async word(place, view) {
    const tables = await entry("word", place.key);
    const [row] = tables.words;
    if (!row) return null;
    const column = chosenIn(place, view, "column") || "source";
    const [fit] = tables.word_rates.filter((each) => each.source_column === column);
    const rates = tables.word_sources
      .filter((each) => each.source_column === column)
      .map((each) => ({ ...fit, ...each }));
    const forms = tables.word_forms;
    return {
      ...fit,
      ...row,
      column,
      heading: `“${row.word}”`,
      q: forms.length ? forms.map(({ form }) => form).join(" | ") : row.word.replaceAll("_", " "),
      forms,
      losses: tables.word_losses,
      thinned: tables.word_sources.filter((each) => each.removed > 0),
      rates,
      listed: rates.length,
      partial: rates.length < fit?.users,
      topics: tables.word_topics.slice(0, 8),
    };
  },

  async document({ key, choices }) {
    const tables = await entry("document", key, { topic: choices.get("topic") });
    const [row] = tables.documents;
    const place = ({ first: page, topic }) => addressOf("document", key, null, { page, topic });
    const stretches = tables.document_pages.map((each) => ({ ...each, address: place(each) }));
    const shown = { topics: tables.document_topics, stretches, heading: row?.title, numbers: tables.numbers };
    return row && { ...row, ...shown, ...readingOf(key, tables, choices) };
  },
};
