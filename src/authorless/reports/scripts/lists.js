// Lists of all topics, sources, words or documents, to search and sort.

import { choose } from "./address.js";
import { named } from "./binding.js";
import { allRows, ask, entry, run } from "./data.js";
import { textOf } from "./names.js";
import { markSorted, sorted, sortsDown } from "./tables.js";

const STEP = 100;
// Case and accents do not count in a search.
const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("’", "'");

/** 0 if some texts include just what was sought, 1 if they have its terms as words, 2 inside words, and else null. */
function closeness(texts, terms) {
  const text = plain(texts.join("\n"));
  if (!terms.every((term) => text.includes(term))) return null;
  if (text.split("\n").includes(terms.join(" "))) return 0;
  const words = text.split(/[^\p{L}\p{M}\p{N}]+/u);
  return terms.every((term) => words.includes(term)) ? 1 : 2;
}

/** Topics, with their notes, and with the sought words that they have beyond the first few. */
async function topicsWith(sought) {
  const entries = await Promise.all(sought.slice(0, 3).map((word) => entry("word", word)));
  return allRows("topics").map((topic) => {
    const has = entries.flatMap(({ word_topics }, n) =>
      word_topics.filter((row) => row.topic === topic.topic).map(({ count }) => ({ word: sought[n], count })),
    );
    const note = textOf("note", topic.topic).text;
    return { ...named(topic), note, has, had: has.map(({ word }) => word), uses: has[0]?.count ?? 0 };
  });
}

/** The rows of the list in a view, as the address searches, sorts and extends it. */
export async function listed(view, choices) {
  const list = view.querySelector("[data-list]");
  const { list: name, search, order } = list.dataset;
  const [q, limit] = [choices.get("q") ?? "", Number(choices.get("rows")) || STEP];
  const [, down, field] = (choices.get("sort") ?? order).match(/^(-?)(.*)$/s);
  const heading = [...list.querySelectorAll("th")].find((each) => each.dataset.sort === field);
  if (heading) markSorted(heading, down);
  const asked = run.served && name !== "topics" && (await ask("list", { name, q, sort: down + field, limit }));
  const sought = q.toLowerCase().split(/\s+/).filter(Boolean);
  let rows = asked
    ? asked.rows
    : sorted(name === "topics" ? await topicsWith(sought) : allRows(name), down, (row) => row[field]);
  if (sought.length && !asked) {
    const terms = sought.map(plain);
    const fields = search.split(" ");
    const scored = rows.map((row) => ({
      ...row,
      closeness: closeness(
        fields.flatMap((f) => row[f] ?? []),
        terms,
      ),
    }));
    rows = scored.filter((row) => row.closeness !== null);
    if (!choices.has("sort")) rows.sort((a, b) => a.closeness - b.closeness || (b.uses ?? 0) - (a.uses ?? 0));
  }
  const found = asked ? asked.found : rows.length;
  return {
    q,
    rows: rows.slice(0, limit),
    shown: Math.min(found, limit),
    found,
    more: found > limit && limit + 3 * STEP,
  };
}

for (const heading of document.querySelectorAll("th[data-sort]")) {
  heading.onclick = () => choose({ sort: (sortsDown(heading) ? "-" : "") + heading.dataset.sort });
}
