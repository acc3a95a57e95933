// The panel beside the canvas. The server writes its HTML; this loads it and brings it to life.
import { ask, tell } from "../page.js";
import { request } from "../server.js";
import * as plots from "./plots.js";

const panel = document.getElementById("panel");
const { url, echarts: chartsUrl } = panel.closest(".explorer").dataset;
const WHOLE_TREE = ["path", "case"];
let latest = 0;
let shown; // the panel's name
let charts;

// The charts' library is large, so the tree does not wait for it.
const chartsReady = () =>
  (charts ??= new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: chartsUrl, onload }))));

export const followsNode = (name) => !WHOLE_TREE.includes(name);

async function load(into, address, explorer, wanted) {
  const text = await request(address).then((response) => response.text(), (error) => error);
  if (!wanted()) return;
  if (text instanceof Error) {
    into.textContent = text.message;
    return;
  }
  const typing = into.contains(document.activeElement) && document.activeElement;
  for (const drawn of into.querySelectorAll(".chart")) window.echarts?.dispose(drawn);
  into.innerHTML = text;
  htmx.process(into);
  if (typing?.id) refocus(typing, document.getElementById(typing.id));
  for (const part of into.querySelectorAll("[data-load]")) load(part, part.dataset.load, explorer, wanted);
  const way = into.querySelector("[data-way]")?.dataset.way;
  if (way) explorer.light(JSON.parse(way));
  for (const element of into.querySelectorAll("[data-draw]")) {
    await chartsReady();
    if (element.isConnected) plots[element.dataset.draw](element, JSON.parse(element.dataset.with), explorer.fade);
  }
}

function refocus(old, fresh) {
  // The field itself is kept, so that nothing typed in the meantime is lost.
  if (fresh && old.matches("input")) fresh.replaceWith(old);
  (old.isConnected ? old : fresh)?.focus({ preventScroll: true });
}

/** Loads the panel that the state names. `query` has what that panel alone needs. */
export async function show(state, query, explorer) {
  const mine = ++latest;
  const place = followsNode(state.panel) ? `${state.node}/${state.panel}` : state.panel;
  const all = new URLSearchParams({ ...query, rev: state.revision, sample: state.sample });
  panel.closest(".side").classList.toggle("wide", ["details", "rows"].includes(state.panel));
  panel.ariaBusy = true;
  if (shown !== state.panel) panel.replaceChildren();
  shown = state.panel;
  await load(panel, `${url}${place}/?${all}`, explorer, () => mine === latest);
  if (mine === latest) panel.ariaBusy = false;
}

export function listen(state, explorer) {
  let pause;
  const preview = (form, submitter) => {
    clearTimeout(pause);
    explorer.go(Object.fromEntries(new FormData(form, submitter)));
  };
  panel.addEventListener("input", ({ target }) => {
    if (!target.form?.matches("[data-live]")) return;
    latest++; // a preview that is on its way no longer has this change
    clearTimeout(pause);
    pause = setTimeout(() => target.isConnected && preview(target.form), target.matches("select, [type=checkbox]") ? 0 : 300);
  });
  panel.addEventListener("submit", (event) => {
    if (event.target.matches("[hx-post], [method=post]")) return;
    event.preventDefault();
    preview(event.target, event.submitter);
  });
  panel.addEventListener("click", async (event) => {
    const [link, button] = [event.target.closest('a[href^="?"]'), event.target.closest("[data-post]")];
    if (link || button) event.preventDefault();
    if (link) explorer.go(Object.fromEntries(new URLSearchParams(link.getAttribute("href"))));
    if (!button) return;
    clearTimeout(pause);
    button.disabled = true;
    try {
      explorer.edited(await ask(button.dataset.post, { ...Object.fromEntries(new FormData(button.form)), rev: state.revision }));
    } catch (error) {
      tell(error.message);
      button.disabled = false;
    }
  });
}
