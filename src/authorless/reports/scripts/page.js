// A static page: every figure brings its own data.

import { draw } from "./figures.js";

await Promise.all([...document.querySelectorAll("[data-figure]")].map((holder) => draw(holder)));
document.body.dataset.shown = "";
