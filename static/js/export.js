// Copy and Download give the whole file, with the options as they now stand.
import { tell } from "./page.js";

const form = document.querySelector("[data-export]");
const verify = document.querySelector("#verify form");
const [link, copied] = [form.querySelector("[data-download]"), document.getElementById("copied")];

form.addEventListener("input", () => {
  link.search = new URLSearchParams(new FormData(form));
  verify.action = verify.action.split("?")[0] + link.search;
  copied.textContent = "";
});

form.querySelector("[data-copy]")?.addEventListener("click", async () => {
  try {
    const response = await fetch(link.href, { headers: { Accept: "application/json" } });
    if (!response.ok) return tell((await response.json()).error);
    await copy(await response.text());
    copied.textContent = gettext("Copied");
  } catch {
    tell(gettext("The browser did not allow copying. Download the file instead."));
  }
});

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page served over plain HTTP, as on many office networks, has only the older way.
  const put = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
  document.addEventListener("copy", put, { once: true });
  if (!document.execCommand("copy")) throw new Error("refused");
}
