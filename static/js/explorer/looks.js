// What a node says and how it is coloured, for the rows and the colouring that are chosen.
import { amount, count, fixed, percent } from "../figures.js";
import { fill, given } from "../page.js";

export const about = given("about");
const isNumber = !about.classes.length;
const RATE_COLOUR = isNumber ? "#0072B2" : "#D55E00";
const DEEPEST = 58; // per cent of the colour; text stays legible on it, light or dark

const tint = (colour, strength) => `color-mix(in srgb, ${colour} ${Math.round(DEEPEST * strength)}%, var(--card))`;

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

// A class such as 0 or 1 would read as one more figure.
const looksLikeFigure = (name) => Number.isFinite(Number(name));
const classTitle = ({ name }) => (looksLikeFigure(name) ? `${about.target} = ${name}` : name);
const eventName = ({ name }) => (name.length > 8 || looksLikeFigure(name) ? gettext("event") : name);

const pair = (className, left, right) => element("div", className, element("span", "", left), element("span", "", right));

function background(rates, colouring) {
  if (isNumber || colouring === "rate") {
    const [low, high] = about.range;
    return tint(RATE_COLOUR, Math.max(0, Math.min(1, (rates[about.event ?? 0] - low) / (high - low || 1))));
  }
  const top = Math.max(...rates);
  const even = 1 / Math.max(2, rates.length);
  return tint(about.classes[rates.indexOf(top)].colour, (top - even) / (1 - even));
}

function classBar(rates) {
  const [low, high] = about.range ?? [];
  const parts = isNumber
    ? [[Math.max(0.02, (rates[0] - low) / (high - low || 1)), RATE_COLOUR]]
    : rates.map((rate, k) => [rate, about.classes[k].colour]);
  const filled = parts.filter(([share]) => share > 0).map(([share, colour]) => {
    const part = element("i");
    Object.assign(part.style, { width: `${100 * share}%`, background: colour });
    return part;
  });
  return element("div", "classes", ...filled);
}

/** The inside of a node's box. A leaf's title is its answer; the figures are those of the chosen rows. */
export function box(node, root, { sample, colour }) {
  const { rows, weight, sums, impurity } = node[sample];
  const rates = (isNumber ? sums.slice(0, 1) : sums).map((sum) => sum / weight);
  const answer = isNumber ? amount(node.answer) : classTitle(about.classes[node.answer]);
  const followed = about.event ?? node.answer;
  const rate = isNumber
    ? `${gettext("mean")} ${amount(rates[0])}`
    : rows && `${percent(rates[followed])} ${about.event === null ? "" : eventName(about.classes[followed])}`;
  const title = node.name ? `${node.name}: ${answer}` : answer;
  const size = fill(ngettext("{count} row", "{count} rows", rows), { count: count(rows) });
  const [counts, figure] = isNumber ? ["", amount(impurity)] : [sums.map(count).join(" / "), fixed(impurity)];
  const made = element(
    "div",
    "box",
    pair("", element("span", "answer", title), rate || ""),
    classBar(rates),
    pair("", size, percent(rows / root[sample].rows)),
    pair("detail", counts, rows ? (counts.length > 10 ? figure : `${about.measure} ${figure}`) : ""),
  );
  made.title = [title, ...about.classes.slice(0, 20).map(({ name }, k) => `${name}: ${count(sums[k])}`), `${about.measure}: ${figure}`].join("\n");
  if (rows) made.style.setProperty("--tint", background(rates, colour));
  return made;
}

export function legend({ colour }) {
  const swatch = (className, fillWith) => {
    const made = element("span", className);
    made.style.background = fillWith;
    return made;
  };
  const classes = about.classes.slice(0, 8).map((one) => element("span", "", swatch("swatch", one.colour), one.name));
  if (!isNumber && colour !== "rate") return [...classes, element("span", "", gettext("Deeper colour: purer node"))];
  const [low, high] = about.range.map((value) => (isNumber ? amount(value) : percent(value, about.range[1] < 0.1 ? 1 : 0)));
  const ramp = swatch("ramp", `linear-gradient(to right, ${tint(RATE_COLOUR, 0)}, ${tint(RATE_COLOUR, 1)})`);
  const name = isNumber ? gettext("Mean") : gettext("Event rate");
  return [...classes, element("span", "", `${name} ${low}`, ramp, high)];
}
