// A column's page. The server draws it again after each edit, and htmx puts it in place.
import { ask, tell } from "../page.js";
import { drawBins, drawMonths } from "./charts.js";
import { Curve } from "./curve.js";
import { addHandles } from "./handles.js";

const byId = (id) => document.getElementById(id);
const drawTable = () => drawBins(byId("bin-chart"), JSON.parse(byId("bin-table").dataset.chart));
const complain = (error) => tell(error.message);
let candidates; // of the whole column, which no cut changes
let before = { open: [], focused: "" };

/** Shows the figures of cuts that are not saved yet. Only the latest wish waits behind the request under way. */
function previewer(card) {
  let wanted, busy;
  return async (cuts) => {
    wanted = byId("cuts").value = cuts;
    if (busy) return;
    for (let shown; wanted !== shown && card.isConnected; busy = false) {
      [busy, shown] = [true, wanted];
      const response = await fetch(`${card.dataset.preview}&${new URLSearchParams({ cuts: shown })}`).catch(() => null);
      const parts = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
      if (!parts || !card.isConnected) continue;
      for (const id of ["glance", "bin-table"]) byId(id).replaceWith(parts.getElementById(id));
      htmx.process(byId("bin-table"));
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

async function draw() {
  for (const id of before.open) byId(id)?.setAttribute("open", "");
  drawTable();
  if (byId("cutting")) await drawCuts(byId("cutting")).catch(complain);
  if (before.focused && document.activeElement === document.body) {
    (document.querySelector(before.focused) ?? byId("cuts"))?.focus({ preventScroll: true });
  }
}

document.addEventListener("htmx:beforeSwap", ({ detail: { target, shouldSwap, requestConfig } }) => {
  if (!shouldSwap) return;
  const charts = target.id === "main" ? ["bin-chart", "curve"] : ["months"];
  for (const element of charts.map(byId)) if (element) echarts.dispose(element);
  if (target.id !== "main") return;
  const renamed = requestConfig.elt.matches(".bin-name > input") && requestConfig.elt.previousElementSibling;
  const { id, dataset } = renamed || document.activeElement;
  before = {
    open: [...target.querySelectorAll("details[id][open]")].map((details) => details.id),
    focused: dataset.key ? `[data-key=${dataset.key}]` : id && `#${id}`,
  };
  byId("cutting")?.setAttribute("data-leaving", ""); // a handle that is swapped away loses the focus, which is no edit
  if (requestConfig.elt.closest("#again, [hx-boost]")) candidates = undefined; // the special codes may be others
});

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (target.id === "main") {
    draw();
    htmx.trigger(document.body, "edited");
  } else if (byId("months")) drawMonths(byId("months"), JSON.parse(byId("months").dataset.chart));
});

function renaming(button, on) {
  const input = button.nextElementSibling;
  [button.hidden, input.hidden] = [on, !on];
  if (on) input.select();
}

document.addEventListener("click", ({ target }) => target.matches("[data-rename]") && renaming(target, true));
document.addEventListener("keydown", (event) => {
  const input = event.target;
  if (!input.matches(".bin-name > input[name=name]")) return;
  if (event.key === "Escape") input.value = input.defaultValue;
  if (["Escape", "Enter"].includes(event.key) && input.value === input.defaultValue) {
    event.preventDefault();
    renaming(input.previousElementSibling, false);
    input.previousElementSibling.focus();
  }
});

draw();
