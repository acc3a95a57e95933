// Ticks that outlast searching, sorting and paging. A form says which of its fields with data-keeps-ticks, and
// may have an <output data-unseen-ticks> that counts those out of sight.
import { fill } from "./page.js";

const ticked = new Set();
const form = () => document.querySelector("[data-keeps-ticks]");
const boxes = () => [...(form()?.querySelectorAll(`[type=checkbox][name=${form().dataset.keepsTicks}]`) ?? [])];

export function unseenTicks() {
  const shown = new Set(boxes().map((box) => box.value));
  return [...ticked].filter((value) => !shown.has(value));
}

function note() {
  for (const box of boxes()) ticked[box.checked ? "add" : "delete"](box.value);
}

function show() {
  for (const box of boxes()) box.checked = ticked.has(box.value);
  const [output, count] = [form()?.querySelector("[data-unseen-ticks]"), unseenTicks().length];
  const text = ngettext("{count} more is ticked, out of sight.", "{count} more are ticked, out of sight.", count);
  if (output) output.textContent = count ? fill(text, { count }) : "";
}

document.addEventListener("htmx:beforeSwap", note);
document.addEventListener("htmx:afterSwap", show);
document.addEventListener("redrawing", ({ detail }) => (detail.includes(form()) ? ticked.clear() : note()));
document.addEventListener("redrawn", show);
document.addEventListener("formdata", ({ target, formData }) => {
  if (target === form()) for (const value of unseenTicks()) formData.append(target.dataset.keepsTicks, value);
});
