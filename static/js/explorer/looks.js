// What a node says and how it is coloured. trees/core/export/emphasis.py decides what it leads with.
import { amount, count, fixed, percent } from "../figures.js";
import { fill, given } from "../page.js";

export const about = given("about");
export const isNumber = !about.classes.length;
const LISTED_CLASSES = 4;

// The style sheet says how deep a tint may be, with text still legible on it.
const tint = (colour, strength, deepest = "--deepest") => `color-mix(in srgb, ${colour} calc(var(${deepest}) * ${strength.toFixed(3)}), var(--card))`;
const heated = (heat) => (isNumber ? tint("var(--mean)", heat) : tint("var(--heat)", heat, "--deepest-event"));

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

function painted(tag, className, background, more = {}) {
  const made = element(tag, className);
  Object.assign(made.style, { ...more, background });
  return made;
}

// A class such as 0 or 1 would read as one more figure.
const classTitle = ({ name }) => (Number.isFinite(Number(name)) ? `${about.target} = ${name}` : name);
const leadsWithRate = (state) => isNumber || !state.classes;

function lead(node, figures, state) {
  const { rows, weight, sums } = figures;
  if (!leadsWithRate(state)) {
    const share = rows > 0 && !state.counts && element("span", "share", percent(sums[node.answer] / weight, 0));
    return element("span", "lead", element("b", "answer", classTitle(about.classes[node.answer])), share);
  }
  const figure = (isNumber ? amount : percent)(sums[about.event ?? 0] / weight);
  return element("span", "lead", element("b", "rate", figure), rows > 0 && element("span", "unseen", ` ${isNumber ? gettext("mean") : gettext("event")} `));
}

function background({ sums, heat, purity }, state) {
  return leadsWithRate(state) ? heated(heat) : tint(about.classes[sums.indexOf(Math.max(...sums))].colour, purity);
}

function classBar({ sums, weight }) {
  const parts = sums.map((sum, k) => sum > 0 && painted("i", "", about.classes[k].colour, { width: `${(100 * sum) / weight}%` }));
  return element("div", "classes", ...parts);
}

/** The counts of the classes, or of the commonest where there are many, and the impurity. */
function details({ sums, impurity }) {
  const counted = about.classes.map(({ name }, k) => ({ name, sum: sums[k] }));
  const many = counted.length > LISTED_CLASSES;
  const listed = many ? counted.filter(({ sum }) => sum).sort((a, b) => b.sum - a.sum) : counted;
  const parts = listed.slice(0, LISTED_CLASSES).map(({ name, sum }) => `${name.replace(/(?<=^.{20}).{2,}/su, "…")}: ${count(sum)}`);
  if (listed.length > LISTED_CLASSES) parts.push("…");
  parts.push(`${about.measure} ${isNumber ? amount(impurity) : fixed(impurity)}`);
  return element("div", "detail", ...parts.map((part) => element("span", "", part)));
}

/** The inside of a node's box, with the figures of the chosen rows. */
export function box(node, state) {
  const figures = node[state.sample];
  const { rows } = figures;
  const size = element("span", "size", fill(ngettext("{count} row", "{count} rows", rows), { count: count(rows) }));
  const made = element(
    "div",
    "box",
    node.name && element("div", "name", node.name),
    element("div", "figures", lead(node, figures, state), size),
    rows > 0 && !leadsWithRate(state) && !state.counts && classBar(figures),
    rows > 0 && state.counts && details(figures),
  );
  if (rows) made.style.setProperty("--tint", background(figures, state));
  return made;
}

export function legend(state) {
  if (!leadsWithRate(state)) {
    const classes = about.classes.slice(0, 8).map(({ name, colour }) => element("span", "", painted("span", "swatch", colour), name));
    return [element("b", "", about.target), ...classes, element("span", "", gettext("Deeper colour: purer node"))];
  }
  const [low, high] = about.scale.map((value) => (isNumber ? amount : percent)(value));
  const ramp = painted("span", "ramp", `linear-gradient(to right, ${heated(0)}, ${heated(1)})`);
  return [element("b", "", about.rateTitle), element("span", "ends", low, ramp, high)];
}
