import { axis, chart, line, token } from "./charts.js";
import { amount, percent } from "./figures.js";
import { given } from "./page.js";

const { samples, pruning } = given("charts");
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
        line(title, curve.map((point) => [point[across], point[EVENTS]]), i ? "validation" : "training"),
      ),
    ],
  }));
}

shares("roc", OTHERS, gettext("Non-events flagged"));
shares("gains", ALL, gettext("Rows, highest scores first"));

if (pruning) {
  const byDepth = pruning.setting === "depth";
  const sizes = byDepth ? pruning.settings : pruning.leaves;
  const points = (scores) => scores.map((score, i) => [sizes[i], score]);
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
        markLine: { symbol: "none", label: { color: token("text") }, data: [{ xAxis: sizes[pruning.chosen] }] },
      }),
    ],
  }));
}
