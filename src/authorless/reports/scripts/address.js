// The address of a view holds all that is needed to show it again, as in #document/ID?page=12&topic=3.

/** A source of a further source column has that column last. */
export function addressOf(kind, key, column, choices = {}) {
  const parts = key === undefined ? [] : kind === "source" && column && column !== "source" ? [key, column] : [key];
  const query = queryOf(choices);
  return `#${[kind, ...parts.map(encodeURIComponent)].join("/")}${query && `?${query}`}`;
}

/** Choices as a query string, without the blank ones. A list repeats its name. */
export function queryOf(choices) {
  const pairs = Object.entries(choices).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return String(new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")));
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The present address: the kind of view, its key and source column, and the reader's choices in it. */
export function here() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const [kind, key, column = "source"] = (path || "overview").split("/").map(decoded);
  return { kind, key, column, choices: new URLSearchParams(query) };
}

/** The present address with some choices changed. */
export function hereWith(changes) {
  const { choices } = here();
  const query = queryOf({ ...Object.fromEntries([...choices.keys()].map((n) => [n, choices.getAll(n)])), ...changes });
  return `${location.hash.split("?")[0] || "#overview"}${query && `?${query}`}`;
}

/** Change some choices in place, so that they outlast a reload and the back button, and show the result. */
export function choose(changes) {
  history.replaceState(history.state, "", hereWith(changes));
  dispatchEvent(new Event("changed"));
}
