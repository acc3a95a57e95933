// The small behaviours of a table's pages. All listen on the document, since htmx replaces parts of it.
import { unseenTicks } from "./kept_ticks.js";

const ticksIn = (area) => [...area.querySelectorAll("tbody [type=checkbox], .ticks [type=checkbox]")];
let lastTicked = null;

function tick(area, target, range) {
  const ticks = ticksIn(area);
  const [from, to] = [ticks.indexOf(lastTicked), ticks.indexOf(target)].sort((a, b) => a - b);
  const reached = target.matches("[data-all], [data-none]") ? ticks : range && from >= 0 ? ticks.slice(from, to + 1) : [];
  for (const box of reached) box.checked = Boolean(target.checked);
  lastTicked = target;
}

function enableActions() {
  for (const button of document.querySelectorAll("[data-needs-ticks]")) {
    button.disabled = !button.form.querySelector("[name]:checked") && !unseenTicks().length;
  }
}

function move(button) {
  const row = button.closest("tr");
  const way = button.dataset.move;
  if (way === "top") row.parentNode.prepend(row);
  if (way === "up") row.previousElementSibling?.before(row);
  if (way === "down") row.nextElementSibling?.after(row);
  button.focus();
}

document.addEventListener("click", ({ target, shiftKey }) => {
  const area = target.closest("[data-ticks]");
  if (area && target.matches("[type=checkbox], [data-none]")) tick(area, target, shiftKey);
  if (target.dataset.move) move(target);
  if (target.dataset.pattern) {
    target.form.pattern.value = target.dataset.pattern;
    target.form.dispatchEvent(new Event("input"));
  }
  enableActions();
});

document.addEventListener("change", ({ target: { form } }) => {
  form?.querySelector("[data-when-changed]")?.removeAttribute("hidden");
  if (form?.matches("[data-submit-on-change]")) form.requestSubmit();
});

document.addEventListener("htmx:afterSwap", enableActions);
enableActions();
