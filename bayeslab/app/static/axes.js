// Axes that hold still while a slider moves. They jump only when the picture outgrows them, or gets lost in them.

const SMALLEST = 0.36; // A picture may shrink to this share of its axes.
const SPARE = 0.1; // After a jump, this much room is left on each side.

const length = ([low, high]) => high - low;

function fits(wanted, held) {
  const slack = 0.04 * length(wanted); // The server's ranges have a margin, which may be used up.
  return wanted[0] >= held[0] - slack && wanted[1] <= held[1] + slack && length(wanted) >= SMALLEST * length(held);
}

const widened = ([low, high]) => [low && low - SPARE * (high - low), high && high + SPARE * (high - low)];

/** The ranges are kept for as long as the tab is open, so that a reload gives the same picture. */
export function heldRanges(view, { meta, xaxis, yaxis }) {
  const wanted = [xaxis.range, yaxis.range];
  if (!meta.hold) return wanted;
  const stop = new URLSearchParams(location.search).get("stop");
  const key = `bayeslab ${view} ${stop} ${meta.hold} ${xaxis.title.text} ${yaxis.title.text}`;
  try {
    const held = JSON.parse(sessionStorage.getItem(key));
    let ranges = held ?? wanted;
    if (yaxis.scaleanchor) {
      if (!wanted.every((range, i) => fits(range, ranges[i]))) ranges = wanted.map(widened);
    } else {
      ranges = wanted.map((range, i) => (fits(range, ranges[i]) ? ranges[i] : i ? widened(range) : range));
    }
    sessionStorage.setItem(key, JSON.stringify(ranges));
    return ranges;
  } catch {
    return wanted; // Storage is turned off.
  }
}

/** About how many characters a y axis's longest tick label has. Asking Plotly would cost a second drawing. */
export function tickLength(axis, range) {
  if (axis.type === "log" || axis.ticktext || axis.tickformat) return 4.4;
  const decimals = Math.max(0, -Math.floor(Math.log10(Math.abs(length(range)) / 6)));
  const digits = Math.min(7, Math.floor(Math.log10(Math.max(1, ...range.map(Math.abs)))) + 1);
  return Math.max(axis.scaleanchor ? 2.7 : 4.4, digits + Math.min(decimals, 6) + (decimals > 0) / 2 + (Math.min(...range) < 0));
}
