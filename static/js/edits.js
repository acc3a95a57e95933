// Editing a model in place. Edits are sent one at a time, each on the revision that the one before made, and the
// page is then drawn again around whatever is being typed.
//
//   <form data-edit>              is sent this way
//   <input data-saves>            sends its form on Enter or on being left; Escape takes the typing back
//   <button data-reveals>         gives way to the hidden form after it
//   data-renumbers                on a form or button: the edit may change what a position means, so
//   data-numbered                 these parts rest until the page is drawn again
//   data-then-focus               on a button: the id of what has the focus afterwards
//
// The document gets `redrawing` and `redrawn`, with the forms that were saved as their detail.
import { tell } from "./page.js";
import { request } from "./server.js";

const main = () => document.getElementById("main");
const queue = [];
let revision = Number(main().dataset.revision);
let drawn = null; // the newest page that the server has sent, until it is shown
let saved = []; // the edits that it has
let pointerIsDown = false;
let afterwards = null; // a link or a form that waits for the queue

const isTyped = (field) => field.value !== field.defaultValue;
const selectorOf = ({ id, dataset }) => (dataset.key ? `[data-key=${dataset.key}]` : id && `#${CSS.escape(id)}`);

function enqueue(form, button) {
  const field = form.querySelector("[data-saves]");
  const edit = {
    form,
    field,
    url: button?.getAttribute("formaction") ?? form.getAttribute("action"),
    fields: new FormData(form, button),
    renumbers: "renumbers" in form.dataset || Boolean(button && "renumbers" in button.dataset),
    focus: button?.dataset.thenFocus ? `#${button.dataset.thenFocus}` : selectorOf(document.activeElement),
  };
  if (field) {
    if (!isTyped(field)) return;
    [edit.was, field.defaultValue, field.ariaInvalid] = [field.defaultValue, field.value, null];
    field.classList.add("saving");
  } else if (!button?.dataset.key && isSame(edit, queue.at(-1))) return; // only Undo and Redo mean more the second time
  if (queue.push(edit) === 1) work();
  if (edit.renumbers) rest(true);
}

function isSame(one, other) {
  return one.url === other?.url && String(new URLSearchParams(one.fields)) === String(new URLSearchParams(other.fields));
}

function rest(on) {
  for (const part of document.querySelectorAll("[data-numbered]")) part.inert = on;
}

async function work() {
  main().ariaBusy = true;
  while (queue.length) {
    await save(queue[0]).catch((error) => refused(queue[0], error));
    queue.shift();
  }
  main().ariaBusy = null;
  const leave = afterwards;
  afterwards = null;
  if (leave) leave();
  else redraw();
}

async function save(edit) {
  edit.fields.set("rev", revision);
  const response = await request(edit.url, edit.fields);
  const page = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("main");
  // If a teammate's revision has come on top, the next edit must be refused rather than put on it unseen.
  revision = Math.min(Number(page.dataset.revision), revision + 1);
  drawn = { page, url: response.url };
  saved.push(edit);
  edit.field?.classList.replace("saving", "saved");
}

function refused({ field, was }, error) {
  afterwards = null;
  tell(error.message);
  if (!field) return;
  const typed = field.value;
  [field.defaultValue, field.value, field.ariaInvalid] = [was, typed, true];
  field.classList.remove("saving");
}

/** Not in the middle of a click, a drag or a word: an input method would lose what it is composing. */
function redraw() {
  if (queue.length) return;
  if (!drawn) return rest(false);
  const active = document.activeElement;
  if (pointerIsDown || (active.matches("[data-saves]") && isTyped(active))) return;
  const [{ page, url }, edits, old] = [drawn, saved, main()];
  [drawn, saved, revision] = [null, [], Number(page.dataset.revision)];
  if (new URL(url).pathname !== location.pathname) return location.assign(url);
  const detail = edits.map((edit) => edit.form);
  const focus = active === document.body ? edits.findLast((edit) => !edit.field)?.focus : selectorOf(active);
  document.dispatchEvent(new CustomEvent("redrawing", { detail }));
  old.replaceWith(page);
  carryOver(old, page, edits, active);
  history.replaceState(null, "", url);
  htmx.process(page);
  document.dispatchEvent(new CustomEvent("redrawn", { detail }));
  refocus(active, edits, focus);
}

