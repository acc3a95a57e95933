// ECharts in the page's colours. A page that imports this also loads vendor/echarts.

/** The value of a design token, such as "accent". */
export const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A colour from the server, which may name a token, as a chart needs it. */
export const resolved = (colour) => colour.replace(/var\(--(.+)\)/, (_all, name) => token(name));

/** The token of an event rate, or of a numeric target's mean. */
export const rateToken = (numeric) => (numeric ? "mean" : "event");

function theme() {
  const [quiet, line] = [token("quiet"), token("line")];
  const axis = {
    axisLine: { lineStyle: { color: token("line-strong") } },
    axisLabel: { color: quiet, hideOverlap: true },
    splitLine: { lineStyle: { color: line } },
    nameTextStyle: { color: quiet },
  };
  return {
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily, color: quiet },
    legend: { inactiveColor: token("line-strong"), textStyle: { color: quiet } },
    tooltip: { backgroundColor: token("card"), borderColor: line, textStyle: { color: token("text"), fontSize: 12 } },
    ...Object.fromEntries(["value", "category", "log", "time"].map((kind) => [`${kind}Axis`, axis])),
  };
}

/**
 * Draws `options()` in an element, and again when the colour scheme changes.
 * Tooltips are drawn as text, never as HTML, since they hold users' names and values.
 */
export function chart(element, options) {
  const drawn = echarts.getInstanceByDom(element) ?? watched(element);
  drawn.redraw = () => {
    const { tooltip, grid, ...rest } = options();
    drawn.setTheme(theme());
    const common = { animation: false, aria: { enabled: true }, grid: Array.isArray(grid) ? grid : { left: 8, right: 16, top: 34, bottom: 8, ...grid } };
    const markLine = { precision: -1 }; // or a line at 6.3% would be drawn at 6%
    drawn.setOption({ ...common, markLine, tooltip: { confine: true, ...tooltip, renderMode: "richText" }, ...rest }, true);
  };
  drawn.redraw();
  return drawn;
}

function watched(element) {
  const drawn = echarts.init(element, theme(), { renderer: "svg" });
  new ResizeObserver(() => drawn.isDisposed() || drawn.resize()).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawn.isDisposed() || drawn.redraw());
  return drawn;
}

/** A numeric axis with its name along it. */
export const axis = (name, more = {}) => ({ type: "value", name, nameLocation: "middle", nameGap: 28, ...more });

/** A line without point markers, in a token's colour. */
export const line = (name, data, colour, more = {}) => ({
  type: "line", name, data, color: token(colour), showSymbol: false, ...more,
});

/** For an axis of shares. */
export const inPercent = { axisLabel: { formatter: (value) => `${Number((100 * value).toPrecision(3))}%` } };
