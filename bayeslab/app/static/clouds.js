// Plotly makes an SVG element for every marker, which takes most of a repaint once there are hundreds.
// A trace of many equal markers is handed to it empty, and drawn here as one path in that trace's place.

const MANY = 100;
const round = (value) => Math.round(10 * value) / 10;
const circle = (r) => `m${-r},0a${r},${r} 0 1,0 ${2 * r},0a${r},${r} 0 1,0 ${-2 * r},0`;
const SHAPES = {
  circle,
  "circle-open": circle,
  "triangle-up": (r) => `m${round(-1.15 * r)},${round(r / 2)}h${round(2.3 * r)}l${round(-1.15 * r)},${round(-1.5 * r)}z`,
};

function isCloud({ mode, marker, x }) {
  const uniform = mode === "markers" && typeof marker.size === "number" && typeof marker.color === "string";
  return uniform && x.length >= MANY && marker.symbol in SHAPES;
}

/** What Plotly should draw. `drawClouds` finds each trace's place by its uid. */
export function withoutClouds(traces) {
  return traces.map((trace, i) => ({ ...trace, uid: `u${i}`, ...(isCloud(trace) && { x: [null], y: [null] }) }));
}

export function drawClouds(plot, traces) {
  const { xaxis, yaxis } = plot._fullLayout;
  traces.forEach((trace, i) => {
    const group = plot.querySelector(`.scatterlayer .traceu${i}`);
    let path = group?.querySelector(".lab-cloud");
    if (!group || !isCloud(trace)) return path?.remove();
    path ??= group.appendChild(document.createElementNS(group.namespaceURI, "path"));
    const { symbol, size, color, line } = trace.marker;
    const [shape, open] = [SHAPES[symbol](round(size / 2)), symbol.endsWith("open")];
    let outline = "";
    for (let k = 0; k < trace.x.length; k++) {
      const [x, y] = [xaxis.c2p(trace.x[k]), yaxis.c2p(trace.y[k])];
      if (Math.abs(x) + Math.abs(y) < 1e5) outline += `M${round(x)},${round(y)}${shape}`;
    }
    path.setAttribute("class", "lab-cloud");
    path.setAttribute("d", outline);
    Object.assign(path.style, { fill: open ? "none" : color, stroke: line.color ?? color, strokeWidth: open ? 1 : 2 * line.width, paintOrder: "stroke" });
  });
}
