// Draws the Vega-Lite figures that Python defined. A figure is compiled once; after that only its data change.

export const embedded = (id) => JSON.parse(document.getElementById(id).textContent);

const themes = embedded("themes");
const specifications = embedded("figures");
const darkness = matchMedia("screen and (prefers-color-scheme: dark)");
const drawn = new Map();
const ERRORS_ONLY = 1; // Vega would warn of every figure that has no rows yet

export function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const stretches = (specification) => !specification.width && Boolean(specification.mark ?? specification.layer);

async function compile(holder, name, config) {
  const specification = specifications[name];
  const size = stretches(specification) && { autosize: { type: "fit-x", contains: "padding" } };
  const patch = (compiled) => ({ ...compiled, ...size });
  // `ast` interprets expressions, which the page's security policy would not let Vega compile.
  const options = {
    config,
    patch,
    ast: true,
    actions: false,
    renderer: "svg",
    defaultStyle: false,
    logLevel: ERRORS_ONLY,
  };
  const { view } = await vegaEmbed(holder, specification, options);
  view.addEventListener("click", (_, item) => {
    const address = item?.datum?.address;
    if (address) location.hash = address;
  });
  return view;
}

function refresh(view, holder, rows) {
  if (rows) view.data("rows", structuredClone(rows));
  if (holder.clientWidth && stretches(specifications[holder.dataset.figure])) view.width(holder.clientWidth);
  return view.resize().runAsync();
}

/** Compile a figure ahead of need. */
export function prepare(holder) {
  if (!drawn.has(holder)) {
    const config = { ...themes[darkness.matches ? "dark" : "light"], background: "transparent" };
    drawn.set(holder, { view: compile(holder, holder.dataset.figure, config) });
  }
  return drawn.get(holder);
}

/** Draw a figure, with these rows if it has no data of its own. */
export function draw(holder, rows) {
  const figure = prepare(holder);
  figure.rows = rows;
  figure.view = figure.view.then((view) => {
    const before = figure.showing;
    figure.showing = JSON.stringify([rows, holder.clientWidth]);
    return figure.showing === before ? view : refresh(view, holder, rows);
  });
  return figure.view;
}

async function save(holder, format) {
  const view = await compile(document.createElement("div"), holder.dataset.figure, themes.light);
  await refresh(view, holder, drawn.get(holder).rows);
  const canvas = format === "png" && (await view.toCanvas(3));
  const blob = canvas ? await new Promise((done) => canvas.toBlob(done)) : new Blob([await view.toSVG()]);
  download(`${holder.dataset.figure}.${format}`, blob);
  view.finalize();
}

for (const holder of document.querySelectorAll("[data-figure]")) {
  const buttons = ["svg", "png"].map((format) =>
    Object.assign(document.createElement("button"), {
      textContent: format.toUpperCase(),
      onclick: () => save(holder, format),
    }),
  );
  holder.after(Object.assign(document.createElement("div"), { className: "save" }));
  holder.nextSibling.append("Save as ", ...buttons);
}

let pageWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === pageWidth) return; // a phone's address bar comes and goes as the reader scrolls
  pageWidth = innerWidth;
  for (const [holder, { rows }] of drawn) if (holder.clientWidth) draw(holder, rows);
});

darkness.addEventListener("change", () => {
  for (const [holder, { view, rows }] of [...drawn]) {
    view.then((old) => old.finalize());
    drawn.delete(holder);
    draw(holder, rows);
  }
});
