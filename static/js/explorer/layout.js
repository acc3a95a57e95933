// Where the nodes stand. Each is as large as its words need, so they are measured first.

const [ACROSS, DOWN] = [38, 8]; // the least room between levels, and between neighbours
const FOLD = 22; // what the last level's buttons stick out by
const [MOST_ACROSS, MOST_DOWN] = [150, 1.8];

/** Gives each spot the size of its element. The nodes of a level are all as wide as the widest. */
export function measure(spots) {
  const widths = [];
  for (const { depth, made } of spots) widths[depth] = Math.max(widths[depth] ?? 0, made.offsetWidth + 1);
  for (const spot of spots) spot.made.style.width = `${(spot.width = widths[spot.depth])}px`;
  for (const spot of spots) spot.tall = spot.made.offsetHeight;
}

/** Sets each spot's `left` and `middle`, and gives the bounds of them all. */
export function arrange(spots, { across, down }) {
  const [root] = spots;
  const apart = (a, b) => (a.tall + b.tall) / 2 + (a.parent === b.parent ? DOWN : 2 * DOWN);
  const places = d3.tree().nodeSize([down, 1]).separation((a, b) => apart(a.data, b.data))(d3.hierarchy(root));
  for (const { data: spot, x } of places.descendants()) {
    Object.assign(spot, { middle: x, left: spot.parent ? spot.parent.left + spot.parent.width + across : 0 });
    Object.assign(spot.made.style, { left: `${spot.left}px`, top: `${x - spot.tall / 2}px` });
  }
  const [top, bottom] = [d3.min(spots, (one) => one.middle - one.tall / 2), d3.max(spots, (one) => one.middle + one.tall / 2)];
  return { top, width: d3.max(spots, (one) => one.left + one.width) + FOLD, height: bottom - top };
}

export const TIGHT = { across: ACROSS, down: 1 };

/** The spacing that spreads a tree with these tight bounds over so much room. */
export function spreadOver(width, height, bounds, spots) {
  const [levels, tallest] = [d3.max(spots, (spot) => spot.depth), d3.max(spots, (spot) => spot.tall)];
  const across = Math.min(MOST_ACROSS, ACROSS + (width - bounds.width) / (levels || 1));
  const down = Math.min(MOST_DOWN, (height - tallest) / (bounds.height - d3.min(spots, (spot) => spot.tall) || 1));
  return { across: Math.max(ACROSS, across), down: Math.max(1, down) };
}

export function edge({ left, middle, parent }) {
  const start = parent.left + parent.width;
  const half = (start + left) / 2;
  return `M${start} ${parent.middle}C${half} ${parent.middle} ${half} ${middle} ${left} ${middle}`;
}
