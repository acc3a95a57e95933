import { axis, chart, line, token } from "./charts.js";
import { amount, count, fixed, percent } from "./figures.js";
import { given } from "./page.js";

const { samples, pruning, sizes } = given("charts");
const [ALL, EVENTS, OTHERS] = [0, 1, 2];

function shares(id, across, name) {
  const element = document.getElementById(id);
  const scale = { max: 1, axisLabel: { formatter: (value) => percent(value, 0) } };
  const dashed = { lineStyle: { type: "dashed", width: 1 }, tooltip: { show: false } };
  if (!element) return;
  chart(element, () => ({
    legend: { top: 0, data: samples.map((sample) => sample.title) },
    tooltip: { trigger: "axis", valueFormatter: (value) => percent(value), axisPointer: { label: { formatter: ({ value }) => percent(value) } } },
    xAxis: axis(name, scale),
    yAxis: axis(gettext("Events caught"), { ...scale, nameGap: 42 }),
    series: [
      line(gettext("Guessing"), [[0, 0], [1, 1]], "line-strong", dashed),
      ...samples.map(({ title, curve }, i) =>
        line(title, curve.map((point) => [point[across], point[EVENTS]]), i === samples.length - 1 ? "event" : "training"),
      ),
    ],
  }));
}

shares("roc", OTHERS, gettext("Non-events flagged"));
shares("gains", ALL, gettext("Rows, highest scores first"));

function drawSizes({ rows, titles, figure, present }) {
  const element = document.getElementById("size-curve");
  const most = rows.at(-1).leaves;
  const describe = ([{ dataIndex: i }]) =>
    [`${gettext("Leaves")}: ${count(rows[i].leaves)}`, ...titles.map((title, s) => `${title}: ${fixed(rows[i].scores[s])}`)].join("\n");
  const markLine = { symbol: "none", silent: true, label: { color: token("text") }, data: [{ xAxis: present }] };
  const drawn = chart(element, () => ({
    legend: { top: 0 },
    tooltip: { trigger: "axis", formatter: describe },
    xAxis: axis(gettext("Leaves"), { type: most > 64 ? "log" : "value", min: 1, max: most, minInterval: 1 }),
    yAxis: axis(figure, { scale: true, nameGap: 44 }),
    series: titles.map((title, s) =>
      line(title, rows.map((row) => [row.leaves, row.scores[s]]), s ? "validation" : "training", {
        showSymbol: true,
        symbol: "circle",
        symbolSize: 8,
        markLine: s ? undefined : markLine,
      }),
    ),
  }));
  drawn.on("click", ({ dataIndex }) => element.closest("form").querySelector(`button[value="${rows[dataIndex].leaves}"]`)?.click());
  const list = document.querySelector(".size-list");
  list.scrollTop = list.querySelector("[aria-current]").offsetTop - list.clientHeight / 2;
}

if (sizes) drawSizes(sizes);

if (pruning) {
  const byDepth = pruning.setting === "depth";
  const across = byDepth ? pruning.settings : pruning.leaves;
  const points = (scores) => scores.map((score, i) => [across[i], score]);
  const describe = ([{ dataIndex: i }]) =>
    [
      `${gettext("Leaves")}: ${pruning.leaves[i]}`,
      `${byDepth ? gettext("Depth") : gettext("Alpha")}: ${amount(pruning.settings[i])}`,
      `${gettext("Training")}: ${amount(pruning.training[i])}`,
      `${gettext("Cross-validation")}: ${amount(pruning.validation[i])} ± ${amount(pruning.standard_error[i])}`,
    ].join("\n");
  chart(document.getElementById("pruning"), () => ({
    legend: { top: 0 },
    tooltip: { trigger: "axis", formatter: describe },
    xAxis: axis(byDepth ? gettext("Depth") : gettext("Leaves"), { min: 1, max: "dataMax", minInterval: 1 }),
    yAxis: axis(pruning.scoring, { scale: true, nameGap: 44 }),
    series: [
      line(gettext("Training"), points(pruning.training), "training"),
      line(gettext("Cross-validation"), points(pruning.validation), "validation", {
        markLine: { symbol: "none", label: { color: token("text") }, data: [{ xAxis: across[pruning.chosen] }] },
      }),
    ],
  }));
}
