// Adding, moving and removing training points.

import { button, clamp, element } from "./dom.js";
import { swatch } from "./legend.js";

const MOST_POINTS = 2000;
const FARTHEST = [-1000, 1000];
const ERASE = -1;

// These outlive a page, so that the tool and the undo list are the same wherever a list of points is edited.
const lists = {};
const read = (text) => (text ? text.split("~").map((point) => point.split("_").map(Number)) : []);
const write = (points) => points.map((point) => point.join("_")).join("~");
const rounded = (place) => place.map((value) => Number(clamp(value, FARTHEST).toFixed(2)));

export class Editor {
  constructor(chart) {
    this.chart = chart;
    this.undo = button("Undo", () => this.goTo(this.list.undo.pop()));
    this.clear = button("Clear", () => {
      this.list.undo.push(this.list.state);
      this.goTo({ ...this.spec.clear, [this.spec.key]: "" });
    });
    this.choices = element("span", "");
    this.bar = element("div", "", this.choices, this.undo, this.clear);
    chart.board.tools.append(this.bar);
  }

  get live() {
    return this.chart.board.live;
  }

  get points() {
    return this.own ?? (this.given ??= read(this.spec.points));
  }

  load(spec) {
    const { classes } = spec;
    Object.assign(this, { spec, given: null });
    this.list = lists[spec.key] ??= { tool: classes.length === 2 ? 1 : 0, undo: [] };
    if (JSON.stringify(classes) === this.classes) return;
    this.classes = JSON.stringify(classes);
    if (this.list.tool >= classes.length) this.list.tool = 0;
    const choice = (tool, label) => Object.assign(button(label, () => this.choose(tool)), { tool });
    const adding = classes.map(({ name, colour, symbol }, k) => {
      const node = choice(k, `Add ${name}`);
      node.prepend(swatch({ colour, symbol }));
      return node;
    });
    this.choices.replaceChildren(...(classes.length === 2 ? adding.reverse() : adding), choice(ERASE, "Remove"));
    this.choose(this.list.tool);
  }

  /** The settings that bring back the points as they are: their text if they were edited, and what Clear changes. */
  stateWith(points) {
    const others = Object.keys(this.spec.clear ?? {}).map((key) => [key, this.live.link[key] ?? null]);
    return { ...Object.fromEntries(others), [this.spec.key]: points };
  }

  /** The server's points are the truth again. If edits were dropped elsewhere, by Reset say, Undo brings them back. */
  confirm() {
    const { list, spec } = this;
    const state = this.stateWith(spec.edited ? spec.points : null);
    const lost = list.state?.[spec.key] && write(read(list.state[spec.key])) !== (spec.edited && write(read(spec.points)));
    if (lost) list.undo.push(list.state);
    [list.state, this.own, this.changed] = [state, null, false];
    this.choose(list.tool);
  }

  choose(tool) {
    this.list.tool = tool;
    for (const choice of this.choices.children) choice.ariaPressed = choice.tool === tool;
    this.undo.disabled = !this.list.undo.length;
    this.clear.disabled = !this.points.length;
  }

  overlay(traces) {
    const own = traces.map((trace) => {
      if (!this.own || trace.meta?.label === undefined) return trace;
      const points = this.own.filter((point) => point[2] === trace.meta.label);
      return { ...trace, x: points.map((point) => point[0]), y: points.map((point) => point[1]) };
    });
    const marker = { symbol: "cross-thin-open", size: 20, color: this.chart.board.theme.ink };
    return this.cursor ? [...own, { x: [this.cursor[0]], y: [this.cursor[1]], mode: "markers", marker, hoverinfo: "skip" }] : own;
  }

  edit(points) {
    [this.own, this.changed] = [points, true];
    this.live.move({ [this.spec.key]: write(points) });
  }

  drag(index, place) {
    this.edit(this.points.with(index, [...rounded(place), this.points[index][2]]));
  }

  click(index, place) {
    const { tool } = this.list;
    if (tool === ERASE && index !== undefined) this.edit(this.points.toSpliced(index, 1));
    else if (tool !== ERASE && this.points.length < MOST_POINTS) this.edit([...this.points, [...rounded(place), tool]]);
  }

  drop() {
    if (!this.changed) return;
    this.list.undo.push(this.list.state);
    [this.list.state, this.changed] = [this.stateWith(write(this.points)), false];
    this.choose(this.list.tool);
  }

  goTo(state) {
    const text = state[this.spec.key];
    [this.list.state, this.own] = [state, text === null ? this.own : read(text)];
    this.live.set(Object.fromEntries(Object.entries(state).filter(([key, value]) => key === this.spec.key || value !== (this.live.link[key] ?? null))));
    this.choose(this.list.tool);
    this.chart.draw();
  }

  remove() {
    this.bar.remove();
  }
}
