// The ranges of a chart: x, y, and then each colour scale. They move only when the picture outgrows them, or gets lost in them.

const SMALLEST = 0.36; // A picture may shrink to this share of its axes.
const SPARE = 0.1; // After a move, this much room is left on each side.

export const length = ([low, high]) => high - low;
export const shaded = (traces) => traces.filter((trace) => trace.type === "heatmap");

function fits(wanted, held) {
  const slack = 0.04 * length(wanted); // The server's ranges have a margin, which may be used up.
  return wanted[0] >= held[0] - slack && wanted[1] <= held[1] + slack && length(wanted) >= SMALLEST * length(held);
}

const widened = ([low, high]) => [low && low - SPARE * (high - low), high && high + SPARE * (high - low)];

/** For an axis that names no range. */
function extent(traces, name, log) {
  const values = traces.flatMap((trace) => [...(trace[name] ?? []), ...(trace.type === "bar" && name === "y" ? [0] : [])]);
  const finite = values.map((value) => (log ? Math.log10(value) : value)).filter(Number.isFinite);
  const [low, high] = finite.length ? [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))] : [0, 1];
  const margin = 0.06 * (high - low) || 1;
  return [low - margin, high + margin];
}

export function wantedRanges({ data, layout }) {
  const range = (name) => layout[`${name}axis`].range ?? extent(data, name, layout[`${name}axis`].type === "log");
  return [range("x"), range("y"), ...shaded(data).map(({ zmin, zmax }) => [zmin, zmax])];
}

/** The held ranges where they still suit the picture. An axis whose ticks the server chose takes the server's range. */
export function refitted(wanted, held, { meta, xaxis, yaxis }) {
  const good = wanted.map((range, i) => held[i] && fits(range, held[i]) && ![xaxis, yaxis][i]?.tickvals);
  if (yaxis.scaleanchor) good[0] = good[1] = good[0] && good[1];
  const roomy = (i) => meta.hold && (i === 1 || (i === 0 && yaxis.scaleanchor)) && ![xaxis, yaxis][i].tickvals;
  return wanted.map((range, i) => (good[i] ? held[i] : roomy(i) ? widened(range) : range));
}

export const between = (from, to, t) => to.map((range, i) => (t < 1 && from[i] ? range.map((end, k) => from[i][k] + t * (end - from[i][k])) : range));
