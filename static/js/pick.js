// Ticking rules. Ticks outlast searching, sorting and paging, and are sent in the order they were made.
import { fill } from "./page.js";

const form = document.getElementById("pick");
const status = form.querySelector("[role=status]");
const invitation = status.textContent;
const picked = new Set();
const boxes = () => [...document.querySelectorAll("[data-key-of-rule]")];

function show() {
  for (const box of boxes()) box.checked = picked.has(box.value);
  document.querySelector("[data-pick-all]").checked = boxes().length > 0 && boxes().every((box) => box.checked);
  const counted = ngettext("{count} rule ticked", "{count} rules ticked", picked.size);
  status.textContent = picked.size ? fill(counted, { count: picked.size }) : invitation;
  form.querySelector("[data-picked]").hidden = !picked.size;
  form.classList.toggle("ready", picked.size > 0);
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-pick-all], [data-key-of-rule]")) return;
  for (const box of target.matches("[data-pick-all]") ? boxes() : [target]) {
    picked[target.checked ? "add" : "delete"](box.value);
  }
  show();
});
document.addEventListener("htmx:afterSettle", show);
form.addEventListener("formdata", ({ formData }) => picked.forEach((key) => formData.append("keys", key)));
show();
