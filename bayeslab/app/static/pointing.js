// A question that is answered by pointing: its picture takes one click, and the answer's picture shows where that was.

import { Board } from "./board.js";
import { element, loadPlotly, loadStyles } from "./dom.js";
import { Live } from "./live.js";

const MARKER = { symbol: "cross", size: 16, color: "#3d8b1f" };

export default async function ({ parentElement, data, setStateValue }) {
  await Promise.all([loadStyles(), loadPlotly()]);
  if (!parentElement.querySelector(".lab-pointing")) parentElement.append(element("div", "lab-pointing"));
  const box = parentElement.querySelector(".lab-pointing");
  const spec = JSON.parse(data.board);
  const [figure, { x = null, y = null }] = [spec.panels[0], data.guess ?? {}];
  figure.data.push({ type: "scatter", mode: "markers", name: "your guess", showlegend: true, x: [x], y: [y], marker: MARKER, meta: { handle: 0 } });
  figure.layout.meta.touch = { handles: [{ place: ["x", "y"] }] };
  box.board?.remove();
  box.board = new Board(box, { fill: true, downloads: false });
  if (!data.guess) new Live(box.board, { commit: (at) => setStateValue("guess", { x: Number(at.x), y: Number(at.y) }) });
  await box.board.show(spec);
}
