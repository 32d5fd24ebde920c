// The marker with which a student points at a picture.

const MARKER = { symbol: "cross", size: 16, color: "#3d8b1f" };

/** The board of this text, with a handle that sets x and y. It is nowhere until there is a guess. */
export function withGuess(text, guess) {
  const spec = JSON.parse(text);
  const [figure, { x = null, y = null }] = [spec.panels[0], guess ?? {}];
  figure.data.push({ type: "scatter", mode: "markers", name: "your guess", showlegend: true, x: [x], y: [y], marker: MARKER, meta: { handle: 0 } });
  figure.layout.meta.touch = { handles: [{ place: ["x", "y"] }] };
  return spec;
}
