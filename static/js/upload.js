// Sends a chosen or dropped file with its progress. Without this script the form posts as usual.
import { fill, tell } from "./page.js";
import { renewed } from "./server.js";

const form = document.querySelector("form.drop");
const [choosing, sending] = form.querySelectorAll("[data-stage]");
const [bar, status, cancel] = ["progress", "[role=status]", "button"].map((part) => sending.querySelector(part));
let request = null;

function show(now) {
  request = now;
  choosing.hidden = Boolean(now);
  sending.hidden = !now;
}

function send(file) {
  if (file.size > Number(form.dataset.limit)) {
    const text = gettext("“{name}” is larger than the limit of {limit}, so it was not sent.");
    return tell(fill(text, { name: file.name, limit: form.dataset.limitText }));
  }
  const body = new FormData(form);
  body.set("file", file);
  tell("");
  show(new XMLHttpRequest()); // fetch does not report an upload's progress
  bar.value = 0;
  cancel.disabled = false;
  cancel.focus();
  status.textContent = fill(gettext("Sending {name}"), { name: file.name });
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.upload.onload = () => {
    // From here the server has the file, and only its job can be cancelled.
    cancel.disabled = true;
    bar.removeAttribute("value");
    status.textContent = fill(gettext("Reading {name}"), { name: file.name });
  };
  request.onabort = () => stop(gettext("The upload was cancelled. Nothing was kept."), "info");
  request.onerror = request.onload = async ({ target: { status, response } }) => {
    if (response?.url) location.assign(response.url);
    else if (status === 401 && (await renewed(response, true))) send(file);
    else stop(response?.error ?? gettext("The upload failed. Please try again."));
  };
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.send(body);
}

function stop(text, level) {
  show(null);
  tell(text, level);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(form.file.files[0]);
});
cancel.addEventListener("click", () => request.abort());
window.addEventListener("pageshow", () => request?.readyState === XMLHttpRequest.DONE && show(null));

// The whole page takes a drop, since a near miss would make the browser open the file instead.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    const anotherField = event.target.matches?.("[type=file]") && !form.contains(event.target);
    if (anotherField || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("over", name === "dragover");
    if (name !== "drop" || request) return;
    const { files } = event.dataTransfer;
    if (files.length === 1) send(files[0]);
    else tell(gettext("Drop one file at a time."));
  });
}
