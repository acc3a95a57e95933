// The charts in the panels. Each is called with its element, its data and the explorer's state.
import { axis, chart, line, rateToken, resolved, token } from "../charts.js";
import { amount, count, fixed, percent } from "../figures.js";
import { fill } from "../page.js";
import { about, isNumber } from "./looks.js";

const day = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);
const marks = (data) => ({ symbol: "none", silent: true, lineStyle: { color: token("text") }, label: { color: token("text"), formatter: ({ name }) => name }, data });

const FEW_ROWS = 20; // in a bar, whose rate would be mostly chance

/** Where the tree leads with a rate, bars of rows with that rate over them; else the classes, stacked. */
export function spread(element, { sums, weights, cuts, edges, values, labels, dates }) {
  const write = dates ? day : amount;
  const names = labels ?? sums.map((_, i) => `${write(edges[i])} – ${write(edges[i + 1])}`);
  // Categories and few values have no scale, so a cut's place is counted in bars from the left.
  const place = (cut) => (edges ? cut : values.filter((value) => value <= cut).length);
  const scale = edges
    ? { min: edges[0], max: edges.at(-1), splitNumber: 4, axisLabel: { formatter: (value) => write(value), showMinLabel: false, showMaxLabel: false } }
    : { min: 0, max: names.length, show: false };
  const ticks = { interval: names.length > 16 ? "auto" : 0, rotate: names.join("").length > 30 ? 35 : 0, width: 80, overflow: "truncate" };
  const bars = (name, color, data) => ({ type: "bar", stack: "rows", name, color, data, barCategoryGap: edges ? "6%" : "25%" });
  const enough = Math.min(FEW_ROWS, d3.sum(weights) / 100);
  const rates = sums.map((sum, i) => (weights[i] >= enough ? sum[about.event ?? 0] / weights[i] : null));
  const writeRate = (value) => (isNumber ? amount(value) : `${amount(100 * value)}%`);
  const rateLine = () =>
    line(isNumber ? gettext("Mean") : gettext("Event rate"), rates, rateToken(isNumber), {
      yAxisIndex: 1, connectNulls: true, showSymbol: true, showAllSymbol: true, symbol: "circle", symbolSize: 5,
      tooltip: { valueFormatter: (value) => (isNumber ? amount : percent)(value) },
    });
  chart(element, () => ({
    legend: { bottom: 0, type: "scroll", itemWidth: 14, itemHeight: 9, padding: 0, selectedMode: false },
    tooltip: { trigger: "axis", valueFormatter: (value) => (Number.isInteger(value) ? count(value) : amount(value)) },
    grid: { top: 22, left: 2, right: 2, bottom: 44, outerBounds: { bottom: 20 } },
    xAxis: [
      { type: "category", data: names, show: !edges, axisLabel: ticks },
      { type: "value", position: "bottom", axisLine: { onZero: false }, splitLine: { show: false }, axisPointer: { show: false }, ...scale },
    ],
    yAxis: [
      { type: "value", minInterval: 1, splitNumber: 3, axisLine: { show: false }, axisTick: { show: false } },
      { type: "value", scale: isNumber, show: about.leadsWithRate, splitNumber: 3, splitLine: { show: false }, axisLabel: { formatter: writeRate, color: token(rateToken(isNumber)) } },
    ],
    series: [
      ...(about.leadsWithRate
        ? [{ ...bars(gettext("Rows"), token("non-event"), weights), itemStyle: { opacity: 0.5 } }, rateLine()]
        : about.classes.map(({ name, colour }, k) => bars(name, resolved(colour), sums.map((sum) => sum[k])))),
      { type: "line", xAxisIndex: 1, data: [], markLine: marks(cuts.map(([cut, name]) => ({ xAxis: place(cut), name }))) },
    ],
  }));
}

export function gains(element, { cuts, labels, gain, gain_ratio: ratio, dates, order }) {
  const write = order.length ? (place) => order[place] ?? "" : dates ? day : amount;
  const [peak, few] = [gain.indexOf(Math.max(...gain)), { showSymbol: cuts.length < 40 }];
  const points = (values) => values.map((value, i) => [cuts[i], value]);
  const describe = (found) => [labels[found[0].dataIndex], ...found.map(({ seriesName, value }) => `${seriesName}: ${fixed(value[1], 5)}`)].join("\n");
  chart(element, () => ({
    legend: { bottom: 0 },
    grid: { top: 22, bottom: 52 },
    tooltip: { trigger: "axis", formatter: describe },
    xAxis: { type: "value", scale: true, minInterval: order.length ? 1 : 0, axisLabel: { formatter: write } },
    yAxis: { type: "value" },
    series: [
      line(gettext("Gain"), points(gain), "accent", { ...few, markLine: marks([{ xAxis: cuts[peak], name: labels[peak] }]) }),
      ...(about.classes.length ? [line(gettext("Gain ratio"), points(ratio), "mean", few)] : []),
    ],
  }));
}

export function impurities(element, share) {
  const bits = (p) => (p > 0 ? -p * Math.log2(p) : 0);
  const measures = [
    [gettext("Entropy"), "accent", (p) => bits(p) + bits(1 - p)],
    [gettext("Gini"), "mean", (p) => 2 * p * (1 - p)],
    [gettext("Error"), "training", (p) => Math.min(p, 1 - p)],
  ];
  chart(element, () => ({
    legend: { bottom: 0 },
    grid: { top: 22, bottom: 52 },
    xAxis: { type: "value", max: 1, axisLabel: { formatter: (value) => percent(value, 0) } },
    yAxis: { type: "value", max: 1 },
    series: measures.map(([name, colour, of]) =>
      line(`${name} ${fixed(of(share))}`, d3.range(101).map((i) => [i / 100, of(i / 100)]), colour, {
        markPoint: { symbol: "circle", symbolSize: 9, data: [{ coord: [share, of(share)] }] },
        markLine: colour === "accent" ? marks([{ xAxis: share, name: percent(share) }]) : undefined,
      }),
    ),
  }));
}

/** The slider runs from the root on the left to the whole tree on the right, as the chart does. */
export function path(form, { gone, alphas, leaves, scores }, fade) {
  const { size, step, scoring } = form.elements;
  const update = () => {
    const at = size.max - size.value;
    const curves = Object.entries(scores[scoring.value]);
    const figures = curves.map(([title, values]) => `${title} ${amount(values[at])}`);
    const said = fill(gettext("Leaves: {leaves}, alpha {alpha}."), { leaves: count(leaves[at]), alpha: amount(alphas[at]) });
    form.querySelector("[role=status]").textContent = size.ariaValueText = `${said} ${figures.join(", ")}`;
    step.value = at;
    form.querySelector("[data-post]")?.toggleAttribute("disabled", at === 0);
    fade((node) => gone[node] <= at);
    chart(form.querySelector(".chart"), () => ({
      legend: { top: 0 },
      tooltip: { trigger: "axis", valueFormatter: (value) => amount(value) },
      xAxis: axis(gettext("Leaves"), { min: 1, max: leaves[0], minInterval: 1 }),
      yAxis: { type: "value", scale: true },
      series: curves.map(([title, values], i) =>
        line(title, values.map((value, j) => [leaves[j], value]), i ? "validation" : "training", {
          markLine: marks(i ? [] : [{ xAxis: leaves[at], name: "" }]),
        }),
      ),
    }));
  };
  form.addEventListener("input", update);
  update();
}
