// One column's rows as bars, with the target's rate or mean over them.
import { chart, rateToken, token } from "./charts.js";
import { amount, count, percent } from "./figures.js";
import { given } from "./page.js";

const { bars, overall, joined, isShare } = given("chart");
const write = isShare ? percent : amount;
const rateName = isShare ? gettext("Rate") : gettext("Mean");

/** Intervals and ordered categories are joined by a line. Other categories, special codes and blanks have no order, and stand alone. */
function rates() {
  const common = { name: rateName, yAxisIndex: 1, color: token(rateToken(!isShare)) };
  const where = (ordered) => bars.map((bar, i) => (i < joined === ordered ? bar.rate : null));
  const markLine = { silent: true, symbol: "none", label: { show: false }, data: [{ yAxis: overall }] };
  return [
    { ...common, type: "line", symbol: "circle", symbolSize: 6, data: where(true) },
    { ...common, type: "scatter", symbolSize: 9, itemStyle: { opacity: 1 }, data: where(false), markLine },
  ];
}

function told([{ dataIndex }]) {
  const bar = bars[dataIndex];
  const lines = [bar.label.slice(0, 80), `${gettext("Rows")}: ${count(bar.rows)}`];
  return [...lines, ...(overall === null ? [] : [`${rateName}: ${write(bar.rate)}`])].join("\n");
}

chart(document.getElementById("bars"), () => ({
  tooltip: { trigger: "axis", axisPointer: { type: "shadow" }, formatter: told },
  legend: { top: 0 },
  xAxis: {
    type: "category",
    data: bars.map((bar) => bar.label),
    axisLabel: { interval: 0, rotate: bars.length > 6 ? 45 : 0, width: 120, overflow: "truncate" },
  },
  yAxis: [
    { type: "value", minInterval: 1 },
    {
      type: "value",
      show: overall !== null,
      scale: !isShare,
      splitLine: { show: false },
      axisLabel: { color: token(rateToken(!isShare)), formatter: (value) => (isShare ? `${amount(100 * value)}%` : amount(value)) },
    },
  ],
  series: [
    {
      type: "bar",
      name: gettext("Rows"),
      data: bars.map((bar) => bar.rows),
      color: token("non-event"),
      itemStyle: { opacity: 0.6 },
      barCategoryGap: joined ? "6%" : "30%",
    },
    ...(overall === null ? [] : rates()),
  ],
}));
