// The chart of a column's bins, and that of its months. Their data comes from trees/views/bins/bin_table.py.
import { chart, line, rateToken, token } from "../charts.js";
import { amount, count, fixed, percent } from "../figures.js";

/** Long decimals visibly cut short, where there is no room for them. */
export const shortened = (text) => text.replace(/(\d\.0*\d\d)\d{2,}(?![\de])/g, "$1…");

/** An interval that is too wide breaks between its ends, and not before its last bracket. */
const inTwo = (label, width) => (7 * label.length > width ? label.replace(/^(\([^,]+,) /, "$1\n") : label);

const named = (...parts) => parts.filter(Boolean).join(" · ");
const writing = (write) => ({ tooltip: { valueFormatter: (value) => write(value) } });
const tick = (numeric) => (numeric ? amount : (value) => `${amount(100 * value)}%`);

/** Lines above and bars below, over the same labels. */
function twoPanels(labels, lineAxes, barAxis, axisLabel = {}) {
  const sides = { left: 56, right: 44, outerBoundsMode: "none" };
  return {
    legend: {
      selected: { [gettext("WoE")]: false }, // it has the shape of the rate, so it waits to be asked for
      top: 0, type: "scroll", itemWidth: 18, itemHeight: 9, pageTextStyle: { color: token("quiet") },
      pageIconColor: token("accent"), pageIconInactiveColor: token("line"), formatter: (name) => shortened(name).replace(/(?<=^.{36}).{2,}/s, "…"),
    },
    tooltip: { trigger: "axis" },
    axisPointer: { link: [{ xAxisIndex: "all" }] },
    grid: [{ ...sides, top: 50, bottom: "46%" }, { ...sides, top: "66%", bottom: 50 }],
    xAxis: [
      { type: "category", data: labels, show: false },
      { type: "category", data: labels, gridIndex: 1, axisLabel },
    ],
    yAxis: [{ gridIndex: 1, splitNumber: 2, nameGap: 10, ...barAxis }, ...lineAxes.map((axis) => ({ splitNumber: 4, nameGap: 10, ...axis }))],
  };
}

const bars = (name, data, color, write) => ({ type: "bar", name, data, color, xAxisIndex: 1, barGap: "5%", barMaxWidth: 60, ...writing(write) });

export function drawBins(element, { labels, joined, numeric, rateTitle, samples, woe, classes }) {
  // Blanks and special codes lie on no scale, so their points stand alone.
  const points = (name, values, color, write, more = {}) => {
    const common = { ...line(name, [], "text"), color, yAxisIndex: 1, showSymbol: true, showAllSymbol: true, symbol: "circle", symbolSize: 6, ...writing(write), ...more };
    return [
      { ...common, data: values.slice(0, joined), connectNulls: true },
      { ...common, data: values.map((value, i) => (i < joined ? null : value)), lineStyle: { width: 0 } },
    ];
  };
  const write = numeric ? amount : (value) => percent(value, 2);
  const sample = (title) => (samples.length > 1 ? title : "");
  // The last sample is the one to trust.
  const isLast = (i) => i === samples.length - 1;
  const faint = { symbol: "emptyCircle", lineStyle: { width: 1, opacity: 0.6 } };
  const describe = ([{ dataIndex: i }]) =>
    [
      labels[i].slice(0, 60),
      ...samples.map(({ title, rows, rate }) => named(title, `${gettext("Rows")} ${count(rows[i])}`, rate && `${rateTitle} ${write(rate[i])}`)),
      ...classes.map(({ name, shares }) => `${name} ${percent(shares[i])}`),
      ...(woe ? [`${gettext("WoE")} ${fixed(woe[i], 4)}`] : []),
    ].join("\n");
  const width = Math.max(46, (element.clientWidth - 100) / labels.length - 6);
  chart(element, () => ({
    ...twoPanels(
      labels,
      [
        { name: rateTitle, scale: numeric, splitNumber: 5, max: ({ max }) => (!numeric && max > 0.8 ? 1 : null), axisLabel: { formatter: tick(numeric) } },
        { show: Boolean(woe), axisLine: { show: false }, scale: true, splitLine: { show: false }, axisLabel: { color: token("woe") } },
      ],
      { name: gettext("Rows"), minInterval: 1 },
      { formatter: (label) => inTwo(shortened(label), width), width, overflow: "break", height: 39, lineHeight: 13, lineOverflow: "truncate", fontSize: 11, interval: width > 46 || labels.join("").length < 20 ? 0 : "auto" },
    ),
    tooltip: { trigger: "axis", formatter: describe },
    series: [
      ...samples.map(({ title, rows }, i) => bars(named(gettext("Rows"), sample(title)), rows, token(isLast(i) ? "non-event" : "rows"), count)),
      ...samples.flatMap(({ title, rate }, i) => (rate ? points(sample(title) || rateTitle, rate, token(rateToken(numeric)), write, isLast(i) ? {} : faint) : [])),
      ...classes.flatMap(({ name, shares, colour }) => points(name, shares, colour, percent)),
      ...(woe ? points(gettext("WoE"), woe, token("woe"), fixed, { yAxisIndex: 2, symbol: "diamond", symbolSize: 7, lineStyle: { type: "dashed", width: 1.5 } }) : []),
    ],
  }));
}

export function drawMonths(element, { months, psi, numeric, title, bins }) {
  const write = numeric ? amount : percent;
  const describe = ([{ dataIndex: i }]) =>
    [
      named(months[i], `${gettext("PSI")} ${fixed(psi[i], 4)}`),
      ...bins.map(({ label, values, rows }) => named(label.slice(0, 40), write(values[i]), `${gettext("Rows")} ${count(rows[i])}`)),
    ].join("\n");
  chart(element, () => ({
    ...twoPanels(months, [{ name: title, scale: true, axisLabel: { formatter: tick(numeric) } }], { name: gettext("PSI") }),
    tooltip: { trigger: "axis", formatter: describe },
    series: [
      ...bins.map(({ label, values, colour }, i) => ({
        type: "line", name: label, data: values, yAxisIndex: 1, symbolSize: 3, color: colour,
        lineStyle: { width: 1.5, type: bins.findIndex((bin) => bin.colour === colour) < i ? "dashed" : "solid" },
      })),
      bars(gettext("PSI"), psi, token("rows"), fixed),
    ],
  }));
}
