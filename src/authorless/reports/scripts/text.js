// Running text with its marks, as `marking.py` gives it.

import { run } from "./data.js";
import { namesOf } from "./names.js";

const WRAPPED = [45, 100]; // a line of so many characters ends only because the file was wrapped there

/** The text's characters, as marks count them, with a space for each line end that is not the writer's own. */
function unwrapped(text) {
  // Some files have a blank line at every wrap, in the middle of a sentence too.
  const single = text.replace(/(?<=[^\r\n]{45}[^\s.!?:])[\r\n]{2,}(?=\p{Ll})/gu, (gap) => "\n".padStart(gap.length));
  const lines = single.split(/(?<=\n)/);
  const isWrapped = (line, n) => (n === 0 || line.length >= WRAPPED[0]) && line.length <= WRAPPED[1];
  const joined = lines.map((line, n) => (isWrapped(line, n) && lines[n + 1]?.trim() ? line.replace("\n", " ") : line));
  return Array.from(joined.join(""));
}

function token(text, { topic, fate, hit }) {
  const removed = run.facts.fates[fate];
  const element = document.createElement(hit ? "strong" : topic >= 0 ? "mark" : "del");
  element.textContent = text;
  if (topic >= 0) element.dataset.topic = topic;
  if (!hit) element.title = [topic >= 0 && namesOf(topic).numbered, removed].filter(Boolean).join("; ");
  return element;
}

/** `marks` are runs of start, length, topic and fate; `hits` are pairs of start and length, and go before them. */
export function showText(element, { text, marks, hits = [] }) {
  const characters = unwrapped(text);
  const piece = (from, to) =>
    characters
      .slice(from, to)
      .join("")
      .replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  const found = hits.map(([start, length]) => ({ start, end: start + length, hit: true }));
  const tokens = [];
  for (let n = 0; n < marks.length; n += 4) {
    const [start, length, topic, fate] = marks.slice(n, n + 4);
    const end = start + length;
    if (!found.some((hit) => hit.start < end && start < hit.end)) tokens.push({ start, end, topic, fate });
  }
  const paragraphs = [document.createElement("p")];
  const write = (between) => {
    for (const [n, line] of between.split("\n").entries()) {
      if (n) paragraphs.push(document.createElement("p"));
      paragraphs.at(-1).append(line);
    }
  };
  let done = 0;
  for (const mark of [...tokens, ...found].sort((a, b) => a.start - b.start)) {
    if (mark.start < done) continue;
    write(piece(done, mark.start));
    paragraphs.at(-1).append(token(piece(mark.start, mark.end), mark));
    done = mark.end;
  }
  write(piece(done));
  element.replaceChildren(...paragraphs.filter((paragraph) => paragraph.textContent.trim()));
}
