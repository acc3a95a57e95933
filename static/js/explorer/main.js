// The explorer's state, and what each control does to it.
import { ask, fill, tell } from "../page.js";
import * as canvas from "./canvas.js";
import { about, legend } from "./looks.js";
import * as panel from "./panel.js";

const root = document.querySelector(".explorer");
const [depthField, searchForm, list] = ["depth", "search", "nodes"].map((id) => document.getElementById(id));
const DEFAULTS = { panel: "node", sample: "training" };
// What the View menu switches on and off. A diagram needs more width than a phone has.
const SWITCHES = { outline: innerWidth < 600, classes: !about.leadsWithRate, counts: about.teaches, unseen: false, empty: false };
const LESSON_SCALE = 0.8; // a little small, so that a textbook's tree is all in view
const asked = new URLSearchParams(location.search);
// A tab also stands for the panel that a link in its own leads to.
const stands = (button, value) => [button.value, button.dataset.also].includes(value);
const offered = (name, value) => [...root.querySelectorAll(`[data-set=${name}]`)].some((button) => stands(button, value));

const state = { ...DEFAULTS, ...SWITCHES, revision: about.revision, node: Number(asked.get("node")) || 0, matches: [], way: [], going: null };
for (const name in DEFAULTS) if (offered(name, asked.get(name))) state[name] = asked.get(name);
for (const { name } of root.querySelectorAll("[data-switch]")) if (asked.has(name)) state[name] = asked.get(name) === "true";
let nodes = [];
let latest = 0;

// Paths of branches, unlike numbers, still mean the same node after an edit.
const memory = `unfolded:${about.id}`;
const byId = (id) => nodes.find((node) => node.id === id);
const parents = () => new Set(nodes.map((node) => node.parent));
const unfolded = (open = parents()) => nodes.filter((node) => open.has(node.id));
const unfoldedPaths = () => unfolded().map((node) => node.path).join(" ");

async function fetchNodes(fields, steady) {
  const mine = ++latest;
  const empty = state.empty ? { empty: 1 } : {};
  const found = await ask(`${root.dataset.url}nodes/`, { rev: state.revision, ...empty, ...fields }).catch((error) => tell(error.message));
  if (!found || mine !== latest) return;
  if (found.full) tell(gettext("That is as many nodes as can be drawn at once. Fold some to unfold others."), "warning");
  show(found.nodes, steady);
}

function show(shown, steady) {
  const chosen = byId(state.node)?.path;
  nodes = shown;
  // A chosen node that was folded away gives way to its nearest ancestor in view.
  const lost = !byId(state.node);
  if (lost) state.node = nodes.findLast((node) => `${chosen}.`.startsWith(`${node.path}.`))?.id ?? 0;
  root.classList.toggle("outline", state.outline);
  canvas.draw(nodes, state, steady);
  document.getElementById("legend").replaceChildren(...legend(state));
  depthField.value = Math.max(...nodes.map((node) => node.path.split(".").length - 1));
  const picture = new URLSearchParams({ rev: state.revision, unfolded: unfolded().map((node) => node.id).join(",") || 0 });
  if (state.counts !== about.teaches) picture.set("counts", state.counts);
  if (nodes.length === 1) picture.set("depth", 0);
  for (const link of document.querySelectorAll("#pictures a")) link.search = picture;
  sessionStorage.setItem(memory, unfoldedPaths());
  if (lost && chosen && panel.followsNode(state.panel)) showPanel();
  remember();
}

function address(changes = {}) {
  const usual = { ...DEFAULTS, ...SWITCHES, node: 0 };
  const own = Object.entries({ ...state, ...changes }).filter(([name, value]) => name in usual && (value ?? usual[name]) !== usual[name]);
  const query = new URLSearchParams([...own, ...(asked.has("rev") && !("unfold" in changes) ? [["rev", state.revision]] : [])]);
  if (changes.unfold) query.set("unfold", changes.unfold);
  return `${root.dataset.url}${query.size ? "?" : ""}${query}`;
}

function remember() {
  history.replaceState(null, "", address());
  for (const button of root.querySelectorAll("[data-set]")) button.ariaPressed = stands(button, state[button.dataset.set]);
  for (const tick of root.querySelectorAll("[data-switch]")) tick.checked = state[tick.name];
  for (const next of document.querySelectorAll(".actions [name=next]")) next.value = address({ node: 0, unfold: 0 });
}

function showPanel(query = {}) {
  Object.assign(state, { way: [], going: null });
  canvas.mark(state);
  remember();
  return panel.show(state, query, explorer);
}

async function choose(id, focus) {
  state.node = id;
  if (!byId(id)) await fetchNodes({ open: unfoldedPaths(), reveal: id }, "r");
  canvas.mark(state, focus);
  canvas.bringIntoView(id);
  remember();
  if (panel.followsNode(state.panel)) await showPanel();
}

