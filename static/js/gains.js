// The share of the rows against the share of the events caught: curves, marked points, and the line of chance.
import { axis, chart, line, token } from "./charts.js";
import { percent } from "./figures.js";
import { given } from "./page.js";

const { series, reach, titles = [gettext("Share of the rows"), gettext("Events caught")] } = given("gains");
const inPercent = { axisLabel: { formatter: (value) => `${Number((100 * value).toPrecision(3))}%` } };

/** The next share that an axis can end on. */
function rounded(share) {
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2].find((one) => share <= 6 * one) ?? 0.2;
  return { max: Math.min(1, Math.ceil(share / step - 1e-9) * step) || step, interval: step };
}

/** A curve as far as the chart reaches. */
function within(curve, end) {
  const beyond = curve.findIndex(([share]) => share > end);
  if (beyond < 1) return curve;
  const [[x0, y0], [x1, y1]] = curve.slice(beyond - 1);
  return [...curve.slice(0, beyond), [end, y0 + ((y1 - y0) * (end - x0)) / (x1 - x0)]];
}

const across = rounded(reach);
const curves = series.map(({ curve = [] }) => within(curve, across.max));
const points = [...curves.flat(), ...series.flatMap(({ marks = [] }) => marks.map(({ at }) => at))];
const upwards = rounded(1.04 * Math.max(across.max, ...points.map(([, caught]) => caught)));

const describe = ({ seriesName, name, value: [share, caught] }) =>
  [name || seriesName, `${titles[0]}: ${percent(share)}`, `${titles[1]}: ${percent(caught)}`].join("\n");

function drawn({ name, colour, strong, marks = [] }, i) {
  const areaStyle = strong && series.filter(({ curve }) => curve?.length).length === 1 ? { opacity: 0.1 } : undefined;
  const data = marks.map(({ at, symbol = "circle", label, text }) => ({
    value: at,
    name: text,
    symbol,
    symbolSize: label ? 19 : symbol === "circle" ? 11 : 15,
    label: { show: Boolean(label), formatter: () => label, color: token("card"), fontSize: 11, fontWeight: 700 },
  }));
  const itemStyle = { opacity: 1, borderColor: token("card"), borderWidth: 1.5 };
  return [
    line(name, curves[i], colour, { lineStyle: { width: strong ? 3 : 1.75 }, areaStyle, z: strong ? 3 : 2, silent: true }),
    { type: "scatter", name, data, color: token(colour), itemStyle, cursor: "default", z: strong ? 4 : 5 },
  ];
}

chart(document.getElementById("gains-chart"), () => ({
  tooltip: { formatter: describe },
  grid: { top: 30, right: 20 },
  xAxis: axis(titles[0], { ...inPercent, ...across, min: 0 }),
  yAxis: { type: "value", name: titles[1], nameTextStyle: { align: "left" }, ...inPercent, ...upwards, min: 0 },
  series: [
    line("", [[0, 0], [across.max, across.max]], "line-strong", { lineStyle: { type: "dashed", width: 1 }, silent: true }),
    ...series.flatMap(drawn),
  ],
}));
