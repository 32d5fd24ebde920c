// The board: a grid of charts that update in place, with a caption, warnings, and controls for an animation.

import { parse, readTheme } from "./arrays.js";
import { Chart } from "./chart.js";
import { element, loadPlotly, loadStyles } from "./dom.js";
import { Film } from "./film.js";
import "./history.js";
import "./tour.js";
import { table } from "./table.js";

const LETTERS = "abcdefghijkl";
const NARROW = 640; // Below this width, panels stand in one column.
const boards = new WeakMap();
let touches = 0;

/** What stands between two ** is bold. */
const emphasised = (text) => text.split("**").map((part, i) => (i % 2 ? element("b", "", part) : part));

class Board {
  constructor(parent) {
    this.grid = element("div", "lab-grid");
    this.film = new Film(() => this.charts.forEach((chart) => chart.animated && chart.paint()));
    this.alerts = element("div", "lab-alerts");
    this.alerts.role = "status";
    this.caption = element("p", "lab-caption");
    this.root = element("div", "lab-board", this.grid, this.film.bar, this.alerts, this.caption);
    this.cells = [];
    parent.append(this.root);

    const resized = new ResizeObserver(() => this.resize());
    const onResize = () => this.resize();
    resized.observe(parent);
    addEventListener("resize", onResize);
    const watch = setInterval(() => {
      if (this.root.isConnected) return JSON.stringify(readTheme(this.root)) === JSON.stringify(this.theme) || this.show();
      clearInterval(watch);
      resized.disconnect();
      removeEventListener("resize", onResize);
      this.film.pause();
      this.charts.forEach((chart) => chart.remove());
    }, 400);
  }

  get charts() {
    return this.cells.filter((cell) => cell instanceof Chart);
  }

  /** Tell the server about a click or a drag. Until it answers, the board shows its own version. */
  send(changes) {
    this.waitingFor = touches = Math.max(touches, this.ack) + 1;
    this.component.setTriggerValue("touch", { id: touches, set: changes });
  }

  update(component) {
    const [before, now] = [this.component?.data, component.data];
    this.component = component;
    if (before?.length !== now.length || before.some((byte, i) => byte !== now[i])) this.show();
  }

  show() {
    this.theme = readTheme(this.root);
    const { ack, board } = parse(this.component.data, this.theme.dark);
    const kinds = board.panels.map((panel) => (panel.table ? panel.table.rows.length : "chart"));
    const shape = JSON.stringify([board.name, new URLSearchParams(location.search).get("stop"), board.grid, kinds, this.theme.size]);
    const stale = ack < this.waitingFor && ack >= this.ack && shape === this.shape;
    this.ack = ack;
    if (stale) return;
    this.waitingFor = 0;
    this.spec = board;

    this.caption.replaceChildren(...emphasised(board.caption));
    const alerts = [...board.warnings.map((text) => element("p", "lab-warning", text))];
    this.alerts.replaceChildren(...alerts, ...board.notes.map((text) => element("p", "lab-note", text)));
    this.film.load(board.frames, shape === this.shape);
    if (shape !== this.shape) {
      this.charts.forEach((chart) => chart.remove());
      this.cells = board.panels.map((panel, i) => (panel.table ? { root: element("div", "lab-table") } : new Chart(this, i)));
      this.grid.replaceChildren(...this.cells.map((cell) => cell.root));
    }
    this.cells.forEach((cell, i) => {
      if (cell instanceof Chart) cell.load(board.panels[i]);
      else cell.root.replaceChildren(table(board.panels[i].table));
    });
    const room = this.alerts.childElementCount;
    if (shape !== this.shape || room !== this.room) this.arrange();
    [this.shape, this.room] = [shape, room];
    this.alignLegends();
    Promise.all(this.charts.map((chart) => chart.paint())).then(() => {
      this.root.dataset.name = board.name;
      this.root.dataset.paints = Number(this.root.dataset.paints ?? 0) + 1;
      this.root.dispatchEvent(new CustomEvent("lab-painted", { bubbles: true }));
    });
  }

  resize() {
    if (!this.spec || this.size === `${this.root.clientWidth} ${this.narrow || innerHeight}`) return;
    this.arrange();
    this.alignLegends();
    this.charts.forEach((chart) => chart.paint());
  }

  /** Charts that stand side by side start at the same height, however their legends wrap. */
  alignLegends() {
    for (const { legend } of this.charts) legend.style.minHeight = "";
    const places = this.charts.map(({ root, legend, figure }) => {
      return { row: `${root.offsetTop} ${root.offsetHeight}`, height: legend.offsetHeight, square: figure.layout.yaxis.scaleanchor };
    });
    this.charts.forEach(({ legend }, i) => {
      const beside = places.filter(({ row, square }) => row === places[i].row && (square || !places[i].square));
      legend.style.minHeight = `${Math.max(...beside.map(({ height }) => height))}px`;
    });
  }

  /** Give the rows whatever height keeps the charts and their caption on the first screen. */
  arrange() {
    const { rows, panels } = this.spec;
    const lines = (this.spec.grid || LETTERS.slice(0, panels.length)).split("/");
    const width = this.root.clientWidth;
    this.narrow = width < NARROW;
    this.size = `${width} ${this.narrow || innerHeight}`;
    this.root.classList.toggle("lab-narrow", this.narrow);
    this.cells.forEach((cell, i) => {
      const share = rows[lines.findIndex((line) => line.includes(LETTERS[i]))];
      cell.root.style.gridArea = this.narrow ? "" : LETTERS[i];
      const square = cell.figure?.layout.yaxis.scaleanchor;
      cell.root.style.setProperty("--height", `${square ? Math.min(width - 10, 400) : share < 0.35 ? 110 : share < 0.6 ? 180 : 260}px`);
    });
    const { style } = this.grid;
    style.cssText = "";
    if (this.narrow) return;
    style.gridTemplateAreas = lines.map((line) => `"${[...line].join(" ")}"`).join(" ");
    style.gridTemplateColumns = `repeat(${lines[0].length}, minmax(0, 1fr))`;
    const heights = (unit) => rows.map((share) => (share ? `${Math.round(share * unit)}px` : "auto")).join(" ");
    style.gridTemplateRows = heights(0);
    const scrolled = this.root.closest("section")?.scrollTop ?? 0;
    const room = innerHeight - this.root.getBoundingClientRect().bottom - scrolled - 5.8 * this.theme.size;
    // A square chart cannot use more height than it has width.
    const limits = this.cells.map((cell, i) => {
      const share = rows.reduce((sum, each, row) => sum + each * lines[row].includes(LETTERS[i]), 0);
      return cell.figure?.layout.yaxis.scaleanchor ? (cell.root.clientWidth + 4 * this.theme.size) / share : 48 * this.theme.size;
    });
    const tallest = Math.min(...limits);
    const total = rows.reduce((sum, share) => sum + share, 0) || 1;
    style.gridTemplateRows = heights(Math.min(Math.max(room / total, 26 * this.theme.size), tallest));
  }
}

export default async function (component) {
  const parent = component.parentElement;
  try {
    await Promise.all([loadStyles(), loadPlotly()]);
  } catch {
    parent.textContent = "The charts could not be loaded. Check the connection, and reload the page.";
    return;
  }
  if (!parent.isConnected) return;
  if (!boards.get(parent)?.root.isConnected) boards.set(parent, new Board(parent));
  boards.get(parent).update(component);
}
