// Draws the nodes in view from left to right, which leaves room for long names and wide splits.
import { count } from "../figures.js";
import { fill } from "../page.js";
import { box, element } from "./looks.js";

const [WIDTH, HEIGHT, GAP, LINE] = [172, 66, 164, 76];
const BEND = 40; // of the gap; the edge's label has the rest
const MARGIN = 14;
const LEGIBLE = 0.75; // the smallest scale at which text can be read
const [viewport, world, list] = ["viewport", "world", "nodes"].map((id) => document.getElementById(id));
const minimap = d3.select("#minimap");

let placed = new Map();
let bounds = { x: 0, y: 0, width: WIDTH, height: HEIGHT };
export const isOutline = () => Boolean(viewport.closest(".outline"));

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

/** How many lines and levels of nodes can be read at once. */
export const room = () => ({
  lines: Math.floor(viewport.clientHeight / (LINE * 0.8)),
  columns: Math.max(2, Math.floor((viewport.clientWidth / 0.8 - WIDTH) / (WIDTH + GAP))),
});

/** Draws the nodes, and keeps the one with the path `steady` where it was on the screen. */
export function draw(nodes, state, steady) {
  const before = [...placed.values()].find((spot) => spot.data.path === steady);
  const root = d3.tree().nodeSize([LINE, WIDTH + GAP]).separation(() => 1)(d3.stratify().parentId((n) => n.parent)(nodes));
  placed = new Map(root.descendants().map((spot) => [spot.data.id, spot]));
  const [top, bottom] = d3.extent(placed.values(), (spot) => spot.x);
  bounds = { x: 0, y: top, width: root.height * (WIDTH + GAP) + WIDTH + 40, height: bottom - top + HEIGHT };

  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...nodes.map((node) => item(placed.get(node.id), root.data, state)));
  d3.select("#edges")
    .selectAll("path")
    .data(root.descendants().slice(1))
    .join("path")
    .attr("d", edge)
    .attr("stroke-width", ({ data }) => 1 + (22 * data[state.sample].rows) / root.data[state.sample].rows);
  minimap.attr("viewBox", [-60, top - 60, bounds.width + 120, bounds.height + 120].join(" "));
  minimap.select(".marks").attr("d", [...placed.values()].map(({ x, y }) => `M${y} ${x}h${WIDTH}v${HEIGHT}H${y}z`).join(""));
  const after = before && [...placed.values()].find((spot) => spot.data.path === steady);
  stage.call(zoom.translateBy, 0, after ? before.x - after.x : 0);
  mark(state, hadFocus);
}

function edge({ x, y, parent }) {
  const [from, to, start] = [parent.x + HEIGHT / 2, x + HEIGHT / 2, parent.y + WIDTH];
  return `M${start} ${from}C${start + BEND * 0.8} ${from} ${start + BEND * 0.2} ${to} ${start + BEND} ${to}H${y}`;
}

function item({ data: node, x, y, depth, children }, root, state) {
  const made = element("div", `item${node.leaves ? "" : " leaf"}${node[state.sample].rows ? "" : " empty"}`);
  const { column, text, also } = node.edge ?? {};
  if (node.edge) {
    const label = element("div", "edge", element("small", "", column), element("b", "", text), also && element("small", "", also));
    made.append(Object.assign(label, { title: `${column} ${text} ${also}` }));
  } else if (isOutline()) made.append(element("div", "edge", element("b", "", gettext("All rows"))));
  made.append(box(node, root, state));
  if (node.leaves) {
    const open = node.unshown > 0 ? `− (${count(node.unshown)})` : "−";
    const fold = element("span", "fold", children ? open : `+${count(node.leaves)}`);
    fold.title = children ? gettext("Fold") : fill(gettext("Unfold: {count} leaves below"), { count: count(node.leaves) });
    if (node.unshown > 0) fold.title = fill(gettext("{count} smaller branches are not drawn. Search to find one."), { count: count(node.unshown) });
    made.append(fold);
    made.ariaExpanded = Boolean(children);
  }
  Object.assign(made, { role: "treeitem", ariaLevel: depth + 1, tabIndex: -1 });
  made.dataset.node = node.id;
  made.style.cssText = `left: ${y}px; top: ${x}px; --depth: ${depth}`;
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
  const allInView = x <= 1 && y <= bounds.y + 1 && x + width >= bounds.width - 41 && y + height >= bounds.y + bounds.height - 1;
  minimap.style("visibility", allInView ? "hidden" : "visible");
}

/** Fits the tree to the screen. If it must stay `legible` and cannot, it shows the part around the root. */
export function fit(legible) {
  const [width, height] = [viewport.clientWidth - 2 * MARGIN, viewport.clientHeight - 2 * MARGIN];
  const whole = Math.min(1.15, width / bounds.width, height / bounds.height);
  // A tree that nearly fits is better a little small than cut off.
  const k = legible && whole < 0.8 * LEGIBLE ? LEGIBLE : whole;
  const middle = k * bounds.height <= height + 1 ? bounds.y + bounds.height / 2 : HEIGHT / 2;
  const x = MARGIN + Math.max(0, (width - k * bounds.width) / 2);
  stage.call(zoom.transform, d3.zoomIdentity.translate(x, viewport.clientHeight / 2 - k * middle).scale(k));
}

export const zoomBy = (factor) => stage.call(zoom.scaleBy, factor);

/** Pans just enough to show a node with its label, and with `ahead` its children too. */
export function bringIntoView(id, ahead) {
  if (isOutline()) return list.querySelector(`[data-node="${id}"]`)?.scrollIntoView({ block: "nearest" });
  const [spot, view] = [placed.get(id), d3.zoomTransform(viewport)];
  if (!spot) return;
  const [left, top] = view.apply([spot.y - (spot.parent ? GAP - BEND : 0), spot.x]);
  const [right, bottom] = view.apply([spot.y + WIDTH + 40 + (ahead ? WIDTH + GAP : 0), spot.x + HEIGHT]);
  // A node that is wholly out of view comes to the middle, with its surroundings.
  const shift = (low, high, size) =>
    (high < 0 || low > size ? (size - low - high) / 2 : Math.max(MARGIN - low, Math.min(0, size - MARGIN - high))) / view.k;
  stage.call(zoom.translateBy, shift(left, right, viewport.clientWidth), shift(top, bottom, viewport.clientHeight));
}

/** The node that an arrow key leads to from another, if any. */
export function neighbour(id, key) {
  const spot = placed.get(id);
  if (key === "ArrowLeft") return spot.parent?.data;
  if (key === "ArrowRight") return spot.children?.[0].data;
  const line = [...list.children].map((made) => placed.get(Number(made.dataset.node))).filter((other) => isOutline() || other.depth === spot.depth);
  return line[line.indexOf(spot) + (key === "ArrowUp" ? -1 : 1)]?.data;
}
