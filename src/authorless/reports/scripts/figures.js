// Draws the Vega-Lite figures that Python defined. A figure is compiled once; after that only its data change.

export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

const themes = embedded("themes");
const specifications = embedded("figures");
const darkness = matchMedia("screen and (prefers-color-scheme: dark)");
const drawn = new Map();
const ERRORS_ONLY = 1; // Vega would warn of every figure that has no rows yet
const SAVED_WIDTH = 560;
const SMALLEST = 0.7; // a figure that is too wide for the page shrinks this far, and then scrolls
const NARROW = 640; // pixels, below which panels stand one under another
const TABLE_ROWS = 1000;

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

export function download(name, blob) {
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const stretches = (specification) => !specification.width && Boolean(specification.mark ?? specification.layer);

async function compile(holder, specification, config, size) {
  const patch = (compiled) => ({ ...compiled, ...size });
  // `ast` interprets expressions, which the page's security policy would not let Vega compile.
  const options = { config, patch, ast: true, actions: false, renderer: "svg", defaultStyle: false };
  const { view } = await vegaEmbed(holder, specification, { ...options, logLevel: ERRORS_ONLY });
  view.addEventListener("click", (_, item) => {
    const address = item?.datum?.address;
    if (address) location.hash = address;
  });
  return view;
}

async function refresh(view, holder, rows) {
  if (rows) await view.data("rows", []).runAsync(); // or a name that was there before would keep its old place
  if (rows) view.data("rows", structuredClone(rows));
  if (holder.clientWidth && stretches(specifications[holder.dataset.figure])) view.width(holder.clientWidth);
  await view.resize().runAsync();
  const picture = holder.querySelector("svg");
  picture.style.minWidth = `${SMALLEST * picture.getAttribute("width")}px`;
  return view;
}

/** Compile a figure ahead of need. */
export function prepare(holder) {
  const specification = specifications[holder.dataset.figure];
  if (specification && !drawn.has(holder)) {
    const theme = themes[darkness.matches ? "dark" : "light"];
    const axisYDiscrete = { labelLimit: { expr: "min(220, 0.55 * width)" } };
    const fitted = stretches(specification) && { axisYDiscrete };
    const size = fitted && { autosize: { type: "fit-x", contains: "padding" } };
    const stacked = specification.columns > 1 && innerWidth < NARROW && { columns: 1 };
    drawn.set(holder, {
      view: compile(holder, { ...specification, ...stacked }, { ...theme, ...fitted, background: "transparent" }, size),
    });
  }
  return drawn.get(holder);
}

/** Draw a figure, with these rows if it has no data of its own. A saved copy gets the `title` and x `axis` title. */
export function draw(holder, rows, about = {}) {
  const figure = Object.assign(prepare(holder), { rows, about });
  figure.view = figure.view.then(async (view) => {
    const before = figure.showing;
    figure.showing = JSON.stringify([rows, holder.clientWidth]);
    if (figure.showing !== before) describe(holder, await refresh(view, holder, rows));
    return view;
  });
  return figure.view;
}

/** Draw a chart that comes with its own data, in place of the one before. */
export function drawWhole(holder, specification) {
  if (specifications[holder.dataset.figure] !== specification) {
    drawn.get(holder)?.view.then((old) => old.finalize());
    drawn.delete(holder);
    specifications[holder.dataset.figure] = specification;
  }
  return draw(holder);
}

function encodings(part) {
  if (!part || typeof part !== "object") return [];
  return Object.entries(part).flatMap(([name, inner]) =>
    name === "encoding" ? [inner] : name === "datasets" ? [] : encodings(inner),
  );
}

/** A figure's values for touch, keyboard and screen reader: the highest in words, and all in a table. */
function describe(holder, view) {
  const specification = specifications[holder.dataset.figure];
  // Panels have a table each. Guides, such as a line at zero, have fewer columns.
  const tables = Object.values(specification.datasets ?? {});
  const width = (table) => Object.keys(table[0] ?? {}).length;
  const rows =
    drawn.get(holder)?.rows ?? tables.filter((table) => tables.every((o) => width(o) <= width(table))).flat();
  const used = encodings(specification);
  const texts = tables.length ? Object.keys(rows[0] ?? {}).filter((field) => typeof rows[0][field] === "string") : [];
  const channels = used.flatMap((each) => (tables.length ? Object.values(each).flat() : (each.tooltip ?? [])));
  const columns = new Map(
    [...texts.map((field) => ({ field })), ...channels]
      .filter(({ field }) => rows.length && field in rows[0])
      .map((c) => [c.field, c]),
  );
  const isNumber = (field) => rows.some((row) => typeof row[field] === "number");
  const worded = (row, field) => {
    const format = isNumber(field) && view.locale().format(columns.get(field).format ?? ".6~r");
    return row[field] === null ? "" : format ? format(row[field]) : String(row[field]);
  };
  const { of, wording } = specification.usermeta?.peak ?? {};
  const peak = of && rows.length && rows.reduce((a, b) => (b[of] > a[of] ? b : a));
  holder.peak.textContent = peak ? wording.replace(/\{(\w+)\}/g, (_, field) => worded(peak, field)) : "";
  const line = (tag, text) => {
    const cell = (field) => make(tag, { className: isNumber(field) ? "number" : "", dir: "auto" }, text(field));
    return make("tr", {}, ...[...columns.keys()].map(cell));
  };
  holder.tabulate = () => {
    const head = make(
      "thead",
      {},
      line("th", (field) => String(columns.get(field).title || field.replaceAll("_", " "))),
    );
    const body = rows.slice(0, TABLE_ROWS).map((row) => line("td", (field) => worded(row, field)));
    const more =
      rows.length > TABLE_ROWS ? [make("caption", {}, `The first ${TABLE_ROWS} of ${rows.length} rows`)] : [];
    holder.values.replaceChildren(make("table", { className: "tight" }, ...more, head, make("tbody", {}, ...body)));
  };
  if (!holder.values.hidden) holder.tabulate();
}

function headingBefore(holder) {
  const headings = [...(holder.closest("article") ?? document).querySelectorAll("h2, h3")];
  const before = (heading) => heading.compareDocumentPosition(holder) & Node.DOCUMENT_POSITION_FOLLOWING;
  return headings.findLast((heading) => heading.checkVisibility() && before(heading))?.textContent;
}

/** Save a figure for an article: light, at a fixed width, with its titles and with no name cut short. */
async function save(holder, format) {
  const { rows, about } = drawn.get(holder);
  const specification = specifications[holder.dataset.figure];
  const heading = holder.dataset.title ?? headingBefore(holder) ?? "";
  const [text = heading, subtitle] = [about.title, about.title && [heading, about.axis].filter(Boolean).join(" by ")];
  const sized = {
    title: { text, subtitle },
    ...(stretches(specification) && { width: SAVED_WIDTH }),
    ...specification,
  };
  if (sized.usermeta?.ordered) sized.encoding = { ...sized.encoding, x: { ...sized.encoding.x, title: about.axis } };
  const view = await compile(document.createElement("div"), sized, themes.light);
  if (rows) await view.data("rows", structuredClone(rows)).resize().runAsync();
  const canvas = format === "png" && (await view.toCanvas(3));
  const blob = canvas
    ? await new Promise((done) => canvas.toBlob(done))
    : new Blob([(await view.toSVG()).replace(/\p{Cc}/gu, " ")]);
  const words = (part = "") => (part.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-").slice(0, 50);
  download(`${[words(text), words(subtitle)].filter(Boolean).join("-") || holder.dataset.figure}.${format}`, blob);
  view.finalize();
}

for (const holder of document.querySelectorAll("[data-figure]")) {
  holder.peak = make("span", { className: "peak" });
  holder.values = make("div", { className: "scrolls tall values", hidden: true, tabIndex: 0 });
  const table = make("button", { type: "button", ariaExpanded: "false" }, "Table");
  table.onclick = () => {
    holder.values.hidden = !holder.values.hidden;
    table.ariaExpanded = String(!holder.values.hidden);
    holder.tabulate();
  };
  const button = (format) =>
    make("button", { type: "button", onclick: () => save(holder, format) }, format.toUpperCase());
  const tools = make("span", { className: "save" }, table, " · Save as ", ...["svg", "png"].map(button));
  holder.after(make("div", { className: "under" }, holder.peak, tools), holder.values);
}

let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === pageWidth) return; // a phone's address bar comes and goes as the reader scrolls
  pageWidth = innerWidth;
  for (const [holder, { rows, about }] of drawn) if (holder.clientWidth) draw(holder, rows, about);
});

darkness.addEventListener("change", () => {
  for (const [holder, { view, rows, about }] of [...drawn]) {
    view.then((old) => old.finalize());
    drawn.delete(holder);
    if (holder.clientWidth) draw(holder, rows, about);
  }
});
