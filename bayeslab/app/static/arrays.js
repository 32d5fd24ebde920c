// Reading what the server sends: packed arrays, and the light theme's colours.

import { DARK } from "./palette.js";

const KINDS = { f4: Float32Array, f8: Float64Array };

export function rowsOf(values, width) {
  return Array.from({ length: values.length / width }, (_, i) => values.subarray(i * width, (i + 1) * width));
}

function unpack({ dtype, bdata, shape }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const values = new KINDS[dtype](bytes.buffer);
  return shape ? rowsOf(values, Number(shape.split(",")[1])) : values;
}

export function parse(bytes, dark) {
  return JSON.parse(new TextDecoder().decode(bytes), (key, value) => {
    if (value?.bdata !== undefined) return unpack(value);
    const colour = /^(color|colours|\d+)$/.test(key) && typeof value === "string" && Object.hasOwn(DARK, value);
    return dark && colour ? DARK[value] : value;
  });
}

/** Streamlit's theme, as it is now. Changing it causes no rerun, so the browser has to look. */
export function readTheme(node) {
  const style = getComputedStyle(node);
  const [red, green, blue] = style.color.match(/[\d.]+/g).map(Number);
  return {
    dark: red + green + blue > 382,
    ink: style.color,
    paper: style.getPropertyValue("--st-background-color").trim(),
    font: style.fontFamily,
    size: Math.round(parseFloat(style.fontSize) * 0.86),
  };
}