/** What is open, ticked or typed but was no part of these edits. */
function carryOver(old, page, edits, active) {
  const twin = (element) => element.id && document.getElementById(element.id);
  const renumbered = edits.some((edit) => edit.renumbers);
  for (const kept of old.querySelectorAll("[hx-preserve]")) twin(kept)?.replaceWith(kept);
  for (const details of old.querySelectorAll("details[id][open]")) twin(details)?.setAttribute("open", "");
  for (const field of old.querySelectorAll("input[id], select[id]")) {
    const [fresh, edit] = [twin(field), edits.find((one) => one.form === field.form)];
    if (!fresh || (renumbered && field.closest("[data-numbered]"))) continue;
    if (field.matches("[data-saves]")) {
      if (isTyped(field)) Object.assign(fresh, { value: field.value, ariaInvalid: field.ariaInvalid });
      if (isTyped(field) || (field === active && !edit)) reveal(fresh.form, true);
      fresh.className = field.className;
    } else if (field.type === "checkbox") fresh.checked = field.checked && !edit;
    else if (edit ? edit.fields.get(field.name) !== field.value : isSameQuestion(field, fresh)) fresh.value = field.value;
  }
  if (page.querySelector("[data-saves][aria-invalid]")) page.querySelector("#messages").replaceWith(old.querySelector("#messages"));
}

function isSameQuestion(field, fresh) {
  return field.matches("select") ? field.innerHTML === fresh.innerHTML : field.defaultValue === fresh.defaultValue;
}

function refocus(active, edits, selector) {
  const moved = edits.findLast((edit) => edit.renumbers && edit.form === active.form)?.focus;
  let fresh = (moved || selector) && document.querySelector(moved || selector);
  if (fresh?.form?.hidden) fresh = fresh.form.previousElementSibling;
  if (fresh?.disabled) fresh = fresh.closest("[tabindex]");
  if (!fresh) return;
  fresh.focus({ preventScroll: true });
  if (fresh.id === active.id && typeof active.selectionStart === "number") {
    fresh.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
}

function reveal(form, on) {
  const button = form.previousElementSibling;
  if (button?.matches("[data-reveals]")) [button.hidden, form.hidden] = [on, !on];
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented) return;
  if (form.matches("[data-edit]")) enqueue(form, submitter);
  else if (queue.length) afterwards = () => form.requestSubmit(submitter);
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const [link, button] = [event.target.closest("a[href]"), event.target.closest("[data-reveals]")];
  if (button) {
    reveal(button.nextElementSibling, true);
    button.nextElementSibling.querySelector("[data-saves]").select();
  } else if (link && queue.length && !event.defaultPrevented && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    afterwards = () => location.assign(link.href);
  }
});

document.addEventListener("change", ({ target }) => target.matches("[data-saves]") && enqueue(target.form));
document.addEventListener("focusout", ({ target }) => {
  if (!target.matches("[data-saves]")) return;
  if (!target.ariaInvalid) enqueue(target.form);
  setTimeout(redraw);
});

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!field.matches("[data-saves]") || event.isComposing) return;
  if (event.key === "Escape") Object.assign(field, { value: field.defaultValue, ariaInvalid: null });
  if (!["Escape", "Enter"].includes(event.key) || isTyped(field) || field.matches(".saving")) return;
  event.preventDefault();
  reveal(field.form, false);
  field.form.previousElementSibling?.focus();
  redraw();
});

document.addEventListener("pointerdown", ({ button }) => (pointerIsDown = button === 0), true);
for (const name of ["pointerup", "pointercancel"]) {
  document.addEventListener(name, () => ((pointerIsDown = false), setTimeout(redraw)), true);
}

window.addEventListener("beforeunload", (event) => {
  if (queue.length || [...document.querySelectorAll("[data-saves]")].some(isTyped)) event.preventDefault();
});
