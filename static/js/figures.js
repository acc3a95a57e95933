// Figures as the pages write them; see trees/core/base/formatting.py.

const written = (write) => (value, ...more) => (Number.isFinite(value) ? write(value, ...more) : "–");

/** Python rounds an exact half to the even digit, and a figure must read the same beside one that it wrote. */
function rounded(value, method, digits) {
  const [, even] = value[method](digits + 25).match(/^(.*[02468])\.?50{24}$/) ?? [];
  return even ?? value[method](digits);
}

export const count = written((value) => value.toLocaleString("en", { maximumFractionDigits: 2 }));
export const percent = written((value, places = 1) => {
  const distance = 100 * Math.min(value, 1 - value);
  const needed = distance > 1e-9 ? Math.min(8, Math.ceil(-Math.log10(distance) - 1e-6)) : 0;
  return `${rounded(100 * value, "toFixed", Math.max(places, needed))}%`;
});
export const fixed = written((value, places = 3) => rounded(value, "toFixed", places));
export const amount = written((value) =>
  Math.abs(value) >= 1000 ? count(Number(rounded(value, "toFixed", 0))) : String(Number(rounded(value, "toPrecision", 4))),
);
