// A column's page. The server draws it again after each edit, and edits.js puts it in place.
import "../edits.js";
import "../kept_ticks.js";
import { ask, tell } from "../page.js";
import { request } from "../server.js";
import { drawBins } from "./charts.js";
import { Curve } from "./curve.js";
import { addHandles } from "./handles.js";
import "./stability.js";

const byId = (id) => document.getElementById(id);
const drawTable = () => drawBins(byId("bin-chart"), JSON.parse(byId("bin-table").dataset.chart));
const complain = (error) => tell(error.message);
let candidates; // of the whole column, which no cut changes

/** Shows the figures of cuts that are not saved yet. Only the latest wish waits behind the request under way. */
function previewer(card) {
  let wanted, busy;
  return async (cuts) => {
    wanted = byId("cuts").value = cuts;
    if (busy) return;
    for (let shown; wanted !== shown && card.isConnected; busy = false) {
      [busy, shown] = [true, wanted];
      const response = await request(`${card.dataset.preview}&${new URLSearchParams({ cuts: shown })}`).catch(() => null);
      const parts = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
      if (!parts || !card.isConnected) continue;
      for (const id of ["glance", "bin-table"]) byId(id).replaceWith(parts.getElementById(id));
      drawTable();
    }
  };
}

async function drawCuts(card) {
  const { dataset } = card;
  const found = await (candidates ??= ask(dataset.curve));
  if (!card.isConnected) return;
  const [curve, cuts] = [new Curve(byId("curve"), found, "numeric" in dataset), JSON.parse(dataset.cuts)];
  const choose = async (i) => {
    const local = cuts.length > 1 && (await ask(`${dataset.curve}&around=${i}`).catch(complain));
    if (local && document.activeElement.id === `cut-${i}`) curve.showLocal(local);
  };
  const commit = (text) => {
    if (!card.isConnected || "leaving" in dataset) return;
    byId("cuts").value = text;
    byId("typed-cuts").requestSubmit();
  };
  addHandles(byId("handles"), curve, cuts, { choose, preview: previewer(card), commit: byId("typed-cuts") && commit });
  const list = () => byId("candidates").open && curve.list(byId("candidates"));
  byId("candidates").addEventListener("toggle", list);
  list();
}

/** `focused` is the id of a cut that had the focus. Handles come later than the rest of the page. */
async function draw(focused) {
  drawTable();
  if (byId("cutting")) await drawCuts(byId("cutting")).catch(complain);
  if (focused && document.activeElement === document.body) (byId(focused) ?? byId("cuts"))?.focus({ preventScroll: true });
}

const dispose = (id) => byId(id) && echarts.dispose(byId(id));
let heldCut;

document.addEventListener("redrawing", ({ detail: forms }) => {
  ["bin-chart", "curve"].forEach(dispose);
  heldCut = document.activeElement.matches(".handle") && document.activeElement.id;
  byId("cutting")?.setAttribute("data-leaving", ""); // a handle that is swapped away loses the focus, which is no edit
  if (forms.some((form) => form.closest("#again, .heading"))) candidates = undefined; // the special codes may be others
});
document.addEventListener("redrawn", () => draw(heldCut));

draw();
