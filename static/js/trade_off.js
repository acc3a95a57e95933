// The trade-off curve. Clicking a point presses its button in the table.
import { axis, chart, inPercent, line, token } from "./charts.js";
import { amount } from "./figures.js";
import { given } from "./page.js";

const { lines, samples, share, names, titles } = given("curve");
const last = samples.length - 1;
const buttonOf = (one) => document.querySelector(`#points [name=point][value="${one.number}"]`);

const describe = ({ data: { one, sample } }) =>
  [`${one.title} · ${samples[sample]}`, ...names.map((name, i) => `${titles[name]}: ${one.cells[sample][i]}`)].join("\n");

/** Profit is a sum, so the smaller sample's is on another scale, and only one of them is drawn. */
function series(figure) {
  const data = (among, sample) =>
    among
      .filter((one) => one.figures[sample][figure] !== null)
      .map((one) => ({
        value: [one.figures[sample][share], one.figures[sample][figure]],
        one,
        sample,
        ...(one.kind === "none" && { symbol: "emptyCircle", symbolSize: 7 }),
      }))
      .sort((a, b) => a.value[0] - b.value[0]);
  const [curve, inForce] = [false, true].map((wanted) => lines.filter((one) => (one.kind === "in_force") === wanted));
  const points = { showSymbol: true, symbol: "circle", symbolSize: 11, z: 3 };
  const drawn = [line(samples[last], data(curve, last), figure === "profit" ? "accent" : "event", points)];
  if (last && figure !== "profit") {
    drawn.push(line(samples[0], data(curve, 0), "training", { lineStyle: { type: "dashed", width: 1.5 }, silent: true, symbol: "none" }));
  }
  if (inForce.length) {
    const mark = { type: "scatter", symbol: "diamond", symbolSize: 16, cursor: "default", color: token("text") };
    drawn.push({ ...mark, name: gettext("Policy in force"), data: data(inForce, last) });
  }
  return drawn;
}

for (const element of document.querySelectorAll("[data-figure]")) {
  const { figure } = element.dataset;
  chart(element, () => ({
    legend: { top: 0 },
    tooltip: { formatter: describe },
    xAxis: axis(titles[share], inPercent),
    yAxis: axis("", { scale: true, ...(figure === "profit" ? { axisLabel: { formatter: (value) => amount(value) } } : inPercent) }),
    series: series(figure),
  })).on("click", ({ data }) => data?.one && buttonOf(data.one)?.click());
}
