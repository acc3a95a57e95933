// Figures as the pages write them; see trees/templatetags/figures.py.

const written = (write) => (value, ...more) => (Number.isFinite(value) ? write(value, ...more) : "–");

export const count = written((value) => value.toLocaleString("en", { maximumFractionDigits: 2 }));
export const percent = written((value, places = 1) => `${(100 * value).toFixed(places)}%`);
export const fixed = written((value, places = 3) => value.toFixed(places));
export const amount = written((value) =>
  Math.abs(value) >= 1000 ? count(Math.round(value)) : String(Number(value.toPrecision(4))),
);
