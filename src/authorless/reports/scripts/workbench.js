// What only the served page does: its further views, changes to the run, and keeping up with those made elsewhere.

import { here, hereWith, queryOf } from "./address.js";
import { allRows, answers, ask, request, run } from "./data.js";
import { namesOf } from "./names.js";
import { contents } from "./views.js";

const POLL = 1000; // milliseconds
const TYPING_PAUSE = 600;
const SAID_FOR = 10_000;
const SLOW = 400;
const [said, busy, undoButton] = ["said", "busy", "undo"].map((id) => document.getElementById(id));
let state = { history: [] };
let fading;

/** Say something at the foot of the page, with a way to undo a change if it has a `number`. */
export function announce(text, number) {
  said.textContent = text;
  Object.assign(undoButton, { hidden: number === undefined, value: number });
  clearTimeout(fading);
  if (text) fading = setTimeout(announce, SAID_FOR, "");
}

let adopting = Promise.resolve();

/** Take in the run's present state, and show the view again if that has changed. One call runs at a time. */
function adopt(path = "state", body = undefined) {
  const adopted = adopting.then(async () => {
    const [before, now] = [state, await request(path, {}, body)];
    if (now.revision !== run.revision) {
      Object.assign(run, await request("contents"));
      answers.clear();
    }
    [state, run.names, busy.textContent] = [now, now.names, now.busy];
    const shown = ({ revision, names, history }) => JSON.stringify([revision, names, history]);
    if (before.revision && shown(before) !== shown(now)) dispatchEvent(new Event("changed"));
    return now;
  });
  adopting = adopted.catch(() => {});
  return adopted;
}

async function change(step, quietly = false) {
  try {
    const { done } = await adopt("steps", step);
    if (!quietly) announce(done.text, done.number);
  } catch (error) {
    announce(`Not saved. ${error.message}`);
  }
}

const actions = {
  stop: (word) => change({ action: "stop", words: [word] }),
  drop(topic) {
    location.hash = "#overview/topics";
    return change({ action: "drop", topic: Number(topic) });
  },
  undo: (number) =>
    adopt("undo", { number: Number(number) }).then(
      ({ done }) => announce(`Undone: ${done.text}`),
      ({ message }) => announce(message),
    ),
};

const waiting = new Map(); // by text box, the saving of what is being typed in it

/** Save a name or note when the typing pauses, or the box is left. */
export function saveTyping(box, topic) {
  clearTimeout(waiting.get(box)?.timer);
  const step = { action: box.name === "label" ? "name" : "note", topic, text: box.value };
  const send = (now) => {
    clearTimeout(waiting.get(box).timer);
    waiting.delete(box);
    return now === true ? request("steps", {}, step) : change(step, true);
  };
  waiting.set(box, { send, timer: setTimeout(send, TYPING_PAUSE) });
  box.onchange = () => waiting.get(box)?.send();
}

/** An answer, or its `refusal`. While it is slow to come, the foot of the page says why. */
async function patiently(path, choices, why) {
  const timer = setTimeout(() => (said.textContent = why), SLOW);
  const answer = await ask(path, choices).catch(({ message }) => ({ refusal: message }));
  clearTimeout(timer);
  if (said.textContent === why) announce("");
  return answer;
}

function conditionsIn(choices) {
  const all = choices.getAll("where");
  const conditions = all.map((condition) => ({ condition, where: all.filter((other) => other !== condition) }));
  return { conditions, fields: [...run.facts.columns, "id"] };
}

function topicOptions(none) {
  const topics = allRows("topics").map((row) => ({ value: row.topic, text: namesOf(row.topic).numbered }));
  return [{ value: "", text: none }, ...topics];
}

const tally = (found, limit, step) => ({ shown: Math.min(found, limit), more: found > limit && limit + step });

