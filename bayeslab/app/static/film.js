// Animation. Every frame arrives with the board, so playing and scrubbing never ask the server.

import { rowsOf } from "./arrays.js";
import { button, element } from "./dom.js";

const SPEEDS = { Slow: 700, Normal: 220, Fast: 60 }; // Milliseconds a frame.

/** The part of a trace that one frame shows: a window of its points, or σ(Φw) for that frame's w. */
export function atFrame(trace, frame) {
  const film = trace.meta?.film;
  if (!film) return trace;
  if (film.windows) {
    const [from, to] = film.windows[frame];
    return { ...trace, x: trace.x.subarray(from, to), y: trace.y.subarray(from, to) };
  }
  const w = film.weights[frame];
  const p = Float32Array.from(rowsOf(film.phi, w.length), (phi) => 1 / (1 + Math.exp(-phi.reduce((f, value, i) => f + value * w[i], 0))));
  return { ...trace, z: rowsOf(p, trace.z[0].length) };
}

export class Film {
  constructor(repaint) {
    this.repaint = repaint;
    this.labels = [];
    this.toggle = button("▶ Play", () => (this.timer ? this.pause() : this.play()));
    this.toggle.classList.add("lab-play");
    this.scrubber = Object.assign(element("input", ""), { type: "range", min: 0, ariaLabel: "Frame" });
    this.scrubber.oninput = () => this.stopAt(this.scrubber.valueAsNumber);
    this.speed = element("select", "lab-button", ...Object.entries(SPEEDS).map(([name, ms]) => new Option(name, ms, false, name === "Normal")));
    this.speed.ariaLabel = "Speed";
    this.label = element("output", "");
    this.label.ariaLive = "off";
    const back = button("‹", () => this.stopAt(this.at - 1), "Step back");
    const forward = button("›", () => this.stopAt(this.atEnd ? 0 : this.at + 1), "Step forward");
    this.bar = element("div", "lab-film", this.toggle, back, forward, this.scrubber, this.label, this.speed);
  }

  get atEnd() {
    return this.at >= this.labels.length - 1;
  }

  /** A new board shows its last frame, unless the same view was stopped part of the way through. */
  load(labels, sameView) {
    const at = sameView && !this.atEnd ? this.at : Infinity;
    if (!sameView) this.pause();
    this.labels = labels;
    this.bar.hidden = !labels.length;
    this.scrubber.max = Math.max(labels.length - 1, 0);
    this.mark(at);
  }

  mark(frame) {
    this.scrubber.value = this.at = Math.max(0, Math.min(frame, this.labels.length - 1));
    this.label.textContent = this.scrubber.ariaValueText = this.labels[this.at] ?? "";
  }

  stopAt(frame) {
    this.pause();
    this.mark(frame);
    this.repaint();
  }

  play() {
    this.toggle.textContent = "❚❚ Pause";
    const advance = (frame) => {
      this.timer = setTimeout(() => advance(this.at + 1), Number(this.speed.value));
      this.mark(frame);
      this.repaint();
      if (this.atEnd) this.pause();
    };
    advance(this.atEnd ? 0 : this.at + 1);
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.toggle.textContent = "▶ Play";
  }
}
