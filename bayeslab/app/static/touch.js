// Touching a chart, by mouse, finger or keyboard. A drag is drawn here, and the server hears only where it ends.

import { button, element } from "./dom.js";

const CLICK = 6; // A pointer that moves fewer pixels than this has clicked.
const MOST_POINTS = 2000;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const clamp = (value, [low, high]) => Math.max(low, Math.min(high, value));

/** Turns pointer events into click, drag and drop. A drag that grabs nothing is left to Plotly, which zooms. */
class Touch {
  constructor(chart) {
    this.chart = chart;
    this.listening = new AbortController();
    const on = (node, type, listener) => node.addEventListener(type, listener, { capture: true, passive: false, signal: this.listening.signal });
    const keepFromPlotly = (event) => {
      if (!this.press?.grabbed) return;
      event.stopPropagation();
      event.preventDefault();
    };
    on(chart.frame, "pointerdown", (event) => this.down(event));
    on(chart.frame, "mousedown", keepFromPlotly);
    on(chart.frame, "touchstart", keepFromPlotly);
    on(chart.frame, "keydown", (event) => this.key(event));
    on(chart.frame, "pointermove", (event) => this.axes && chart.frame.classList.toggle("lab-near", this.nearest(event) >= 0));
    on(document, "pointermove", (event) => this.move(event));
    on(document, "pointerup", (event) => this.up(event));
    on(document, "pointercancel", () => (this.press = null));
    chart.frame.classList.add("lab-touchable");
    chart.frame.tabIndex = 0;
  }

  get axes() {
    const layout = this.chart.plot._fullLayout;
    return layout && [layout.xaxis, layout.yaxis];
  }

  pixels(event) {
    const { left, top } = this.chart.plot.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map((value, i) => value - this.axes[i]._offset);
  }

  place(event) {
    return this.pixels(event).map((value, i) => this.axes[i].p2d(clamp(value, [0, this.axes[i]._length])));
  }

  /** Which of `this.points` is under the pointer, or −1. */
  nearest(event) {
    const [x, y] = this.pixels(event);
    const distances = this.points.map((point) => Math.hypot(this.axes[0].d2p(point[0]) - x, this.axes[1].d2p(point[1]) - y));
    const least = Math.min(...distances);
    return least <= this.reach * (event.pointerType === "touch" ? 1.8 : 1) ? distances.indexOf(least) : -1;
  }

  down(event) {
    if (event.button || !this.axes || this.pixels(event).some((value, i) => value < -8 || value > this.axes[i]._length + 8)) return;
    const index = this.nearest(event);
    this.press = { x: event.clientX, y: event.clientY, index, grabbed: index >= 0 };
  }

  move(event) {
    const { press } = this;
    if (!press) return;
    press.moved ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > CLICK;
    if (press.moved && press.grabbed) this.drag(press.index, this.place(event));
  }

  up(event) {
    const { press } = this;
    this.press = null;
    if (press && !press.moved) this.click(press.index, this.place(event));
    else if (press?.grabbed) this.commit();
  }

  /** Where an arrow key takes a point: a fortieth of the axes. */
  nudged(point, key) {
    return this.axes.map(({ range }, i) => clamp(point[i] + (ARROWS[key][i] * (range[1] - range[0])) / 40, range));
  }

  repaint() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      this.chart.paint();
    });
  }

  remove() {
    this.listening.abort();
    cancelAnimationFrame(this.pending);
    this.chart.frame.classList.remove("lab-touchable", "lab-near");
    this.chart.frame.removeAttribute("tabindex");
  }
}

/** Where f, which is linear, is zero on the edges of a box, given its values at the four corners. */
function crossings(f, [[left, right], [bottom, top]]) {
  const corners = [[left, bottom], [right, bottom], [left, top], [right, top]];
  const ends = [[0, 1], [1, 3], [3, 2], [2, 0]].filter(([a, b]) => f[a] > 0 !== f[b] > 0);
  const along = (i) => ends.map(([a, b]) => corners[a][i] + ((corners[b][i] - corners[a][i]) * f[a]) / (f[a] - f[b]));
  return { x: along(0), y: along(1) };
}

/** Moves one marker, such as x★, and sets two settings to its place. */
export class Placer extends Touch {
  reach = 16;

  load(spec) {
    const handle = this.chart.figure.data.find((trace) => trace.meta?.handle);
    this.spec = spec;
    if (!this.press?.moved) this.points = [[handle.x[0], handle.y[0]]];
    this.chart.frame.ariaLabel += " Arrow keys move the marker.";
  }

