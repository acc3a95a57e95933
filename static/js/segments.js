// Says how many rows the ticked segments hold.
import { count } from "./figures.js";
import { fill } from "./page.js";

const said = document.getElementById("ticked");

function add() {
  const ticked = [...document.querySelectorAll("[name=segment]:checked")];
  const rows = ticked.reduce((sum, tick) => sum + Number(tick.dataset.rows), 0);
  const words = ngettext("{count} segment ticked, with {rows} rows", "{count} segments ticked, with {rows} rows", ticked.length);
  said.textContent = fill(words, { count: ticked.length, rows: count(rows) });
}

if (said) {
  document.addEventListener("change", add);
  addEventListener("pageshow", add); // going back restores the ticks
  add();
}
