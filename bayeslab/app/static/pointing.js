// A question that is answered by pointing: its picture takes one click, and the answer's picture shows where that was.

import { Board } from "./board.js";
import { element, loadPlotly, loadStyles } from "./dom.js";
import { withGuess } from "./guess.js";
import { Live } from "./live.js";

export default async function ({ parentElement, data, setStateValue }) {
  await Promise.all([loadStyles(), loadPlotly()]);
  if (!parentElement.querySelector(".lab-pointing")) parentElement.append(element("div", "lab-pointing"));
  const box = parentElement.querySelector(".lab-pointing");
  box.board?.remove();
  box.board = new Board(box, { fill: true });
  if (!data.guess) new Live(box.board, { commit: (at) => setStateValue("guess", { x: Number(at.x), y: Number(at.y) }) });
  await box.board.show(withGuess(data.board, data.guess));
}
