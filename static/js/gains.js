// The share of the rows against the share of the events caught: curves, marked points, and the line of chance.
import { axis, chart, inPercent, line, token } from "./charts.js";
import { percent } from "./figures.js";
import { given } from "./page.js";

const SIZES = { circle: 12, rect: 14, triangle: 15, diamond: 20 }; // a diamond still shows around a circle

/** An axis from 0 to a round share that is at least this one. */
function upTo(share) {
  const interval = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1].find((one) => share <= 7 * one) ?? 0.2;
  return { ...inPercent, min: 0, max: Math.min(1, Math.ceil(share / interval - 1e-9) * interval) || interval, interval };
}

/** A curve as far as the chart reaches. */
function within(curve, end) {
  const beyond = curve.findIndex(([share]) => share > end);
  if (beyond < 1) return curve;
  const [[x0, y0], [x1, y1]] = curve.slice(beyond - 1);
  return [...curve.slice(0, beyond), [end, y0 + ((y1 - y0) * (end - x0)) / (x1 - x0)]];
}

function drawn({ name, colour, strong, curve, marks }, isAlone) {
  const data = marks.map(({ at, symbol = "circle", label, text }) => ({
    value: at,
    name: text,
    symbol,
    symbolSize: label ? 20 : SIZES[symbol],
    label: { show: Boolean(label), formatter: () => label, color: token("card"), fontSize: 11, fontWeight: 700 },
  }));
  const itemStyle = { opacity: 1, borderColor: token("card"), borderWidth: 1.5 };
  const looks = { lineStyle: { width: strong ? 3 : 1.75 }, ...(isAlone && { areaStyle: { opacity: 0.1 } }) };
  return [
    line(name, curve, colour, { ...looks, z: strong ? 3 : 2, silent: true }),
    { type: "scatter", name, data, color: token(colour), itemStyle, cursor: "default", z: curve.length ? 5 : 4 },
  ];
}

function options({ series, reach, titles }) {
  const across = upTo(reach);
  const shown = series.map((one) => ({ ...one, curve: within(one.curve, across.max) }));
  const caught = shown.flatMap(({ curve, marks }) => [...curve, ...marks.map(({ at }) => at)]).map((point) => point[1]);
  const isAlone = shown.filter(({ curve }) => curve.length).length === 1;
  const describe = ({ seriesName, name, value }) =>
    [name || seriesName, ...titles.map((title, i) => `${title}: ${percent(value[i])}`)].join("\n");
  return {
    tooltip: { formatter: describe },
    grid: { top: 30, right: 20 },
    xAxis: axis(titles[0], across),
    yAxis: { type: "value", name: titles[1], nameTextStyle: { align: "left" }, ...upTo(1.04 * Math.max(across.max, ...caught)) },
    series: [
      line("", [[0, 0], [across.max, across.max]], "line-strong", { lineStyle: { type: "dashed", width: 1 }, silent: true }),
      ...shown.flatMap((one) => drawn(one, isAlone)),
    ],
  };
}

let shown = null;

function draw() {
  shown?.dispose();
  const element = document.getElementById("gains-chart");
  shown = element && chart(element, () => options(given("gains")));
}

draw();
document.addEventListener("redrawn", draw);
