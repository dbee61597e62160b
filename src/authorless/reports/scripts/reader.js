// A document's text, a block of pages at a time, with its topics marked.

import { choose } from "./address.js";
import { fill } from "./binding.js";
import { allRows, ask, run } from "./data.js";

const BLOCK = 12; // pages
const COLOURS = 5;
const reader = document.getElementById("reader");
const pageTemplate = document.getElementById("page")?.content.firstElementChild;
const [earlierPages, laterPages] = document.querySelectorAll(".further");
const nearEnd = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && extend(false), {
  rootMargin: "800px",
});
let open = {}; // the document in the reader, and the blocks from `first` up to `end`

/** What the document's view says about the chosen topic, and the way to the pages before and after on it. */
export function readingOf(id, { document_topics, document_steps }, choices) {
  const topic = choices.has("topic") ? Number(choices.get("topic")) : null;
  const page = Number(choices.get("page") ?? Number.NEGATIVE_INFINITY);
  const stepTo = (step) => (step ? [{ document: id, page: step.page, topic }] : []);
  const legend = document_topics.slice(0, COLOURS).map((row) => row.topic);
  if (topic !== null && !legend.includes(topic)) legend.push(topic);
  const held = allRows("topic_passages").filter((row) => row.document === id);
  return {
    legend: legend.map((each) => ({ topic: each, chosen: each === topic })),
    chosen: topic !== null && [{ topic, document: id }],
    steps: document_steps.length,
    step: document_steps.findIndex((step) => step.page === page) + 1,
    before: stepTo(document_steps.findLast((step) => step.page < page)),
    after: stepTo(document_steps.find((step) => step.page > page)),
    held: held.sort((a, b) => a.page - b.page),
    lacking: choices.has("page") && !held.some((row) => row.page === page) && [{ page }],
  };
}

async function block(n) {
  const { id, hit } = open;
  const { pages } = await ask("pages", { key: id, start: n * BLOCK, limit: BLOCK });
  return pages.map((row) => {
    const hits = row.page === hit.page && hit.length ? [[hit.start, hit.length]] : [];
    const element = fill(pageTemplate.cloneNode(true), { ...row, document: id, hits });
    element.dataset.page = row.page;
    return element;
  });
}

function paint() {
  for (const mark of document.querySelectorAll("#reader mark, .legend button")) {
    const topic = Number(mark.dataset.topic ?? mark.value);
    mark.dataset.colour = open.topic === null || open.topic === topic ? open.legend.indexOf(topic) : -1;
  }
  earlierPages.hidden = open.first === 0;
  laterPages.hidden = open.end * BLOCK >= open.numbers.length;
}

function extend(backwards) {
  const reading = open;
  reading.work = reading.work.then(async () => {
    if (reading !== open || (backwards ? earlierPages : laterPages).hidden) return;
    const pages = await block(backwards ? reading.first - 1 : reading.end);
    if (reading !== open) return;
    const [top, place] = [reader.firstElementChild, reader.firstElementChild.getBoundingClientRect().top];
    if (backwards) reading.first -= 1;
    else reading.end += 1;
    reader[backwards ? "prepend" : "append"](...pages);
    paint();
    scrollBy(0, top.getBoundingClientRect().top - place);
    nearEnd.unobserve(laterPages); // to be told again, if the end is still near
    nearEnd.observe(laterPages);
  });
}

/** Show the block that has the page which the address names, and return that page's element. */
export async function read({ document: id, numbers, legend, chosen }, choices) {
  const page = choices.has("page") ? Number(choices.get("page")) : null;
  const hit = { page, start: Number(choices.get("at")), length: Number(choices.get("length")) };
  const colours = { legend: legend.map((row) => row.topic), topic: chosen ? chosen[0].topic : null };
  if (!run.facts.shows_text) return null;
  if (!run.served) return document.querySelector(`#lacking:not([hidden]), .held figure:has([value="${page}"])`);
  const wanted = Math.floor(Math.max(numbers.indexOf(page), 0) / BLOCK);
  const showing = JSON.stringify([id, run.revision, run.names.label, hit.length && hit]);
  const within = page === null || (wanted >= open.first && wanted < open.end);
  if (open.showing !== showing || !within) {
    const [first, end] = open.id === id && within ? [open.first, open.end] : [wanted, wanted + 1];
    const reading = { id, numbers, hit, first, end, work: Promise.resolve(), ...colours };
    open = reading;
    const blocks = await Promise.all(Array.from({ length: end - first }, (_, n) => block(first + n)));
    if (reading !== open) return null;
    reader.replaceChildren(...blocks.flat());
    reading.showing = showing;
  }
  Object.assign(open, colours);
  paint();
  for (const element of reader.children) element.ariaCurrent = Number(element.dataset.page) === page ? "true" : null;
  return reader.querySelector("[aria-current] strong") ?? reader.querySelector("[aria-current]");
}

if (run.served) {
  earlierPages.onclick = () => extend(true);
  laterPages.onclick = () => extend(false);
  nearEnd.observe(laterPages);
  reader.onclick = ({ target }) =>
    target.dataset.topic && getSelection().isCollapsed && choose({ topic: target.dataset.topic });
  const legend = document.querySelector(".legend");
  legend.onclick = (event) => {
    const topic = event.target.closest("button")?.value;
    if (topic) choose({ topic: Number(topic) === open.topic ? null : topic });
  };
}
