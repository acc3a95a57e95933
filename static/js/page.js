// What every page does, and the few functions that pages share.

const csrf = document.body.dataset.csrf;

/** Shows a message at the top of the page, in place of the last one. */
export function tell(text, level = "error") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent: text });
  document.getElementById("messages").replaceChildren(...(text ? [notice] : []));
  if (text) notice.scrollIntoView({ block: "nearest" });
}

/** GETs JSON, or POSTs `fields` as a form. A refusal is thrown with the server's own words. */
export async function ask(url, fields) {
  const headers = { Accept: "application/json", "X-CSRFToken": csrf };
  const body = fields && (fields instanceof FormData ? fields : new URLSearchParams(fields));
  const response = await fetch(url, { method: fields ? "POST" : "GET", headers, body }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok || !answer) throw new Error(answer?.error ?? noAnswer());
  return answer;
}

/** The data that a template put in with `json_script`. */
export const given = (id) => JSON.parse(document.getElementById(id).textContent);

/** Fills the {names} of a translated text. */
export const fill = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

const noAnswer = () => gettext("The server did not answer as expected. Reload the page and try again.");

document.addEventListener("htmx:configRequest", (event) => (event.detail.headers["X-CSRFToken"] = csrf));
document.addEventListener("htmx:sendError", () => tell(noAnswer()));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isJson = xhr.getResponseHeader("Content-Type") === "application/json";
  tell(isJson ? JSON.parse(xhr.responseText).error : noAnswer());
});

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

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
  }
}
showLocalTimes();
document.addEventListener("htmx:afterSwap", showLocalTimes);