Object.assign(contents, {
  changes: () => ({ history: state.history.toReversed() }),

  async search({ choices }) {
    const [q, where, limit] = [choices.get("q") ?? "", choices.getAll("where"), Number(choices.get("rows")) || 25];
    const by = choices.get("by") ?? run.facts.columns[0];
    const found = q.trim()
      ? await patiently(
          "search",
          { q, where, by, limit },
          "Searching… The first search of a large run waits for its index.",
        )
      : {};
    const narrowed = (row) => ({ ...row, where: [...new Set([...where, `source=${row.value}`])] });
    return {
      ...found,
      ...conditionsIn(choices),
      ...tally(found.found, limit, 100),
      q,
      by,
      heading: `“${q}”`,
      sources: found.sources?.map(narrowed),
      [`rate_${found.groups?.[0]?.figure}`]: found.groups,
      export: `concordance.csv?${queryOf({ q, where })}`,
    };
  },

  async passages({ choices }) {
    const [topic, containing] = [choices.get("topic") ?? "", choices.get("containing") ?? ""];
    const query = { topic, containing, where: choices.getAll("where"), limit: Number(choices.get("rows")) || 10 };
    const found = await patiently("passages", query, "Finding passages…");
    return {
      ...found,
      ...conditionsIn(choices),
      ...tally(found.found, query.limit, 20),
      topic,
      containing,
      choosable: topicOptions("any topic"),
      export: `passages.csv?${queryOf(query)}`,
    };
  },

  async compare({ choices }) {
    const names = ["by", "over", "control", "cluster", "reference", "every", "runs", "topic"];
    const chosen = Object.fromEntries(names.map((name) => [name, choices.get(name) ?? ""]));
    const query = { ...chosen, where: choices.getAll("where"), limit: Number(choices.get("rows")) || 20 };
    const found = await patiently("compare", query, "Estimating… Any further runs are trained first, once.");
    const { runs, untrained } = found.refusal ? await ask("compare") : found;
    const several = `${runs} runs${untrained ? `, after training ${untrained}` : ""}`;
    const columns = run.facts.columns.map((name) => ({ value: name, text: name }));
    return {
      ...found,
      ...chosen,
      ...conditionsIn(choices),
      ...tally(found.found, query.limit, 50),
      by: chosen.by || run.facts.columns[0],
      runs: chosen.runs || runs,
      slope: found.rows?.every(({ effect }) => effect !== "difference"),
      optional: ["", ...run.facts.columns],
      clusters: [{ value: "", text: "as they suit" }, { value: "id", text: "documents" }, ...columns],
      run_counts: [
        { value: runs, text: several },
        { value: 1, text: "this run alone" },
      ],
      choosable: topicOptions("the clearest topics"),
      export: `compare.csv?${queryOf(query)}`,
    };
  },
});

/** Fetch the run, set the controls to work, and from then on look out for changes. */
export async function connect() {
  undoButton.onclick = () => actions.undo(undoButton.value);
  addEventListener("click", ({ target }) => actions[target.dataset?.does]?.(target.value));
  addEventListener("pagehide", () => [...waiting.values()].map(({ send }) => send(true)));
  document.getElementById("merging").onsubmit = ({ target }) =>
    change({ action: "merge", topics: [target.closest("article").topic, Number(target.other.value)] });
  for (const form of document.querySelectorAll(".narrowing")) {
    form.onsubmit = () => {
      const condition = form.field.value + form.sign.value + form.wanted.value;
      location.hash = hereWith({ where: [...here().choices.getAll("where"), condition], rows: null });
      form.wanted.value = "";
    };
  }
  for (const select of document.querySelectorAll("[data-asks]:not([data-waits]) select"))
    select.onchange = () => select.form.requestSubmit();
  const poll = () => adopt().catch(({ message }) => (busy.textContent = message));
  const pollOn = () => setTimeout(() => (document.hidden ? pollOn() : poll().then(pollOn)), POLL);
  addEventListener("visibilitychange", poll);
  while (!run.revision) await poll().then(() => run.revision || new Promise((later) => setTimeout(later, POLL)));
  pollOn();
}
