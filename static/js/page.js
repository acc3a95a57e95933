// What every page does, and the few functions that pages share.
import { csrfToken, noAnswer, renewed, signIn } from "./server.js";

export { ask } from "./server.js";

/** Shows a message at the top of the page, in place of the last one. */
export function tell(text, level = "error") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent: text });
  document.getElementById("messages").replaceChildren(...(text ? [notice] : []));
  if (text) notice.scrollIntoView({ block: "nearest" });
}

/** The data that a template put in with `json_script`. */
export const given = (id) => JSON.parse(document.getElementById(id).textContent);

/** Fills the {names} of a translated text. */
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

document.addEventListener("htmx:configRequest", (event) => (event.detail.headers["X-CSRFToken"] = csrfToken()));
document.addEventListener("htmx:sendError", () => tell(noAnswer()));
document.addEventListener("htmx:responseError", async ({ detail: { xhr, requestConfig } }) => {
  const refusal = xhr.getResponseHeader("Content-Type") === "application/json" && JSON.parse(xhr.responseText);
  const { verb, path, elt } = requestConfig;
  if (xhr.status === 401 && (await renewed(refusal, verb === "post"))) htmx.ajax(verb, path, { source: elt });
  else tell(refusal ? refusal.error : noAnswer());
});

// The second click of a double click may land on the next page's button, or on the row that has moved up.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (event.detail < 2 || !(button?.matches("[data-post], [hx-post]") || (button?.form && button.type === "submit"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (target.matches("[data-copy-secret]")) {
    target.previousElementSibling.select();
    // Unlike navigator.clipboard, this also works on a server without HTTPS.
    if (document.execCommand("copy")) target.textContent = gettext("Copied");
  }
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target) || target.closest("a")) menu.open = false;
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  const typing = event.target.matches("input:not([type=range], [type=radio], [type=checkbox]), textarea");
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && !typing) {
    document.querySelector(`[data-key=${event.shiftKey ? "redo" : "undo"}]`)?.click();
  }
});

// What destroys something asks first. The question is on the form, the button or the chosen option.
document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const asking = [submitter, form.querySelector("option[data-confirm]:checked"), form].find((one) => one?.dataset.confirm);
  if (asking && !confirm(asking.dataset.confirm)) event.preventDefault();
});

// Back may bring a page out of memory whose revision is no longer the latest.
window.addEventListener("pageshow", ({ persisted }) => persisted && document.querySelector("[data-key=undo]") && location.reload());

// A form that came back because the sign-in had ended.
const held = document.querySelector("[data-after-sign-in]");
async function sendHeld(event) {
  event?.preventDefault();
  if (!(await signIn())) return;
  held.removeEventListener("submit", sendHeld);
  held.requestSubmit();
}
held?.addEventListener("submit", sendHeld);
if (held) sendHeld();

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
  }
}
showLocalTimes();
document.addEventListener("htmx:afterSwap", showLocalTimes);

// A formula field may come with the page, or be added by a script.
const startEditors = () => document.querySelector("[data-formula]") && import("./formula.js").then((editor) => editor.bringToLife());
startEditors();
for (const event of ["htmx:afterSettle", "focusin"]) document.addEventListener(event, startEditors);

document.querySelector(".rename")?.addEventListener("toggle", ({ target }) => target.open && target.querySelector("[name=new_name]").select());

for (const form of document.querySelectorAll("[data-needs-two]:has(button)")) {
  const enable = () => (form.querySelector("button").disabled = form.querySelectorAll(":checked").length < 2);
  form.addEventListener("change", enable);
  window.addEventListener("pageshow", enable);
  enable();
}

// On a narrow screen the tabs scroll sideways, and the current one may be out of sight.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
