// Fidelity, and the score against the answers, at each size of a model.
import { axis, chart, line, token } from "./charts.js";
import { fixed, percent } from "./figures.js";
import { given } from "./page.js";

const { curve, larger, samples, unit, guide } = given("fidelity");
const last = samples.length - 1;
const dashed = { lineStyle: { type: "dashed", width: 1.5 } };

for (const element of document.querySelectorAll("[data-fidelity]")) {
  const figure = element.dataset.fidelity;
  const written = figure === "score" ? (value) => fixed(value) : (value) => percent(value);
  const data = (points, sample) => points.map((point) => [point.size, point[figure][sample]]);
  const all = [...curve, ...larger];
  chart(element, () => {
    const series = [line(samples[last], data(all, last), last ? "validation" : "training", { showSymbol: all.length < 2 })];
    if (last) series.push(line(samples[0], data(all, 0), "training", dashed));
    if (figure === "score") {
      series.push(line(gettext("The guide"), all.map((point) => [point.size, guide[last]]), "mean", dashed));
    }
    const own = data(curve.slice(-1), last);
    series.push({ type: "scatter", name: gettext("This model"), data: own, symbolSize: 11, z: 3, color: token("text") });
    const describe = (items) =>
      [`${unit}: ${items[0].value[0]}`, ...items.map((item) => `${item.seriesName}: ${written(item.value[1])}`)].join("\n");
    return {
      legend: { top: 0, type: "scroll" },
      tooltip: { trigger: "axis", formatter: describe },
      xAxis: axis(unit, { minInterval: 1, max: "dataMax" }),
      yAxis: axis("", figure === "score" ? { scale: true } : { min: 0, max: 1, axisLabel: { formatter: (value) => `${Math.round(100 * value)}%` } }),
      series,
    };
  });
}