  overlay(traces) {
    const [[x, y]] = this.points;
    return traces.map((trace) => (trace.meta?.handle ? { ...trace, x: [x], y: [y] } : trace));
  }

  drag(index, place) {
    const [x, y] = place.map((value, i) => clamp(value, this.spec.limits[i]));
    this.points = [[x, y]];
    this.repaint();
    const { preview } = this.spec;
    for (const chart of preview ? this.chart.board.charts : []) {
      const boundary = chart.figure.data.find((trace) => trace.meta?.preview);
      if (!boundary) continue;
      Object.assign(boundary, crossings(preview.corners.map(([a, b, c]) => a + b * x + c * y), preview.box));
      chart.paint();
    }
  }

  click(index, place) {
    this.drag(index, place);
    this.commit();
  }

  key(event) {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    this.click(0, this.nudged(this.points[0], event.key));
  }

  commit() {
    const rounded = (value, { range }) => value.toFixed(clamp(Math.ceil(2.5 - Math.log10(range[1] - range[0])), [0, 20]));
    this.chart.board.send(Object.fromEntries(this.spec.place.map((key, i) => [key, rounded(this.points[0][i], this.axes[i])])));
  }
}

// These outlive a page, so that the tool and the undo list are the same wherever the points are edited.
const editing = { tool: "1", undo: [], state: null };
const readPoints = (text) => (text ? text.split("~").map((point) => point.split("_").map(Number)) : []);
const TOOLS = { 1: "● Add class 1", 0: "▲ Add class 0", erase: "Remove" };

/** Adds, moves and removes training points. */
export class Editor extends Touch {
  reach = 8;

  constructor(chart) {
    super(chart);
    this.tools = Object.entries(TOOLS).map(([tool, label]) => {
      const choice = button(label, () => {
        editing.tool = tool;
        this.showTools();
      });
      choice.dataset.tool = tool;
      return choice;
    });
    this.undo = button("Undo", () => this.goTo(editing.undo.pop()));
    this.clear = button("Clear", () => {
      this.points = [];
      this.commit("drawn");
    });
    this.bar = element("div", "lab-tools", ...this.tools, this.undo, this.clear);
    chart.board.root.prepend(this.bar);
  }

  load({ points, edited, dataset }) {
    const state = { dataset, points: edited ? points : null };
    if (JSON.stringify(state) !== JSON.stringify(editing.state)) editing.undo = []; // They were changed elsewhere.
    editing.state = state;
    if (!this.press?.moved) this.points = readPoints(points);
    this.chart.frame.ariaLabel += " Arrow keys move a cursor, and Enter uses the chosen tool there.";
    this.showTools();
  }

  showTools() {
    for (const choice of this.tools) choice.ariaPressed = choice.dataset.tool === editing.tool;
    this.undo.disabled = !editing.undo.length;
    this.clear.disabled = !this.points.length;
  }

  overlay(traces) {
    const own = traces.map((trace) => {
      if (trace.meta?.label === undefined) return trace;
      const points = this.points.filter((point) => point[2] === trace.meta.label);
      return { ...trace, x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
    });
    const marker = { symbol: "cross-thin-open", size: 20, color: this.chart.board.theme.ink };
    return this.cursor ? [...own, { x: [this.cursor[0]], y: [this.cursor[1]], mode: "markers", marker, showlegend: false }] : own;
  }

  drag(index, place) {
    this.points[index] = [...place, this.points[index][2]];
    this.repaint();
  }

  click(index, place) {
    if (editing.tool === "erase" ? index < 0 : this.points.length >= MOST_POINTS) return;
    if (editing.tool === "erase") this.points.splice(index, 1);
    else this.points.push([...place, Number(editing.tool)]);
    this.commit();
  }

  key(event) {
    if (!ARROWS[event.key] && event.key !== "Enter") return;
    event.preventDefault();
    this.cursor ??= [0, 0];
    if (ARROWS[event.key]) this.cursor = this.nudged(this.cursor, event.key);
    else this.click(this.points.findIndex(([x, y]) => Math.hypot(x - this.cursor[0], y - this.cursor[1]) < 0.3), this.cursor);
    this.repaint();
  }

  commit(dataset = editing.state.dataset) {
    editing.undo.push(editing.state);
    const points = this.points.map((point) => point.map((value) => Number(clamp(value, [-1000, 1000]).toFixed(2))).join("_"));
    this.goTo({ dataset, points: points.join("~") });
    this.repaint();
  }

  goTo(state) {
    editing.state = state;
    if (state.points !== null) this.points = readPoints(state.points);
    this.chart.board.send(state);
    this.showTools();
  }

  remove() {
    super.remove();
    this.bar.remove();
  }
}
