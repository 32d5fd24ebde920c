// Heatmaps and images on a canvas.

const LEVELS = 256;
const FINE = 2; // Pixels to a cell of a heatmap whose values, and not just their colours, are interpolated.
const tile = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
const tables = new Map();

function channels(colour) {
  tile.fillStyle = colour; // Which reads it back as #rrggbb or rgba(…).
  const text = tile.fillStyle;
  const [red, green, blue, alpha = 1] = text[0] === "#" ? text.match(/\w\w/g).map((pair) => parseInt(pair, 16)) : text.match(/[\d.]+/g).map(Number);
  return [red, green, blue, 255 * alpha];
}

/** The red, green, blue and alpha of each level of a colour scale. */
function table(colorscale) {
  const key = String(colorscale);
  if (!tables.has(key)) {
    const stops = colorscale.map(([at, colour]) => [at, channels(colour)]);
    const levels = Array.from({ length: LEVELS }, (_, level) => {
      const t = (level + 0.5) / LEVELS;
      const next = stops.findIndex(([at]) => at > t);
      const [[from, low], [to, high]] = [stops[next - 1], stops[next]];
      return low.map((value, c) => value + ((high[c] - value) * (t - from)) / (to - from));
    });
    tables.set(key, Uint8ClampedArray.from(levels.flat()));
  }
  return tables.get(key);
}

const level = (value, low, high) => Math.max(0, Math.min(LEVELS - 1, Math.floor((LEVELS * (value - low)) / (high - low || 1))));

export function colourAt(colorscale, value, low, high) {
  const [red, green, blue, alpha] = table(colorscale).subarray(4 * level(value, low, high));
  return `rgba(${red},${green},${blue},${alpha / 255})`;
}

/** z on a grid of this size over the same cells, by bilinear interpolation. */
function finer(z, width, height) {
  const spots = (count, cells) => Array.from({ length: count }, (_, i) => Math.max(0, Math.min(cells - 1.001, ((i + 0.5) * cells) / count - 0.5)));
  const across = spots(width, z[0].length);
  return spots(height, z.length).map((v) => {
    const [below, above, t, row] = [z[v | 0], z[(v | 0) + 1], v % 1, new Float32Array(width)];
    for (let i = 0; i < width; i++) {
      const k = across[i] | 0;
      const s = across[i] - k;
      row[i] = (1 - t) * ((1 - s) * below[k] + s * below[k + 1]) + t * ((1 - s) * above[k] + s * above[k + 1]);
    }
    return row;
  });
}

function bitmap(width, height, fill) {
  const image = new ImageData(width, height);
  fill(image.data);
  Object.assign(tile.canvas, { width, height });
  tile.putImageData(image, 0, 0);
  return tile.canvas;
}

/** The pixel where the first cell begins, and the signed size of all the cells, along x and along y. */
function edges({ x0 = 0, dx = 1, y0 = 0, dy = 1 }, counts, scales) {
  return [[x0, dx], [y0, dy]].map(([first, step], i) => {
    const from = scales[i].pixel(first - step / 2);
    return [from, scales[i].pixel(first + step * (counts[i] - 0.5)) - from];
  });
}

function stretch(pen, picture, [[left, width], [top, height]], smooth) {
  pen.transform(width, 0, 0, height, left, top);
  pen.imageSmoothingEnabled = smooth;
  pen.drawImage(picture, 0, 0, 1, 1);
}

export function heatmap(pen, trace, scales) {
  const { zmin, zmax, zsmooth, xgap = 0, ygap = 0, colorscale } = trace;
  const counts = [trace.z[0].length, trace.z.length];
  const box = edges(trace, counts, scales);
  if (xgap || ygap) {
    const [across, up] = box.map(([, size], i) => size / counts[i]);
    const [width, height] = [Math.abs(across) - xgap, Math.abs(up) - ygap];
    return trace.z.forEach((row, j) => row.forEach((value, i) => {
      pen.fillStyle = Number.isFinite(value) ? colourAt(colorscale, value, zmin, zmax) : "transparent";
      pen.fillRect(box[0][0] + (i + 0.5) * across - width / 2, box[1][0] + (j + 0.5) * up - height / 2, width, height);
    }));
  }
  const z = zsmooth === "best" ? finer(trace.z, ...box.map(([, size]) => Math.min(600, Math.ceil(Math.abs(size) / FINE)))) : trace.z;
  const [colours, width] = [new Uint32Array(table(colorscale).buffer), z[0].length];
  const picture = bitmap(width, z.length, ({ buffer }) => {
    const pixels = new Uint32Array(buffer);
    z.forEach((row, j) => {
      for (let i = 0; i < width; i++) if (Number.isFinite(row[i])) pixels[j * width + i] = colours[level(row[i], zmin, zmax)];
    });
  });
  stretch(pen, picture, box, Boolean(zsmooth));
}

const decoded = new WeakMap();

/** A PNG must be decoded before the board that holds it is drawn. */
export function decodeImages(traces) {
  const decode = (trace) => {
    decoded.set(trace, Object.assign(new Image(), { src: trace.source }));
    return decoded.get(trace).decode();
  };
  return Promise.all(traces.filter((trace) => trace.source?.startsWith("data:")).map(decode));
}

export function image(pen, trace, scales) {
  const { z } = trace;
  const fill = (bytes) => z.flat().forEach(([red, green, blue, alpha = 1], i) => bytes.set([red, green, blue, 255 * alpha], 4 * i));
  const picture = decoded.get(trace) ?? bitmap(z[0].length, z.length, fill);
  stretch(pen, picture, edges(trace, [picture.width, picture.height], scales), Boolean(trace.zsmooth));
}
