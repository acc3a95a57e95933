// A scorecard's Quality tab. The ROC curve is the one that trees have.
import "./quality.js";
import { axis, chart, inPercent, line, token } from "./charts.js";
import { count, percent } from "./figures.js";
import { given } from "./page.js";

const { bands, samples } = given("charts");

/** The last sample is the bars, and training a line beside them if it is another. */
function shares(key, name, colour) {
  return samples.map((sample, i) => {
    const title = `${name} · ${sample.title}`;
    if (i < samples.length - 1) return line(title, sample[key], colour, { lineStyle: { type: "dashed", width: 1.5 }, symbol: "none" });
    return { type: "bar", name: title, data: sample[key], color: token(colour), barGap: 0, itemStyle: { opacity: 0.7 } };
  });
}

chart(document.getElementById("distribution"), () => ({
  legend: { top: 0, itemGap: 6, itemWidth: 16, textStyle: { fontSize: 11 } },
  grid: { top: 48 },
  tooltip: { trigger: "axis", valueFormatter: (value) => percent(value) },
  xAxis: axis(gettext("Points"), { type: "category", data: bands }),
  yAxis: axis("", inPercent),
  series: [...shares("events", gettext("Events"), "event"), ...shares("others", gettext("Non-events"), "non-event")],
}));

const highest = Math.max(...samples.flatMap(({ calibration }) => calibration.flatMap((band) => [band.expected, band.rate])));
const describe = ({ seriesName, data: { band } }) =>
  [
    `${seriesName} · ${band.label}`,
    `${gettext("Rows")}: ${count(band.rows)}`,
    `${gettext("Expected rate")}: ${percent(band.expected, 2)}`,
    `${gettext("Event rate")}: ${percent(band.rate, 2)}`,
  ].join("\n");

chart(document.getElementById("calibration"), () => ({
  legend: { top: 0, data: samples.map((sample) => sample.title) },
  tooltip: { formatter: describe },
  xAxis: axis(gettext("Expected rate"), inPercent),
  yAxis: axis(gettext("Event rate"), { ...inPercent, nameGap: 42 }),
  series: [
    line("", [[0, 0], [highest, highest]], "line-strong", { lineStyle: { type: "dashed", width: 1 }, silent: true }),
    ...samples.map(({ title, calibration }, i) =>
      line(title, calibration.map((band) => ({ value: [band.expected, band.rate], band })), i === samples.length - 1 ? "event" : "training", {
        showSymbol: true,
        symbol: "circle",
        symbolSize: 8,
      }),
    ),
  ],
}));
