// A chart's legend and colour key, built from its traces.

import { element, unescaped } from "./dom.js";

const GLYPHS = { circle: "●", "triangle-up": "▲", "triangle-left": "◀", diamond: "◆", star: "★", x: "✖", square: "■", cross: "✚" };
const OPEN = { "circle-open": "○", "square-open": "□", "x-thin-open": "×" };
const DASHES = { dash: "dashed", dot: "dotted", dashdot: "dashed" };

function swatch(trace) {
  const node = element("i", "");
  if (trace.mode === "markers") {
    node.textContent = GLYPHS[trace.marker.symbol] ?? OPEN[trace.marker.symbol] ?? "●";
    node.style.color = trace.marker.color;
  } else if (trace.fill || trace.type === "bar") {
    node.className = "lab-patch";
    node.style.background = trace.fillcolor ?? trace.marker.color;
    node.style.borderColor = trace.line?.color ?? trace.marker.color;
  } else {
    node.className = "lab-line";
    node.style.borderTop = `${Math.max(1, Math.min(3, Math.round(trace.line.width)))}px ${DASHES[trace.line.dash] ?? "solid"} ${trace.line.color}`;
  }
  return node;
}

function colourKey({ colorscale, zmin, zmax, colorbar }) {
  const bar = element("i", "lab-scale");
  bar.style.background = `linear-gradient(to right, ${colorscale.map(([at, colour]) => `${colour} ${100 * at}%`).join()})`;
  const [low, high] = [zmin, zmax].map((value) => String(Number(value.toPrecision(3))).replace("-", "−"));
  return element("span", "", `${unescaped(colorbar.title.text)}\u2002${low}`, bar, high);
}

export function legend(traces) {
  const keys = traces.filter((trace) => trace.type === "heatmap" && trace.showscale !== false).map(colourKey);
  const named = traces.filter((trace) => trace.showlegend).map((trace) => element("span", "", swatch(trace), unescaped(trace.name)));
  return [...named, ...keys];
}
