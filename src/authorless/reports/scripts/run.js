// The report of a run: shows the view that the address names, and keeps the reader's place and choices in it.

import { choose, here, hereWith } from "./address.js";
import { drawings, fill } from "./binding.js";
import { run } from "./data.js";
import { prepare } from "./figures.js";
import { downloadNames, remember } from "./names.js";
import { read } from "./reader.js";
import { contents } from "./views.js";
import { announce, connect, saveTyping } from "./workbench.js";

const views = new Map([...document.querySelectorAll("[data-view]")].map((view) => [view.dataset.view, view]));
let turn = 0; // an answer that comes after a later one was asked for is not shown
let arriving = false;
let stepping;

function showChoices(view, data) {
  for (const control of view.querySelectorAll("[name]")) {
    const isTyping = control === document.activeElement && control.matches("textarea, input:not([type=radio])");
    if (control.form && !arriving) continue; // the reader may be filling it in
    if (control.type === "radio") control.checked = control.value === data[control.name];
    else if (!isTyping && control.name in data) control.value = data[control.name] ?? "";
  }
  view.topic = data.topic; // the address may name the next one already
}

/** Go to where the reader was in this view, or else to the part that the address names, or to the top. */
function settle(view, target) {
  const section = view.dataset.view === "overview" && here().key && document.getElementById(here().key);
  const focused = view.querySelector("[data-first]:placeholder-shown") ?? (section || view).querySelector("h1, h2");
  const isAsking = view.contains(document.activeElement) && document.activeElement.closest("form");
  // The link that led to another page on a topic has been replaced, and its successor takes the focus.
  const step = stepping && view.querySelector(`.steps [rel=${stepping}]`);
  if (!isAsking) (step || focused)?.focus({ preventScroll: true });
  const place = history.state?.place;
  if (target) target.scrollIntoView({ block: target.matches("strong") ? "center" : "start" });
  else if (section && place === undefined) section.scrollIntoView();
  else scrollTo(0, place ?? 0);
}

async function show() {
  const [mine, place] = [++turn, here()];
  delete document.body.dataset.shown;
  const known = Object.hasOwn(contents, place.kind) && views.get(place.kind);
  let data = null;
  try {
    data = known && (await contents[place.kind](place, known));
  } catch (error) {
    data = { failure: error.message };
  }
  if (mine !== turn) return;
  const view = data && !data.failure ? known : views.get("missing");
  for (const other of views.values()) other.hidden = other !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.for.split(" ").includes(place.kind) ? "page" : null;
  }
  const absence = data?.failure ? "This cannot be shown" : `Not in this ${run.served ? "run" : "report"}`;
  data = { absence, key: place.key ?? place.kind, q: place.key, [`is_${place.kind}`]: true, ...data };
  for (const part of [document.querySelector("nav"), view]) fill(part, data);
  showChoices(view, data);
  const heading = view.querySelector("h1").textContent;
  document.title = place.kind === "overview" ? heading : `${heading} · ${run.facts.title}`;
  const reading =
    view.dataset.view === "document" && read(data, place.choices).catch(({ message }) => announce(message));
  const [target] = await Promise.all([reading, ...drawings.splice(0)]);
  const later = arriving && history.state?.place && (await data.later); // the place may lie below it
  if (mine !== turn) return;
  if (later) fill(view, { ...data, ...later });
  if (arriving) settle(view, target);
  arriving = false;
  const rest = await data.later;
  if (mine !== turn) return;
  if (rest) fill(view, { ...data, ...rest });
  document.body.dataset.shown = location.hash;
}

function arrive() {
  document.activeElement.closest(".naming :is(input, textarea)")?.blur();
  arriving = true;
  return show();
}

// The browser cannot restore the place itself, as the view is not there yet when it tries.
history.scrollRestoration = "manual";
const keepPlace = () => arriving || history.replaceState({ place: scrollY }, "");
let resting;
addEventListener("scroll", () => {
  const address = location.hash;
  clearTimeout(resting);
  resting = setTimeout(() => address === location.hash && keepPlace(), 150);
});

for (const heading of document.querySelectorAll("h1, h2")) heading.tabIndex = -1;
for (const button of document.querySelectorAll(".download")) button.onclick = downloadNames;
for (const button of document.querySelectorAll("button[data-sets]")) {
  button.onclick = () => choose({ [button.dataset.sets]: button.value });
}
for (const control of document.querySelectorAll("[name]:not(form *)")) {
  control[control.type === "search" ? "oninput" : "onchange"] = () => choose({ [control.name]: control.value });
}
for (const box of document.querySelectorAll(".naming > [name]")) {
  const keep = (text) => {
    if (run.served) return saveTyping(box, views.get("topic").topic);
    remember(box.name, views.get("topic").topic, text);
    show();
  };
  box.oninput = () => keep(box.value);
  const restore = document.querySelector(`[data-value=displaced_${box.name}]`);
  restore.onclick = () => keep(restore.value);
}
for (const form of document.querySelectorAll("form"))
  form.addEventListener("submit", (event) => event.preventDefault());
for (const form of document.querySelectorAll("form[data-asks]")) {
  form.onsubmit = () => {
    const cleared = Object.fromEntries(form.dataset.asks.split(" ").map((name) => [name, null]));
    location.hash = hereWith({ ...cleared, ...Object.fromEntries(new FormData(form)) });
  };
}
addEventListener("hashchange", arrive);
addEventListener("changed", show);
addEventListener("storage", show);
addEventListener("beforeunload", keepPlace);
addEventListener(
  "click",
  ({ target }) => {
    stepping = target.closest(".steps a")?.rel;
    if (target.closest("a, svg")) keepPlace();
    if (target.closest("a")?.hash !== location.hash || !location.hash) return;
    history.replaceState(null, ""); // a link to the present view goes to its beginning
    arrive();
  },
  true,
);

if (run.served) await connect();
await arrive();

// Compiling the other figures now makes the first click as quick as any other.
for (const holder of document.querySelectorAll("[data-figure]")) {
  await new Promise((idle) => setTimeout(idle, 10));
  await prepare(holder)?.view;
}
document.body.dataset.idle = "";
