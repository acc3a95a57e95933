// Follows a job until it ends. The server then redirects to its result, or shows why it failed.
import { ask } from "./page.js";

const box = document.querySelector("[data-status]");

// Quick at first, since most jobs end within a moment.
for (let pause = 30; box; pause = Math.min(pause * 1.2, 700)) {
  const status = await ask(box.dataset.status).catch(() => null);
  if (status && !status.unfinished) {
    location.replace(location.pathname);
    break;
  }
  if (status) box.querySelector("progress").value = status.progress;
  box.querySelector("[role=status]").textContent = status?.step ?? gettext("Waiting for the server to answer");
  await new Promise((wake) => setTimeout(wake, pause));
}
