// Draws the nodes in view from left to right, which leaves room for long names and wide splits.
import { count } from "../figures.js";
import { fill } from "../page.js";
import { TIGHT, arrange, edge, measure, spreadOver } from "./layout.js";
import { box, element } from "./looks.js";

const [USUAL_LEVEL, USUAL_LINE] = [200, 60]; // before any node has been measured
const MARGIN = 16;
const [LEGIBLE, LARGEST] = [0.9, 1.35]; // scales
const [viewport, world, list] = ["viewport", "world", "nodes"].map((id) => document.getElementById(id));
const minimap = d3.select("#minimap");

let placed = new Map();
let bounds = { top: 0, width: 0, height: 0 };
let spacing = TIGHT;
const isOutline = () => Boolean(viewport.closest(".outline"));

const zoom = d3
  .zoom()
  .scaleExtent([0.01, 2.5])
  .clickDistance(4)
  .filter((event) => !isOutline() && !event.button)
  .on("zoom", ({ transform: { x, y, k } }) => {
    world.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
    drawWindow();
  });
const stage = d3.select(viewport).call(zoom).on("dblclick.zoom", null);
minimap.append("path").attr("class", "marks");
minimap.append("rect").attr("class", "window");
minimap.on("pointerdown pointermove", (event) => event.buttons && stage.call(zoom.translateTo, ...d3.pointer(event)));
new ResizeObserver(() => drawWindow()).observe(viewport);

/** How many lines and levels of nodes can be read at once. Drawn nodes may prove larger than usual. */
export function room(scale = LEGIBLE) {
  const spots = [...placed.values()];
  const line = d3.max([USUAL_LINE, d3.mean(spots, (spot) => spot.tall + 16)]);
  const level = d3.max([USUAL_LEVEL, d3.mean(spots, (spot) => spot.width + TIGHT.across)]);
  return {
    lines: Math.floor(viewport.clientHeight / (line * scale)),
    columns: Math.max(2, Math.floor(viewport.clientWidth / (level * scale)) - 1),
  };
}

/** The scale at which a tree of these bounds just fits. */
const scaleFor = ({ width, height }) => Math.min(LARGEST, (viewport.clientWidth - 2 * MARGIN) / width, (viewport.clientHeight - 2 * MARGIN) / height);

export const isCrowded = () => !isOutline() && placed.size > 0 && scaleFor(bounds) < 0.85 * LEGIBLE;

/** Draws the nodes, and keeps the one with the path `steady` where it was on the screen. */
export function draw(nodes, state, steady) {
  const find = () => [...placed.values()].find((spot) => spot.data.path === steady);
  const [before, hadFocus] = [find(), list.contains(document.activeElement)];
  const root = d3.stratify().parentId((node) => node.parent)(nodes);
  placed = new Map(root.descendants().map((spot) => [spot.data.id, Object.assign(spot, { made: item(spot, state) })]));
  list.replaceChildren(...nodes.map((node) => placed.get(node.id).made));
  d3.select("#edges")
    .selectAll("path")
    .data(root.descendants().slice(1))
    .join("path")
    .attr("stroke-width", ({ data }) => 1.5 + (20 * data[state.sample].rows) / root.data[state.sample].rows);
  if (!isOutline()) {
    measure([...placed.values()]);
    place();
    const after = before?.middle !== undefined && find();
    stage.call(zoom.translateBy, after ? before.left - after.left : 0, after ? before.middle - after.middle : 0);
  }
  mark(state, hadFocus);
}

function place() {
  const spots = [...placed.values()];
  bounds = arrange(spots, spacing);
  d3.selectAll("#edges path").attr("d", edge);
  minimap.attr("viewBox", [-60, bounds.top - 60, bounds.width + 120, bounds.height + 120].join(" "));
  minimap.select(".marks").attr("d", spots.map(({ left, middle, width, tall }) => `M${left} ${middle - tall / 2}h${width}v${tall}H${left}z`).join(""));
}

/** A long name breaks after an underscore, not in a word. */
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);

function label({ edge: way }, state) {
  if (!way) return element("div", "edge", element("b", "", gettext("All rows")));
  const also = state.unseen && way.also && element("small", "also", way.also);
  const made = element("div", "edge", element("span", "", ...breakable(way.column)), " ", element("b", "", way.text), also);
  return Object.assign(made, { title: `${way.column} ${way.text} ${way.also}` });
}

