// One chart on the board. Its title, legend and colour key are HTML, which wraps and costs Plotly no time.

import { heldRanges, tickLength } from "./axes.js";
import { drawClouds, withoutClouds } from "./clouds.js";
import { button, element, unescaped } from "./dom.js";
import { atFrame } from "./film.js";
import { legend } from "./legend.js";
import { Editor, Placer } from "./touch.js";

const CONFIG = { displayModeBar: false, typesetMath: false, showTips: false, doubleClick: false, showAxisDragHandles: false };
const GRID = "rgba(128,134,148,0.18)";
const RULE = "rgba(128,134,148,0.55)";
const fingers = matchMedia("(pointer: coarse)"); // There, a drag should scroll the page.

/** The legend holds the colour key, and a small chart has small markers. */
function onScreen(trace, small) {
  if (trace.type === "heatmap") return { ...trace, showscale: false };
  return small && trace.marker?.size > 5 ? { ...trace, marker: { ...trace.marker, size: 0.75 * trace.marker.size } } : trace;
}

export class Chart {
  constructor(board, index) {
    Object.assign(this, { board, index });
    this.title = element("span", "lab-title");
    this.unzoom = button("Unzoom", () => this.setZoom(null));
    this.unzoom.hidden = true;
    const downloads = ["png", "svg"].map((format) => button(format.toUpperCase(), () => this.download(format), `Download as ${format.toUpperCase()}`));
    this.legend = element("div", "lab-legend");
    this.plot = element("div", "lab-plot");
    this.frame = element("div", "lab-frame", this.plot);
    this.frame.role = "img";
    const head = element("div", "lab-head", this.title, this.unzoom, element("span", "lab-downloads", ...downloads));
    this.root = element("figure", "lab-chart", head, this.legend, this.frame);
  }

  load(figure) {
    const { meta, title, xaxis, yaxis } = figure.layout;
    const meaning = JSON.stringify([xaxis.title, yaxis.title, meta.hold]);
    if (meaning !== this.meaning) [this.meaning, this.zoom] = [meaning, null];
    this.figure = figure;
    this.ranges = heldRanges(this.board.spec.name, figure.layout);
    this.animated = figure.data.some((trace) => trace.meta?.film);
    this.title.textContent = unescaped(title.text);
    this.root.classList.toggle("lab-untitled", !title.text);
    this.root.classList.toggle("lab-compact", Boolean(meta.compact));
    this.frame.ariaLabel = `${this.title.textContent}. ${meta.alt}`;
    this.legend.replaceChildren(...legend(figure.data));
    const Kind = !meta.touch ? null : meta.touch.place ? Placer : Editor;
    if (this.touch?.constructor !== (Kind ?? undefined)) {
      this.touch?.remove();
      this.touch = Kind ? new Kind(this) : undefined;
    }
    this.touch?.load(meta.touch);
  }

  traces() {
    const data = this.figure.data.map((trace) => atFrame(trace, this.board.film.at));
    return this.touch ? this.touch.overlay(data) : data;
  }

  layout(theme) {
    const { layout } = this.figure;
    const [xRange, yRange] = this.zoom ?? this.ranges;
    const axis = (own, range) => ({
      ...{ exponentformat: "e", gridcolor: GRID, zeroline: false, zerolinecolor: RULE, linecolor: RULE, showline: true, mirror: Boolean(layout.yaxis.scaleanchor) },
      ...own,
      ...(range && { range: [...range] }),
      title: { ...own.title, standoff: 5, font: { size: theme.size + 1 } },
      ticks: "",
    });
    const yaxis = axis(layout.yaxis, yRange);
    if (yaxis.scaleanchor) yaxis.scaleratio = (this.ranges[0][1] - this.ranges[0][0]) / (this.ranges[1][1] - this.ranges[1][0]);
    const font = { family: theme.font, size: theme.size, color: theme.ink };
    const hoverlabel = { font, bgcolor: theme.paper, namelength: -1 };
    return { barmode: layout.barmode, xaxis: axis(layout.xaxis, xRange), yaxis, font, hoverlabel };
  }

  async paint() {
    const { theme } = this.board;
    const { clientWidth: width, clientHeight: height } = this.frame;
    if (!width) return;
    const layout = {
      ...this.layout(theme),
      ...{ width, height, showlegend: false, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" },
      margin: { l: (1.9 + 0.55 * tickLength(this.figure.layout.yaxis, (this.zoom ?? this.ranges)[1])) * theme.size, r: 10, t: 7, b: 3.35 * theme.size },
      dragmode: fingers.matches ? false : "zoom",
      hovermode: this.touch ? false : "closest",
    };
    const fresh = !this.plot.data;
    this.unzoom.hidden = !this.zoom;
    const small = this.figure.layout.yaxis.scaleanchor && Math.min(width, height) < 280;
    this.drawn = this.traces().map((trace) => onScreen(trace, small));
    const finished = Plotly.react(this.plot, withoutClouds(this.drawn), layout, CONFIG);
    drawClouds(this.plot, this.drawn);
    if (fresh) {
      this.plot.on("plotly_relayout", () => {
        this.setZoom(["xaxis", "yaxis"].map((name) => [...this.plot.layout[name].range]));
        drawClouds(this.plot, this.drawn);
      });
      this.plot.on("plotly_doubleclick", () => this.touch || this.setZoom(null));
    }
    await finished;
  }

  setZoom(ranges) {
    this.zoom = ranges;
    this.unzoom.hidden = !ranges;
    if (!ranges) this.paint();
  }

  /** The chart as it stands, with its title, legend and colour key drawn by Plotly. */
  download(format) {
    const { theme, spec } = this.board;
    const { title, yaxis } = this.figure.layout;
    const layout = { ...this.layout({ ...theme, font: "Arial, sans-serif", size: 15 }), title: { text: title.text }, paper_bgcolor: theme.paper, plot_bgcolor: theme.paper };
    layout.legend = { orientation: "h", y: -0.14 };
    const options = { format, filename: `${spec.name}-${this.index + 1}`, width: 800, height: yaxis.scaleanchor ? 780 : 560, scale: format === "png" ? 2 : 1 };
    Plotly.downloadImage({ data: this.traces().map((trace) => ({ ...trace, showlegend: Boolean(trace.name), showscale: Boolean(trace.colorbar?.title.text) })), layout }, options);
  }

  remove() {
    this.touch?.remove();
    Plotly.purge(this.plot);
  }
}
