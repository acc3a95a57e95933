// The stability card of a column or a cross, which follows each edit.
import { drawMonths } from "./charts.js";

const months = () => document.getElementById("months");

document.addEventListener("redrawn", () => htmx.trigger(document.body, "edited"));
document.addEventListener("htmx:beforeSwap", ({ detail: { target, shouldSwap } }) => {
  if (shouldSwap && target.id === "stability" && months()) echarts.dispose(months());
});
document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (target.id === "stability" && months()) drawMonths(months(), JSON.parse(months().dataset.chart));
});
