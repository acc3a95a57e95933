// The Monitor tab's charts. Each has the periods along its bottom.
import { chart, line, rateToken, token } from "./charts.js";
import { amount, count, fixed, percent } from "./figures.js";
import { given } from "./page.js";

const shown = given("charts");
// None is the event's colour, or near it.
const COLOURS = ["#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#8c6bb1", "#999933", "#44aa99", "#882255", "#88ccee", "#aa4499", "#888888"];
const colour = (i) => COLOURS[i % COLOURS.length];
const rateColour = rateToken(shown.is_numeric);
const short = (share) => `${Number((100 * share).toPrecision(3))}%`;
const [rateText, rateTick] = shown.is_numeric ? [amount, amount] : [percent, short];
const legend = { top: 0, type: "scroll", itemWidth: 14, itemHeight: 10, textStyle: { fontSize: 11, width: 170, overflow: "truncate" } };
const dots = { showSymbol: true, symbol: "circle", symbolSize: 7 };

/** The options that all share: `write` gives a figure in a tooltip, and `tick` on the axis. */
const frame = (periods, write, tick, y = {}) => ({
  tooltip: { trigger: "axis", valueFormatter: (value) => write(value) },
  xAxis: { type: "category", data: periods },
  yAxis: { type: "value", axisLabel: { formatter: tick }, ...y },
});

function draw(id, options) {
  const element = document.getElementById(id);
  if (element) chart(element, options);
}

const marked = (figure) => (value, i) =>
  shown.alerted[figure].includes(shown.periods[i]) ? { value, symbol: "triangle", symbolSize: 14, itemStyle: { color: token("danger") } } : value;
// One period makes no line, so a dash stands for it.
const ends = shown.periods.length > 1 ? { symbol: "none" } : { showSymbol: true, symbol: "rect", symbolSize: [48, 2] };
const level = (name, value) => line(name, shown.periods.map(() => value), "training", { lineStyle: { type: "dashed", width: 1.5 }, ...ends });

draw("volume", () => {
  const parts = shown.outcomes.length ? shown.outcomes : [[gettext("Rows"), shown.rows]];
  return {
    ...frame(shown.periods, count, count),
    legend,
    series: parts.map(([name, data], i) => ({ type: "bar", stack: "rows", barMaxWidth: 48, name, data, color: i ? colour(i - 1) : token("non-event") })),
  };
});

function whisker(_params, api) {
  const [[x, low], [, high]] = [1, 2].map((end) => api.coord([api.value(0), api.value(end)]));
  return { type: "line", shape: { x1: x, y1: low, x2: x, y2: high }, style: { stroke: token("line-strong"), lineWidth: 2 } };
}

draw("rate", () => ({
  ...frame(shown.periods, rateText, rateTick, { scale: shown.is_numeric }),
  legend: { ...legend, data: [shown.rate_title, shown.base_title] },
  series: [
    {
      type: "custom",
      renderItem: whisker,
      encode: { x: 0, y: [1, 2] },
      tooltip: { show: false },
      data: shown.rates.flatMap(([, low, high], i) => (low === null ? [] : [[i, low, high]])),
    },
    line(shown.rate_title, shown.rates.map(([rate]) => rate).map(marked("rate")), rateColour, dots),
    ...(shown.base_rate === null ? [] : [level(shown.base_title, shown.base_rate)]),
  ],
}));

draw("psi", () => ({
  ...frame(shown.periods, fixed, String, { max: ({ max }) => (max < 0.12 ? 0.12 : null) }),
  series: [
    {
      type: "bar",
      name: "PSI",
      color: token("non-event"),
      barMaxWidth: 48,
      data: shown.psi.map(marked("psi")),
      markLine: { silent: true, symbol: "none", label: { show: false }, lineStyle: { color: token("warn") }, data: [{ yAxis: 0.1 }, { yAxis: 0.25 }] },
    },
  ],
}));

/** Bands of points run from the event's colour, at the fewest, to that of the rest. */
const bandColour = (i, count) => echarts.color.lerp(i / Math.max(1, count - 1), [token("event"), token("non-event")]);

/** One line or layer for each group. A baseline comes first, and no line joins it to the periods. */
function drawGroups(id, { periods, groups, has_base: hasBase, are_bands: areBands }, stacked, write, tick) {
  const paint = (i) => (areBands ? bandColour(i, groups.length) : colour(i));
  const layer = ([name, data], i) => [{ type: "bar", stack: "all", barMaxWidth: 56, name, data, color: paint(i), itemStyle: { borderColor: token("card"), borderWidth: 1 } }];
  const trace = ([name, data], i) => [
    { type: "line", name, data: data.map((value, at) => (hasBase && !at ? null : value)), color: paint(i), ...dots, symbolSize: 5 },
    { type: "scatter", name, data: hasBase ? data.slice(0, 1) : [], color: paint(i), symbol: "diamond" },
  ];
  const describe = (points) =>
    [points[0].name, ...points.filter(({ value }) => Number.isFinite(value)).map((one) => `${one.marker}${one.seriesName}: ${write(one.value)}`)].join("\n");
  draw(id, () => ({
    ...frame(periods, write, tick, stacked ? { max: 1 } : {}),
    tooltip: { trigger: "axis", formatter: describe },
    legend,
    series: groups.flatMap(stacked ? layer : trace),
  }));
}

for (const name of ["score", "column"].filter((one) => shown[one])) {
  drawGroups(`${name}-shares`, shown[name].shares, shown[name].stacked, percent, short);
  drawGroups(`${name}-rates`, shown[name].rates, false, rateText, rateTick);
}
