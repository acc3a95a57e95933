// "Why this cut": the gain of every candidate. Candidates are evenly spaced, so that no outlier squeezes the rest.
import { chart, line, token } from "../charts.js";
import { amount, count, fixed } from "../figures.js";
import { fill } from "../page.js";
import { shortened } from "./charts.js";

export class Curve {
  constructor(element, candidates, numeric) {
    Object.assign(this, { element, candidates, numeric, local: null });
    this.last = candidates.cuts.length - 1;
    this.chart = chart(element, () => this.options());
  }

  /** Where a value lies along the axis, on which candidate i is at i. */
  placeOf(value) {
    const { cuts } = this.candidates;
    const above = cuts.findIndex((cut) => cut >= value);
    if (above < 0) return this.last + 0.4;
    if (cuts[above] === value) return above;
    return above ? above - (cuts[above] - value) / (cuts[above] - cuts[above - 1]) : -0.4;
  }

  pixelOf(value) {
    return this.chart.convertToPixel({ xAxisIndex: 0 }, this.placeOf(value));
  }

  /** The candidate nearest to a pointer. */
  under({ clientX }) {
    return this.at(Math.round(this.chart.convertFromPixel({ xAxisIndex: 0 }, clientX - this.element.getBoundingClientRect().left)));
  }

  at(place) {
    const i = Math.min(Math.max(place, 0), this.last);
    return { value: this.candidates.cuts[i], text: this.candidates.texts[i] };
  }

  /** Adds the curve of the rows between one cut's neighbours. */
  showLocal(local) {
    this.local = local;
    if (!this.chart.isDisposed()) this.chart.redraw();
  }

  options() {
    const { texts, gain, gain_ratio: ratio, rows_below: rows, peak } = this.candidates;
    const gainName = this.numeric ? gettext("Variance explained") : gettext("Gain");
    const along = (values) => values.map((value, i) => [i, value]);
    const dots = { showSymbol: this.last < 40, symbol: "circle", symbolSize: 5 };
    const describe = (points) => {
      const i = Math.min(Math.max(Math.round(points[0].axisValue), 0), this.last);
      const ratioLine = this.numeric ? [] : [`${gettext("Gain ratio")} ${fixed(ratio[i])}`];
      return [texts[i], `${gainName} ${fixed(gain[i])}`, ...ratioLine, `${gettext("Rows up to it")} ${count(rows[i])}`].join("\n");
    };
    const best = this.placeOf(peak);
    // A cut that parts a few rows can have a huge ratio, which would flatten the gain on a shared scale.
    const apart = !this.numeric && Math.max(...ratio) > 2 * Math.max(...gain);
    const scale = (colour, more) => ({
      type: "value", splitNumber: 3, axisLine: { show: false }, axisTick: { show: false },
      axisLabel: { formatter: (value) => amount(value), color: token(apart ? colour : "quiet") }, ...more,
    });
    const local = this.local?.cuts.map((cut, i) => [this.placeOf(cut), this.local.gain[i]]);
    return {
      legend: { bottom: 0, itemWidth: 18, itemHeight: 9, selectedMode: false, padding: 2 },
      tooltip: { trigger: "axis", formatter: describe },
      grid: { left: 56, right: 44, top: 50, bottom: 46, outerBoundsMode: "none" },
      xAxis: {
        type: "value", min: -0.5, max: this.last + 0.5, minInterval: 1, splitNumber: 8, splitLine: { show: false },
        axisLine: { onZero: false }, axisLabel: { formatter: (place) => shortened(texts[place] ?? "") },
      },
      yAxis: [scale("accent"), scale("woe", { show: apart, splitLine: { show: false } }), { type: "value", show: false }],
      series: [
        line(gainName, along(gain), "accent", {
          ...dots,
          markPoint: { symbol: "circle", symbolSize: 9, silent: true, data: peak === null ? [] : [{ coord: [best, gain[best]] }] },
        }),
        ...(this.numeric ? [] : [line(gettext("Gain ratio"), along(ratio), "woe", { ...dots, yAxisIndex: Number(apart), lineStyle: { width: 1.5 } })]),
        ...(local ? [line(gettext("Between its neighbours (own scale)"), local, "quiet", { yAxisIndex: 2, lineStyle: { type: "dotted", width: 1.5 } })] : []),
      ],
    };
  }

  /** The same figures for those who cannot, or would rather not, read a chart. */
  list(details) {
    const { texts, gain, gain_ratio: ratio, rows_below: rows, candidates, peak } = this.candidates;
    const body = details.querySelector("tbody");
    body.replaceChildren();
    texts.forEach((text, i) => {
      const row = body.insertRow();
      for (const cell of [text, count(rows[i]), fixed(gain[i]), ...(this.numeric ? [] : [fixed(ratio[i])])]) {
        Object.assign(row.insertCell(), { className: "n", textContent: cell });
      }
    });
    const best = fill(gettext("The best single cut is {cut}."), { cut: texts[this.placeOf(peak)] });
    const thinned = fill(gettext("Of {count} candidates, the best of each stretch are shown."), { count: count(candidates) });
    const said = candidates > texts.length ? `${best} ${thinned}` : best;
    details.querySelector("p").textContent = candidates ? said : gettext("The column has fewer than two values, so there is nothing to cut.");
  }
}