function item({ data: node, depth, children }, state) {
  const made = element("div", `item${node.leaves ? "" : " leaf"}${node[state.sample].rows ? "" : " empty"}`, label(node, state), box(node, state));
  if (node.leaves) {
    const open = node.unshown > 0 ? `− (${count(node.unshown)})` : "−";
    const fold = element("span", children ? "fold open" : "fold", children ? open : `+${count(node.leaves)}`);
    fold.title = children ? gettext("Fold") : fill(gettext("Unfold: {count} leaves below"), { count: count(node.leaves) });
    if (node.unshown > 0) fold.title = fill(gettext("{count} smaller branches are not drawn. Search to find one."), { count: count(node.unshown) });
    made.append(fold);
    made.ariaExpanded = Boolean(children);
  }
  Object.assign(made, { role: "treeitem", ariaLevel: depth + 1, tabIndex: -1 });
  made.dataset.node = node.id;
  made.style.setProperty("--depth", depth);
  return made;
}

/** Shows what is chosen, found, on a case's way, or about to be pruned. */
export function mark({ node, matches, way, going }, focus) {
  const goes = ({ parent }) => Boolean(parent && going?.(parent.data.id));
  for (const made of list.children) {
    const id = Number(made.dataset.node);
    Object.assign(made, { ariaSelected: id === node, tabIndex: id === node ? 0 : -1 });
    made.classList.toggle("match", matches.includes(id));
    made.classList.toggle("lit", way.includes(id));
    made.classList.toggle("going", goes(placed.get(id)));
    if (focus && id === node) made.focus({ preventScroll: !isOutline() });
  }
  d3.selectAll("#edges path").classed("lit", ({ data }) => way.includes(data.id)).classed("going", goes);
}

function drawWindow() {
  const view = d3.zoomTransform(viewport);
  const [x, y] = view.invert([0, 0]);
  const [width, height] = [viewport.clientWidth / view.k, viewport.clientHeight / view.k];
  minimap.select(".window").attr("x", x).attr("y", y).attr("width", width).attr("height", height);
  const allInView = x <= 1 && y <= bounds.top + 1 && x + width >= bounds.width - 1 && y + height >= bounds.top + bounds.height - 1;
  minimap.style("visibility", allInView ? "hidden" : "visible");
}

/** Fits the tree to the screen. If it must stay `legible` and cannot, it shows the part around the root. */
export function fit(legible) {
  if (isOutline() || !placed.size) return;
  const [width, height, spots] = [viewport.clientWidth - 2 * MARGIN, viewport.clientHeight - 2 * MARGIN, [...placed.values()]];
  const tight = arrange(spots, TIGHT);
  const whole = scaleFor(tight);
  // A tree that nearly fits is better a little small than cut off.
  const k = legible && whole < 0.66 * LEGIBLE ? LEGIBLE : whole;
  spacing = spreadOver(width / k, height / k, tight, spots);
  place();
  const middle = k * bounds.height <= height + 1 ? bounds.top + bounds.height / 2 : 0;
  const x = MARGIN + Math.max(0, (width - k * bounds.width) / 2);
  stage.call(zoom.transform, d3.zoomIdentity.translate(x, viewport.clientHeight / 2 - k * middle).scale(k));
}

export const zoomBy = (factor) => stage.call(zoom.scaleBy, factor);

/** Pans just enough to show a node, and with `ahead` its children too. */
export function bringIntoView(id, ahead) {
  if (isOutline()) return list.querySelector(`[data-node="${id}"]`)?.scrollIntoView({ block: "nearest" });
  const [spot, view] = [placed.get(id), d3.zoomTransform(viewport)];
  if (!spot) return;
  const last = (ahead && spot.children?.[0]) || spot;
  const [left, top] = view.apply([spot.left, spot.middle - spot.tall / 2]);
  const [right, bottom] = view.apply([last.left + last.width + 24, spot.middle + spot.tall / 2]);
  // A node that is wholly out of view comes to the middle, with its surroundings.
  const shift = (low, high, size) =>
    (high < 0 || low > size ? (size - low - high) / 2 : Math.max(MARGIN - low, Math.min(0, size - MARGIN - high))) / view.k;
  // Nothing is drawn beyond the end of a branch, so that leaves the room to the way there.
  const pastEnd = !spot.children && left > viewport.clientWidth;
  const across = pastEnd ? (viewport.clientWidth - MARGIN - right) / view.k : shift(left, right, viewport.clientWidth);
  stage.call(zoom.translateBy, across, shift(top, bottom, viewport.clientHeight));
}

/** The node that an arrow key leads to from another, if any. */
export function neighbour(id, key) {
  const spot = placed.get(id);
  if (key === "ArrowLeft") return spot.parent?.data;
  if (key === "ArrowRight") return spot.children?.[0].data;
  const line = [...list.children].map((made) => placed.get(Number(made.dataset.node))).filter((other) => isOutline() || other.depth === spot.depth);
  return line[line.indexOf(spot) + (key === "ArrowUp" ? -1 : 1)]?.data;
}