async function toggle(node) {
  if (parents().has(node.id)) return show(nodes.filter((other) => !other.path.startsWith(`${node.path}.`)), node.path);
  if (!node.leaves) return;
  await fetchNodes({ open: `${unfoldedPaths()} ${node.path}` }, node.path);
  canvas.bringIntoView(node.id, true);
}

const explorer = {
  /** Follows a link or a form in the panel. */
  go({ panel: name, node, ...query }) {
    if (name) state.panel = name;
    return node ? choose(Number(node)) : showPanel(query);
  },
  async light(way) {
    if (!byId(way.at(-1))) await fetchNodes({ open: unfoldedPaths(), reveal: way.at(-1) }, "r");
    canvas.mark(Object.assign(state, { way }));
    canvas.bringIntoView(way.at(-1));
  },
  fade: (going) => canvas.mark(Object.assign(state, { going })),
  edited: ({ url, node, unfold = 0 }) => location.assign(url ?? address({ node, unfold })),
};

list.addEventListener("click", ({ target }) => {
  const node = byId(Number(target.closest(".item")?.dataset.node));
  if (node && target.closest(".fold")) toggle(node);
  else if (node && (node.id !== state.node || !panel.followsNode(state.panel))) {
    if (!panel.followsNode(state.panel)) state.panel = "node";
    choose(node.id, true);
  }
});

list.addEventListener("keydown", (event) => {
  const [node, { key }] = [byId(state.node), event];
  const next = key.startsWith("Arrow") && canvas.neighbour(node.id, key);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (next) choose(next.id, true);
  else if (["Enter", " ", "ArrowRight"].includes(key)) toggle(node);
  else if (["+", "=", "-"].includes(key)) canvas.zoomBy(key === "-" ? 0.8 : 1.25);
  else if (key === "0") canvas.fit();
  else if (key === "Home") choose(0, true);
  else if (!key.startsWith("Arrow")) return;
  event.preventDefault();
});

root.addEventListener("click", ({ target }) => {
  const { set: name, zoom } = target.closest("button")?.dataset ?? {};
  if (zoom) return zoom === "fit" ? canvas.fit() : canvas.zoomBy(Number(zoom));
  if (!name) return;
  state[name] = target.closest("button").value;
  if (name === "sample") show(nodes, byId(state.node).path);
  if (name === "panel" || state.panel === "rows") showPanel();
});

root.addEventListener("change", async ({ target }) => {
  if (!target.matches("[data-switch]")) return;
  state[target.name] = target.checked;
  if (target.name === "empty") await fetchNodes({ open: unfoldedPaths() }, "r");
  else show(nodes);
  canvas.fit(true);
});

// The panel changes width with its contents, and the tree follows in what is left.
new ResizeObserver(() => nodes.length && !state.outline && (canvas.fit(true), canvas.bringIntoView(state.node))).observe(document.getElementById("viewport"));

depthField.addEventListener("change", async () => {
  await fetchNodes({ depth: depthField.value });
  canvas.fit(true);
});

// Enter goes to the next match.
let searched = { text: "", total: 0, at: 0 };
searchForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = searchForm.querySelector("input").value.trim();
  if (text === searched.text) searched.at = (searched.at + 1) % (state.matches.length || 1);
  else {
    const found = await ask(`${root.dataset.url}search/?${new URLSearchParams({ q: text, rev: state.revision })}`);
    [state.matches, searched] = [found.nodes, { text, total: found.count, at: 0 }];
  }
  const place = fill(gettext("{place} of {count}"), { place: searched.at + 1, count: searched.total });
  searchForm.querySelector("output").textContent = searched.total ? place : text && gettext("No match");
  if (searched.total) choose(state.matches[searched.at]);
  else canvas.mark(state);
});
searchForm.addEventListener("input", ({ target }) => target.value || searchForm.requestSubmit());

panel.listen(state, explorer);
const earlier = sessionStorage.getItem(memory);
const wanted = { reveal: state.node, below: asked.get("unfold") ?? 0 };
await fetchNodes({ ...(earlier ? { open: earlier } : canvas.room(about.teaches ? LESSON_SCALE : undefined)), ...wanted });
// Long names make large nodes, of which fewer can be read at once. A lesson's whole tree stays whole.
const staysWhole = about.teaches && unfolded().length === nodes.filter((node) => node.leaves).length;
if (!earlier && !staysWhole && canvas.isCrowded()) await fetchNodes({ ...canvas.room(), ...wanted });
// Only what the panel alone needs: its links keep their query, and a `node` there would mean another choice.
const { panel: _panel, node: _node, ...query } = Object.fromEntries(asked);
showPanel(query);
canvas.fit(true);
if (state.node || !state.outline) canvas.bringIntoView(state.node);
