// Talking to the server. When the sign-in has ended, the person signs in over the page and the request goes again.

let token = document.body.dataset.csrf;
let signingIn = null; // one dialog, however many requests are waiting
let declined = false;

export const csrfToken = () => token;
export const noAnswer = () => gettext("The server did not answer as expected. Reload the page and try again.");

function useToken(fresh) {
  token = fresh;
  for (const field of document.querySelectorAll("[name=csrfmiddlewaretoken]")) field.value = fresh;
}

function send(url, fields) {
  const body = fields && (fields instanceof FormData ? fields : new URLSearchParams(fields));
  if (body?.has("csrfmiddlewaretoken")) body.set("csrfmiddlewaretoken", token);
  const headers = { Accept: "application/json", "X-CSRFToken": token };
  return fetch(url, { method: fields ? "POST" : "GET", headers, body }).catch(() => null);
}

const jsonOf = async (response) => (await response?.json().catch(() => null)) ?? null;

/** GETs a response, or POSTs `fields` as a form. A refusal is thrown with the server's own words. */
export async function request(url, fields) {
  for (let tries = 1; ; tries++) {
    const response = await send(url, fields);
    if (response?.ok) return response;
    const refusal = await jsonOf(response);
    const goOn = response?.status === 401 && tries < 3 && (await renewed(refusal, Boolean(fields)));
    if (!goOn) throw new Error(refusal?.error ?? noAnswer());
  }
}

/** As `request`, for an answer in JSON. */
export async function ask(url, fields) {
  const answer = await jsonOf(await request(url, fields));
  if (!answer) throw new Error(noAnswer());
  return answer;
}

/** After a 401: whether to try again. Someone who has closed the dialog is asked again only to save something. */
export async function renewed(refusal, isChange) {
  useToken(refusal.token);
  if (refusal.user && refusal.user === document.body.dataset.user) return true;
  return (isChange || !declined) && signIn();
}

/** Gives whether the person did. */
export function signIn() {
  return (signingIn ??= new Promise((resolve) => {
    const dialog = document.getElementById("sign-in-again").content.querySelector("dialog").cloneNode(true);
    dialog.addEventListener("submit", (event) => {
      event.preventDefault();
      tryPassword(dialog);
    });
    dialog.querySelector("[data-close]").addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => {
      [signingIn, declined] = [null, !dialog.returnValue];
      dialog.remove();
      resolve(!declined);
    });
    document.body.appendChild(dialog).showModal();
  }));
}

async function tryPassword(dialog, isRetry = false) {
  const [form, alert] = [dialog.querySelector("form"), dialog.querySelector("[role=alert]")];
  const response = await send(form.action, new FormData(form));
  const answer = await jsonOf(response);
  if (answer?.token) useToken(answer.token);
  if (response?.ok) return dialog.close("signed in");
  if (response?.status === 401 && !isRetry) return tryPassword(dialog, true); // another tab has changed the token
  alert.textContent = response?.status === 429 ? gettext("Too many attempts. Try again in 15 minutes.") : (answer?.error ?? noAnswer());
  alert.hidden = false;
}
